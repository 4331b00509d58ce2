//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// cost is the CPU time of some processes, and the most resident bytes of any.
type cost struct {
	CPU  time.Duration
	Peak int
}

// launch runs "MIB PROGRAM ARG..." with its writable memory capped, and writes its cost
// to descriptor 3. It is a process of its own because Linux starts a child's peak at its
// parent's, and the trials hold large inputs.
func launch(args []string) error {
	runtime.LockOSThread() // the child dies with this thread
	mebibytes, err := strconv.ParseUint(args[0], 10, 32)
	if err != nil {
		return err
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: mebibytes << 20, Max: mebibytes << 20}); err != nil {
		return err
	}
	const report = 3
	syscall.CloseOnExec(report)
	child := exec.Command(args[1], args[2:]...) //nolint:gosec // a program that this one built
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	child.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	if err := child.Start(); err != nil {
		return err
	}
	go func() { _ = child.Process.Signal(<-stop) }() // it may have ended
	_ = child.Wait()                                 // the status is passed on
	state := child.ProcessState
	used := cost{state.UserTime() + state.SystemTime(), int(state.SysUsage().(*syscall.Rusage).Maxrss) << 10}
	if err := json.NewEncoder(os.NewFile(report, "cost")).Encode(used); err != nil {
		return err
	}
	os.Exit(state.ExitCode())
	return nil
}

// pipe stands in for a stdio server, whose work is then not counted as the gateway's.
func pipe(args []string) error {
	server, err := net.Dial("tcp", args[0])
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(server, os.Stdin) // either end may hang up
		_ = server.Close()
	}()
	_, _ = io.Copy(os.Stdout, server)
	return nil
}

var errCrashed = errors.New("it crashed")

// checkCap shows that the cap bites.
func (b *bench) checkCap() error {
	const small, size = 160, 64 << 20
	scan := func(r *run, n int) string { return r.vouchgate(strings.Repeat(" ", n), "scan", "--rules-only") }
	if o := b.attempt(small, 1, scan); o.err != nil {
		return fmt.Errorf("a short scan fails under a cap of %d MiB: %w", small, o.err)
	}
	if o := b.attempt(small, size, scan); !errors.Is(o.err, errCrashed) {
		return fmt.Errorf("the cap does not work here: a scan took %d MiB under one of %d", o.cost.Peak>>20, small)
	}
	fmt.Printf("The cap works: under %d MiB a short scan runs, and one of %d MiB runs out of memory.\n\n", small, size>>20)
	return nil
}
