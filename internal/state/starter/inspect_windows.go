package starter

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"
)

func inspect(id int) (process, error) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(id))
	if err != nil {
		return process{}, fmt.Errorf("process %d: %w", id, err)
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // it was only read
	var created, ended, kernel, user windows.Filetime
	var basic windows.PROCESS_BASIC_INFORMATION
	if err = windows.GetProcessTimes(handle, &created, &ended, &kernel, &user); err == nil {
		err = windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation,
			unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil) //nolint:gosec // the call takes the struct's address
	}
	if err != nil {
		return process{}, fmt.Errorf("process %d: %w", id, err)
	}
	return process{id: id, parent: int(basic.InheritedFromUniqueProcessId), started: uint64(created.Nanoseconds()), words: commandLine(handle)}, nil
}

// commandLine returns nil if it cannot be read, and the process then counts as a host.
func commandLine(handle windows.Handle) []string {
	line := new(struct {
		windows.NTUnicodeString
		_ [1 << 15]uint16 // the system puts the text here, and it is never longer
	})
	err := windows.NtQueryInformationProcess(handle, windows.ProcessCommandLineInformation,
		unsafe.Pointer(line), uint32(unsafe.Sizeof(*line)), nil) //nolint:gosec // the call takes the struct's address
	if err != nil {
		return nil
	}
	words, _ := windows.DecomposeCommandLine(line.String())
	return words
}

// scope is empty, since a process's start is a date.
func scope() string { return "" }
