package mcp

import (
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// family is a server and its descendants, in a job that Windows ends when its
// handle is closed, even if the gateway is killed outright.
type family struct{ job windows.Handle }

func startFamily(server *exec.Cmd) (*family, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	f := &family{job: job}
	if err := f.start(server); err != nil {
		f.kill()
		return nil, err
	}
	return f, nil
}

func (f *family) start(server *exec.Cmd) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(f.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))) //nolint:gosec // the call takes the struct's address
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	handle, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(server.Process.Pid))
	if err == nil {
		err = windows.AssignProcessToJobObject(f.job, handle)
		_ = windows.CloseHandle(handle)
	}
	if err != nil {
		_ = server.Process.Kill()
		_ = server.Wait()
	}
	return err
}

// terminate is abrupt: Windows has no signal that asks a process to end.
func (f *family) terminate() { _ = windows.TerminateJobObject(f.job, 1) }

func (f *family) kill() { _ = windows.CloseHandle(f.job) }
