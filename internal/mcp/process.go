package mcp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// process is a running server, with the gateway's ends of its streams.
type process struct {
	stdin, stdout, stderr *os.File
	exited                <-chan struct{}
	cmd                   *exec.Cmd
	family                *family
}

func startProcess(command []string) (*process, error) {
	// With pipes of its own, exec would close them at the server's exit, before
	// its last answers are read.
	inRead, inWrite, inErr := os.Pipe()
	outRead, outWrite, outErr := os.Pipe()
	logRead, logWrite, logErr := os.Pipe()
	defer closeFiles(inRead, outWrite, logWrite)

	cmd := exec.Command(command[0], command[1:]...) //nolint:gosec // running the operator's command is the job
	cmd.Stdin, cmd.Stdout, cmd.Stderr = inRead, outWrite, logWrite
	p := &process{stdin: inWrite, stdout: outRead, stderr: logRead, cmd: cmd}
	err := errors.Join(inErr, outErr, logErr)
	if err == nil {
		p.family, err = startFamily(cmd)
	}
	if err != nil {
		closeFiles(inWrite, outRead, logRead)
		return nil, fmt.Errorf(`cannot start the server: %w; check the command after "--"`, err)
	}
	p.exited = background(func() { _ = cmd.Wait() }) // the outcome is in cmd.ProcessState
	return p, nil
}

// stop ends the server as the protocol asks: close its input, wait, terminate,
// kill. A ctx that is done skips the first wait. It returns the exit status,
// which for a signal is 128 plus its number, as in a shell.
func (p *process) stop(ctx context.Context, grace time.Duration) int {
	go closeFiles(p.stdin) // on Windows, waits for a write that is under way
	if !await(ctx, p.exited, grace) {
		p.family.terminate()
		await(context.WithoutCancel(ctx), p.exited, exitGrace)
	}
	_ = p.cmd.Process.Kill() // fails if it has ended
	<-p.exited
	p.family.kill()

	if status, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) closeOutput() { closeFiles(p.stdout, p.stderr) }

func closeFiles(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // a pipe holds nothing back, and a nil file is fine
	}
}
