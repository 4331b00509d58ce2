package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// patience bounds a request, so that a wrapper that hangs counts as refusing.
const patience = time.Minute

// Host is what starts servers: one user's machine, in a scratch folder.
type Host struct {
	// Wrapper goes before each server's command, and may be empty. In it, {home}
	// stands for Home and {server} for the server's name.
	Wrapper []string
	Home    string
	// Find returns the path of a real server's program.
	Find func(name string) (string, error)
	// Protocol is the revision that the Go client offers; "" is its newest.
	Protocol string
	// Approves is the user's answer to every question.
	Approves bool
	// Log takes the wrapper's and the server's logs.
	Log io.Writer
	// dial replaces the Go client.
	dial func(server *exec.Cmd) (client, error)
}

// Session is one connection to a server. Flows use distinct names, so several can
// share it.
type Session struct {
	Host
	client client
	runs   int
}

func (h Host) root() string { return filepath.Join(h.Home, "work") }

// Start runs a real server behind the wrapper, and lists its tools.
func (h Host) Start(ctx context.Context, server string, args ...string) (*Session, error) {
	program, err := h.Find(server)
	if err != nil {
		return nil, err
	}
	if server == Filesystem {
		args = append(args, ".")
	}
	return h.connect(ctx, server, append([]string{program}, args...))
}

func (h Host) connect(ctx context.Context, name string, command []string) (_ *Session, err error) {
	if h.Home, err = filepath.EvalSymlinks(h.Home); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(h.root(), 0o700); err != nil {
		return nil, err
	}
	var words []string
	for _, word := range h.Wrapper {
		words = append(words, strings.NewReplacer("{home}", h.Home, "{server}", name).Replace(word))
	}
	server := h.command(ctx, h.root(), append(words, command...)...)
	server.Stderr = h.Log
	s := &Session{Host: h}
	if h.dial != nil {
		s.client, err = h.dial(server)
	} else {
		s.client, err = dialGo(ctx, server, h.Protocol, h.Approves)
	}
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	if got := s.take(ctx, toolList(), strings.NewReplacer()); got.failed() {
		return nil, errors.Join(fmt.Errorf("list the tools of %s: %s", name, got.text()), s.Close())
	}
	return s, nil
}

// Close ends the server.
func (s *Session) Close() error { return s.client.Close() }

func (h Host) command(ctx context.Context, dir string, words ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, words[0], words[1:]...) //nolint:gosec // running the caller's command is the job
	command.Dir = dir
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "HOME=" + h.Home, "USERPROFILE=" + h.Home,
		"VOUCHGATE_HOME=" + filepath.Join(h.Home, "state"), "MEMORY_FILE_PATH=" + filepath.Join(h.root(), graphFile),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=Author", "GIT_AUTHOR_EMAIL=author@example.com",
		"GIT_COMMITTER_NAME=Author", "GIT_COMMITTER_EMAIL=author@example.com",
	}
	return command
}
