//go:build unix

package mcp

import (
	"io"
	"os/exec"
	"syscall"
)

// watchdogScript kills its own process group when its input ends, which
// happens even if the gateway is killed outright.
const watchdogScript = `trap '' HUP INT TERM; read _; kill -s KILL 0`

// family is a server and its descendants, in a process group of their own.
type family struct {
	group    int
	watchdog *exec.Cmd // nil where there is no shell
	lifeline io.Closer // the watchdog's input
	orphans  *orphans
}

func startFamily(server *exec.Cmd) (*family, error) {
	f := &family{orphans: adoptOrphans()}
	f.startWatchdog()
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: f.group}
	if err := f.orphans.start(server); err != nil {
		f.kill()
		return nil, err
	}
	if f.group == 0 {
		f.group = server.Process.Pid
	}
	return f, nil
}

// startWatchdog makes the watchdog the group's leader. Until it is waited for,
// the group's id cannot pass to a stranger.
func (f *family) startWatchdog() {
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript)
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watchdog.StdinPipe()
	if err == nil && f.orphans.start(watchdog) == nil {
		f.group, f.watchdog, f.lifeline = watchdog.Process.Pid, watchdog, lifeline
	}
}

func (f *family) terminate() { f.signal(syscall.SIGTERM) }

// kill ends what is left once the server itself has been waited for.
func (f *family) kill() {
	f.signal(syscall.SIGKILL)
	if f.watchdog != nil {
		_ = f.lifeline.Close()
		_ = f.watchdog.Wait() // reports the kill
	}
	f.orphans.kill()
}

func (f *family) signal(signal syscall.Signal) {
	if f.group != 0 {
		_ = syscall.Kill(-f.group, signal) // fails if nobody is left
	}
}
