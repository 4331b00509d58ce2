package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const revision = "2025-11-25"

// peer is the server, with or without the gateway, as a client sees it.
type peer struct {
	command  *exec.Cmd
	home     string
	in       io.WriteCloser
	out      *bufio.Reader
	requests int
	calls    int
}

// pair starts the server twice, once behind the gateway. env is added to the gateway's environment.
func (b *bench) pair(ctx context.Context, binary string, env ...string) (direct, guarded *peer, err error) {
	if direct, err = b.start(ctx, nil, nil); err != nil {
		return nil, nil, err
	}
	// The server shares the gateway's stderr, so it must not trace its collections too.
	wrapper := slices.Concat([]string{binary, "mcp", "--allow", "@example.com"}, b.flags, []string{"--", "/usr/bin/env", "-u", "GODEBUG"})
	if guarded, err = b.start(ctx, wrapper, env); err != nil {
		direct.close()
	}
	return direct, guarded, err
}

func (b *bench) start(ctx context.Context, wrapper, env []string) (*peer, error) {
	self, selfErr := os.Executable()
	home, homeErr := os.MkdirTemp(b.scratch, "")
	if err := errors.Join(selfErr, homeErr); err != nil {
		return nil, err
	}
	p := &peer{home: home}
	words := slices.Concat(wrapper, []string{self, serveArgument, b.prose})
	for i, word := range wrapper {
		words[i] = strings.ReplaceAll(word, "{home}", home)
	}
	p.command = exec.CommandContext(ctx, words[0], words[1:]...) //nolint:gosec // running the caller's binary is the job
	p.command.Env = append([]string{"HOME=" + home, "VOUCHGATE_HOME=" + filepath.Join(home, "state")}, env...)
	log, err := os.Create(p.logPath())
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	p.command.Stderr = log
	in, inErr := p.command.StdinPipe()
	out, outErr := p.command.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	p.in, p.out = in, bufio.NewReaderSize(out, 4*largeSize)
	if err := p.greet(); err != nil {
		p.close()
		return nil, fmt.Errorf("%w: %s", err, p.log())
	}
	return p, nil
}

func (p *peer) greet() error {
	hello := object{"protocolVersion": revision, "capabilities": object{}, "clientInfo": object{"name": "bench", "version": "1"}}
	if _, _, err := p.request("initialize", hello); err != nil {
		return err
	}
	if _, err := fmt.Fprintln(p.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`); err != nil {
		return err
	}
	_, _, err := p.request("tools/list", object{})
	return err
}

// request times a round trip. The response is valid until the next.
func (p *peer) request(method string, params object) ([]byte, time.Duration, error) {
	p.requests++
	line, err := json.Marshal(object{"jsonrpc": "2.0", "id": p.requests, "method": method, "params": params})
	if err != nil {
		return nil, 0, err
	}
	line = append(line, '\n')
	start := time.Now()
	if _, err := p.in.Write(line); err != nil {
		return nil, 0, err
	}
	response, err := p.out.ReadSlice('\n')
	return response, time.Since(start), err
}

// callBoth makes one call of each peer. The responses must be equal, so that a
// refusal is never timed.
func callBoth(direct, guarded *peer, args arguments) (without, with time.Duration, err error) {
	params := object{"name": "read_note", "arguments": args}
	if args.To != "" {
		params["name"] = "send_email"
	}
	want, without, directErr := direct.request("tools/call", params)
	got, with, guardedErr := guarded.request("tools/call", params)
	guarded.calls++
	if err = errors.Join(directErr, guardedErr); err == nil && !bytes.Equal(got, want) {
		err = fmt.Errorf("the gateway changed the answer to call %d: %.400q", guarded.calls, got)
	}
	return without, with, err
}

// checkLedger makes sure that the calls were measured with the ledger on.
func (p *peer) checkLedger() error {
	files, err := filepath.Glob(filepath.Join(p.home, "state", "audit*"))
	records := 0
	for _, file := range files {
		text, readErr := os.ReadFile(file)
		err = errors.Join(err, readErr)
		records += bytes.Count(text, []byte(`"decision_id"`))
	}
	if err == nil && records < p.calls {
		err = fmt.Errorf("the ledger in the state folder has %d records for %d calls", records, p.calls)
	}
	return err
}

func (p *peer) logPath() string { return filepath.Join(p.home, "stderr") }

func (p *peer) log() []byte {
	text, _ := os.ReadFile(p.logPath()) // what is looked for in it is reported as missing
	return text
}

// close may be called twice.
func (p *peer) close() {
	_ = p.in.Close()
	_ = p.command.Wait()
}
