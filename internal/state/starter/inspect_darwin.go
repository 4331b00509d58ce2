package starter

import (
	"fmt"

	"golang.org/x/sys/unix"
)

func inspect(id int) (process, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", id)
	if err != nil {
		return process{}, fmt.Errorf("process %d: %w", id, err)
	}
	arguments, _ := unix.SysctlRaw("kern.procargs2", id) // those of another user's process are not known, and it counts as a host
	return process{id: id, parent: int(info.Eproc.Ppid), started: uint64(info.Proc.P_starttime.Nano()), words: wordsOfProcargs(arguments)}, nil
}

// scope is empty, since a process's start is a date.
func scope() string { return "" }
