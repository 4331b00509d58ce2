package mcp

import (
	"bytes"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// orphans are descendants of a server whose parent has ended. Adopting them
// finds those that left the process group, as a launched browser does.
type orphans struct {
	started []int // the family's own children, which exec waits for
}

// adoption is shared by all families, since an orphan does not say whose it is.
var adoption struct {
	sync.Mutex
	families int
	spared   []int // children that are no orphans
	ended    chan os.Signal
}

func adoptOrphans() *orphans {
	adoption.Lock()
	defer adoption.Unlock()
	adoption.families++
	if adoption.families == 1 {
		_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // failing that, the group is still killed
		adoption.spared, adoption.ended = children(), make(chan os.Signal, 1)
		signal.Notify(adoption.ended, unix.SIGCHLD)
		go reap(adoption.ended)
	}
	return &orphans{}
}

// start starts a child that is not to be taken for an orphan.
func (o *orphans) start(cmd *exec.Cmd) error {
	adoption.Lock()
	defer adoption.Unlock()
	err := cmd.Start()
	if err == nil {
		o.started, adoption.spared = append(o.started, cmd.Process.Pid), append(adoption.spared, cmd.Process.Pid)
	}
	return err
}

// reap keeps orphans that end from piling up as zombies.
func reap(ended <-chan os.Signal) {
	for range ended {
		adoption.Lock()
		if adoption.families > 0 {
			for _, pid := range adopted() {
				_, _ = unix.Wait4(pid, nil, unix.WNOHANG, nil)
			}
		}
		adoption.Unlock()
	}
}

// kill ends the orphans when the last family ends, and then the orphans that those leave.
func (o *orphans) kill() {
	adoption.Lock()
	defer adoption.Unlock()
	adoption.spared = slices.DeleteFunc(adoption.spared, func(pid int) bool { return slices.Contains(o.started, pid) })
	adoption.families--
	if adoption.families > 0 {
		return
	}
	signal.Stop(adoption.ended)
	close(adoption.ended)
	for killed := true; killed; {
		killed = false
		for _, pid := range adopted() {
			if unix.Kill(pid, unix.SIGKILL) == nil {
				_, _ = unix.Wait4(pid, nil, 0, nil)
				killed = true
			}
		}
	}
}

func adopted() []int {
	return slices.DeleteFunc(children(), func(pid int) bool { return slices.Contains(adoption.spared, pid) })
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
