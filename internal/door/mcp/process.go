package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// process is a running server, with the gateway's ends of its streams.
type process struct {
	stdin          io.WriteCloser
	stdout, stderr io.ReadCloser
	exited         <-chan struct{}
	// stop ends the server, which first gets grace to end by itself, and returns its exit status.
	stop func(ctx context.Context, grace time.Duration) int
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
	p := &process{stdin: inWrite, stdout: outRead, stderr: logRead}
	var relatives *family
	err := errors.Join(inErr, outErr, logErr)
	if err == nil {
		relatives, err = startFamily(cmd)
	}
	if err != nil {
		closeFiles(inWrite, outRead, logRead)
		return nil, fmt.Errorf(`cannot start the server: %w; check the command after "--"`, err)
	}
	p.exited = background(func() { _ = cmd.Wait() }) // the outcome is in cmd.ProcessState
	p.stop = func(ctx context.Context, grace time.Duration) int { return p.end(ctx, grace, cmd, relatives) }
	return p, nil
}

// end stops the server as the protocol asks: close its input, wait, terminate,
// kill. A ctx that is done skips the first wait. It returns the exit status,
// which for a signal is 128 plus its number, as in a shell.
func (p *process) end(ctx context.Context, grace time.Duration, cmd *exec.Cmd, relatives *family) int {
	go closeFiles(p.stdin) // on Windows, waits for a write that is under way
	if !await(ctx, p.exited, grace) {
		relatives.terminate()
		await(context.WithoutCancel(ctx), p.exited, exitGrace)
	}
	_ = cmd.Process.Kill() // fails if it has ended
	<-p.exited
	relatives.kill()

	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
}

func (p *process) closeOutput() { closeFiles(p.stdout, p.stderr) }

func closeFiles(files ...io.Closer) {
	for _, file := range files {
		_ = file.Close() // a pipe holds nothing back, and a nil file is fine
	}
}
