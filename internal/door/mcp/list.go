package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// These bound what a server can make [ListTools] hold.
const (
	maxListPages = 1000
	maxListBytes = 64 << 20
)

// ListTools starts a server, and returns each page of its answer to tools/list.
// It calls no tool. The server is told Vouchgate's version, and the lines of its
// log are passed to log.
func ListTools(ctx context.Context, command []string, version string, log func(string)) (pages []json.RawMessage, err error) {
	p, err := startProcess(command)
	if err != nil {
		return nil, err
	}
	defer p.closeOutput()
	logged := background(func() { readLines(p.stderr, func(l line) { log(string(l.raw)) }) })
	// A server that stalls must not hold up a write or a read past the deadline.
	defer context.AfterFunc(ctx, func() { closeFiles(p.stdin, p.stdout) })()

	pages, err = (&lister{server: &lineWriter{output: p.stdin}, answers: bufio.NewReader(p.stdout)}).list(ctx, version)
	p.stop(ctx, time.Second)
	await(context.WithoutCancel(ctx), logged, time.Second)
	return pages, err
}

// lister is a client that has one request open at a time.
type lister struct {
	server  *lineWriter
	answers *bufio.Reader
	lastID  int
}

func (l *lister) list(ctx context.Context, version string) ([]json.RawMessage, error) {
	_, err := l.ask(ctx, methodInitialize, jsonx.Map{
		"protocolVersion": "2025-06-18", "capabilities": jsonx.Map{}, "clientInfo": jsonx.Map{"name": "vouchgate", "version": version},
	})
	if err != nil {
		return nil, err
	}
	l.send(jsonx.Map{"method": "notifications/initialized"})
	var pages []json.RawMessage
	for params, size := (jsonx.Map{}), 0; len(pages) < maxListPages && size <= maxListBytes; {
		page, err := l.ask(ctx, methodList, params)
		if err != nil {
			return nil, err
		}
		members := jsonx.Fields(page)
		cursor := members.Text("nextCursor")
		if members.Err != nil {
			return nil, fmt.Errorf("the server's answer to tools/list is not understood: %w", members.Err)
		}
		pages, size = append(pages, page), size+len(page)
		if cursor == "" {
			return pages, nil
		}
		params = jsonx.Map{"cursor": cursor}
	}
	return nil, fmt.Errorf("the server's list of tools does not end within %d pages or %d MiB: save the tools to a file",
		maxListPages, maxListBytes>>20)
}

func (l *lister) send(message jsonx.Map) {
	_ = l.server.write(ownMessage(message)) // a server that has gone shows in its output
}

func (l *lister) ask(ctx context.Context, method string, params jsonx.Map) (json.RawMessage, error) {
	l.lastID++
	l.send(jsonx.Map{"id": l.lastID, "method": method, "params": params})
	for {
		next, ended := readLine(l.answers)
		switch result, err := l.receive(next); {
		case err != nil:
			return nil, fmt.Errorf("the server's answer to %s: %w", method, err)
		case result != nil:
			return result, nil
		case ctx.Err() != nil:
			return nil, fmt.Errorf("the server did not answer %s: %w", method, context.Cause(ctx))
		case ended != nil:
			return nil, fmt.Errorf(`the server ended before it answered %s: check the command after "--"`, method)
		}
	}
}

// receive returns the result of the open request, or nil for any other line.
func (l *lister) receive(next line) (json.RawMessage, error) {
	m, err := parseMessage(next.raw, jsonx.Lenient...)
	switch {
	case errors.Is(next.fault, errTooLarge):
		return nil, next.fault
	case err != nil, m.id == nil && m.failure == nil: // a banner or a notification
	case m.method == "ping":
		_ = l.server.write(response(m.id, "result", jsonx.Map{}))
	case m.method != "":
		_ = l.server.write(response(m.id, "error", jsonx.Map{"code": -32601, "message": "Method not found"}))
	case m.failure != nil:
		return nil, fmt.Errorf("it is the error %.200q", jsonx.Fields(m.failure).TextAt("message"))
	case string(m.id) == strconv.Itoa(l.lastID):
		return json.RawMessage(m.result), nil
	}
	return nil, nil
}
