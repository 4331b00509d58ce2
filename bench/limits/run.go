//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// run is one attempt, with a scratch home. Its methods panic if they cannot do their job.
type run struct {
	*bench
	ctx      context.Context
	home     string
	cap      int
	env      []string
	cost     cost
	crash    error
	cleanups []func()
}

func (b *bench) attempt(mebibytes, size int, try func(*run, int) string) (o outcome) {
	const patience = 10 * time.Minute
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	r := &run{bench: b, ctx: ctx, cap: mebibytes, home: must(os.MkdirTemp(b.folder, ""))}
	r.env = []string{"HOME=" + r.home, "VOUCHGATE_HOME=" + r.path("state"), "TMPDIR=" + r.home, "VOUCHGATE_TOKEN=" + bearer}
	defer func() {
		if fault := recover(); fault != nil {
			o.err = fmt.Errorf("%v", fault)
		}
		for _, cleanup := range slices.Backward(r.cleanups) {
			cleanup()
		}
		_ = os.RemoveAll(r.home) // it is temporary
		if o.size, o.cost = size, r.cost; r.crash != nil {
			o.err = r.crash
		}
	}()
	return outcome{seen: try(r, size)}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func (r *run) later(cleanup func()) { r.cleanups = append(r.cleanups, cleanup) }

func (r *run) path(name string) string { return filepath.Join(r.home, name) }

// file writes a file in the scratch home, and returns its path.
func (r *run) file(name string, content ...any) string {
	check(os.MkdirAll(filepath.Dir(r.path(name)), 0o700))
	file := must(os.OpenFile(r.path(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600))
	must(io.Copy(file, join(content...)))
	check(file.Close())
	return file.Name()
}

// process is a running program, under the cap.
type process struct {
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr ends
	// wait returns the exit status and what is left of the output.
	wait func() string
}

var crashed = regexp.MustCompile(`(?m)^(fatal error|panic|runtime/cgo): .*`)

func (r *run) start(program string, args ...string) *process {
	p := &process{cmd: exec.CommandContext(r.ctx, r.self, append([]string{"launch", strconv.Itoa(r.cap), program}, args...)...)} //nolint:gosec // built here
	report, reported, err := os.Pipe()
	check(err)
	p.cmd.Dir, p.cmd.Env, p.cmd.Stderr, p.cmd.ExtraFiles = r.home, r.env, &p.stderr, []*os.File{reported}
	p.in, p.out = must(p.cmd.StdinPipe()), bufio.NewReaderSize(must(p.cmd.StdoutPipe()), 1<<16)
	check(p.cmd.Start())
	check(reported.Close())
	p.wait = sync.OnceValue(func() string {
		var stdout ends
		_, _ = io.Copy(&stdout, p.out) // the status tells of a failure
		_ = p.cmd.Wait()
		var used cost
		if err := json.NewDecoder(report).Decode(&used); err != nil {
			r.crash = fmt.Errorf("it did not end: %w", err)
		} else if line := crashed.FindString(p.stderr.String()); line != "" {
			r.crash = fmt.Errorf("%w: %s", errCrashed, line)
		}
		_ = report.Close() // only read
		r.cost = cost{r.cost.CPU + used.CPU, max(r.cost.Peak, used.Peak)}
		return fmt.Sprintf("status %d\n%s%s", p.cmd.ProcessState.ExitCode(), &stdout, &p.stderr)
	})
	r.later(func() { p.stop() })
	return p
}

func (p *process) stop() string {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // it may have ended
	return p.wait()
}

// finish sends the rest of the input, and waits.
func (p *process) finish(input any) string {
	go func() {
		_, _ = io.Copy(p.in, join(input)) // a program may refuse to read on
		_ = p.in.Close()
	}()
	return p.wait()
}

func (p *process) send(line string) { must(io.WriteString(p.in, line+"\n")) }

func (p *process) receive() string { return must(p.out.ReadString('\n')) }

func (p *process) ask(line string) string {
	p.send(line)
	return p.receive()
}

func (r *run) vouchgate(input any, args ...string) string {
	return r.start(r.binary, args...).finish(input)
}

// ends keeps the start and the end of what is written to it.
type ends struct {
	mu         sync.Mutex
	start, end []byte
}

func (e *ends) Write(data []byte) (int, error) {
	const kept = 128 << 10
	e.mu.Lock()
	defer e.mu.Unlock()
	n := min(len(data), kept-len(e.start))
	e.start, e.end = append(e.start, data[:n]...), append(e.end, data[max(n, len(data)-kept):]...)
	if len(e.end) > 2*kept {
		e.end = append(e.end[:0], e.end[len(e.end)-kept:]...)
	}
	return len(data), nil
}

func (e *ends) String() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return string(e.start) + string(e.end)
}

// last returns the exit status and the last record of a command's output.
func last(seen string) string {
	status, _, _ := strings.Cut(seen, "\n")
	return status + seen[max(0, strings.LastIndex(seen, "\n{")):]
}
