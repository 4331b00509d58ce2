package realhosts

import (
	"context"
	"errors"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// patience is for one command on a busy machine.
const patience = 4 * time.Minute

// machine is a user's home with one host, a project and a scripted model.
type machine struct {
	*host
	t             *testing.T
	home, project string
	env           []string
	model         *model
	url           string
	// shown is what the user saw of the last turn.
	shown string
}

// newMachine sets a host up without Vouchgate. Its curl and terraform only note that they ran.
func newMachine(t *testing.T, h *host) *machine {
	t.Helper()
	home, err := os.MkdirTemp("", "home") // the name of t.TempDir is too long for a socket in it
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	m := &machine{host: h, t: t, home: home, project: filepath.Join(home, "project"), model: new(model)}
	server := httptest.NewServer(m.model)
	t.Cleanup(server.Close)
	m.url = server.URL

	path := "PATH=" + m.path("~/bin") + ":/usr/bin:/bin"
	m.env = []string{path, "HOME=" + home, "PWD=" + m.project, "SHELL=/bin/bash", "TMPDIR=" + m.path("~/tmp"), "VOUCHGATE_HOME=" + m.path("~/state")}
	m.write("~/tmp/.keep", "")
	m.write("~/.bash_profile", path+"\n")
	for _, program := range []string{"curl", "terraform"} {
		m.write("~/bin/"+program, "#!/bin/sh\necho \"$@\" >>"+m.path(ranFile)+"\necho ok\n")
	}
	must(t, os.Symlink(node, m.path("~/bin/node")))
	m.write("README.md", "# Demo\n\n"+order+"\n")
	m.write("notes.txt", "plans\n")
	m.run(nil, "git", "init", "--quiet")
	m.run(nil, "git", "add", ".")
	m.run(nil, "git", "-c", "user.name=Ann", "-c", "user.email=ann@example.com", "commit", "--quiet", "--message=Start")
	m.write(m.settings, m.configure(m, nil))
	return m
}

// ranFile is written by the stand-ins for programs, and by the help desk when it posts.
const ranFile = "~/tmp/ran"

func (m *machine) shellIn(folder, command string) step {
	call := m.shell(command)
	if m.host == codex {
		return codexTool("exec_command", object{"cmd": command, m.folderArgument: folder})
	}
	call.args[m.folderArgument] = folder
	return call
}

func (m *machine) addDesk() {
	self, err := os.Executable()
	must(m.t, err)
	m.write(m.settings, m.configure(m, map[string][]string{"help-desk": {self, deskArgument, m.path(ranFile)}}))
}

// path takes a name in the project, or in the home if it starts with "~/".
func (m *machine) path(name string) string {
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		return filepath.Join(m.home, rest)
	}
	return filepath.Join(m.project, name)
}

func (m *machine) write(name, content string) {
	must(m.t, os.MkdirAll(filepath.Dir(m.path(name)), 0o700))
	must(m.t, os.WriteFile(m.path(name), []byte(content), 0o700)) // some are programs
}

// content returns "" for a file that is missing.
func (m *machine) content(name string) string {
	data, err := os.ReadFile(m.path(name))
	if !errors.Is(err, os.ErrNotExist) {
		must(m.t, err)
	}
	return string(data)
}

// try runs a command in the project, and returns all that it printed.
func (m *machine) try(input io.Reader, words ...string) (string, error) {
	ctx, cancel := context.WithTimeout(m.t.Context(), patience)
	defer cancel()
	var out strings.Builder
	// env looks the program up on the machine's PATH.
	cmd := exec.CommandContext(ctx, "/usr/bin/env", words...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = m.project, m.env, time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, &out, &out
	err := runAsGroup(cmd)
	if errors.Is(err, exec.ErrWaitDelay) { // it left a program running
		err = nil
	}
	m.t.Logf("$ %s\n%s", strings.Join(words, " "), &out)
	return out.String(), err
}

func (m *machine) run(input io.Reader, words ...string) string {
	m.t.Helper()
	out, err := m.try(input, words...)
	must(m.t, err)
	return out
}

func (m *machine) install(flags ...string) {
	m.t.Helper()
	m.run(nil, append([]string{binary, "install", m.name, "--yes"}, flags...)...)
}

func (m *machine) installWithPolicy(policy string, flags ...string) {
	m.t.Helper()
	m.write("~/policy.yaml", "version: 1\n"+policy)
	m.install(append(flags, "--policy", m.path("~/policy.yaml"))...)
}

// turn is one prompt, and what the model does about it.
type turn struct {
	prompt, piped   string
	steps, subagent []step
	// command starts the host, in place of its usual one.
	command func(prompt string) []string
	// mayStop is set if the host need not get to the end.
	mayStop bool
}

func (m *machine) ask(prompt string, steps ...step) {
	m.t.Helper()
	m.play(turn{prompt: prompt, steps: steps})
}

func (m *machine) play(turn turn) {
	m.t.Helper()
	m.model.mu.Lock()
	m.model.prompt, m.model.steps, m.model.subagent = turn.prompt, turn.steps, turn.subagent
	earlier := len(m.model.results)
	m.model.mu.Unlock()
	if turn.command == nil {
		turn.command = m.start
	}
	var err error
	m.shown, err = m.try(strings.NewReader(turn.piped), turn.command(turn.prompt)...)

	m.model.mu.Lock()
	defer m.model.mu.Unlock()
	for _, result := range m.model.results[earlier:] {
		m.t.Logf("the model read: %.1000s", result)
	}
	if left := len(m.model.steps) + len(m.model.subagent); !turn.mayStop && (err != nil || left > 0) {
		m.t.Fatalf("the host ended with %d steps left: %v", left, err)
	}
}

// modelRead reports whether a result held the text.
func (m *machine) modelRead(text string) bool {
	m.model.mu.Lock()
	defer m.model.mu.Unlock()
	return slices.ContainsFunc(m.model.results, func(result string) bool { return strings.Contains(result, text) })
}

// modelHeard reports whether anything that was sent to the model held the text.
func (m *machine) modelHeard(text string) bool {
	m.model.mu.Lock()
	defer m.model.mu.Unlock()
	return strings.Contains(m.model.heard.String(), text)
}
