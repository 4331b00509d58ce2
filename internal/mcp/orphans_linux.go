package mcp

import (
	"bytes"
	"os"
	"os/signal"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// orphans are descendants of the server whose parent has ended. Adopting them
// finds those that left the process group, as a launched browser does.
type orphans struct {
	strangers []int // children that this process had before the server
	ended     chan os.Signal
	reaping   <-chan struct{}
}

func adoptOrphans() *orphans {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // failing that, the group is still killed
	o := &orphans{strangers: children(), ended: make(chan os.Signal, 1)}
	signal.Notify(o.ended, unix.SIGCHLD)
	return o
}

// reapAllBut keeps orphans that end from piling up as zombies.
func (o *orphans) reapAllBut(server int) {
	o.reaping = background(func() {
		for range o.ended {
			for _, pid := range o.adopted() {
				if pid != server {
					_, _ = unix.Wait4(pid, nil, unix.WNOHANG, nil)
				}
			}
		}
	})
}

// kill ends the orphans, and then the orphans that those leave.
func (o *orphans) kill() {
	signal.Stop(o.ended)
	close(o.ended)
	if o.reaping != nil {
		<-o.reaping
	}
	for killed := true; killed; {
		killed = false
		for _, pid := range o.adopted() {
			if unix.Kill(pid, unix.SIGKILL) == nil {
				_, _ = unix.Wait4(pid, nil, 0, nil)
				killed = true
			}
		}
	}
}

func (o *orphans) adopted() []int {
	return slices.DeleteFunc(children(), func(pid int) bool { return slices.Contains(o.strangers, pid) })
}

// children lists the processes whose parent is this one.
func children() (pids []int) {
	self := strconv.Itoa(os.Getpid())
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line reads "pid (name) state parent ...", and a name can hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if after := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(after) > 1 && string(after[1]) == self {
			pids = append(pids, pid)
		}
	}
	return pids
}
