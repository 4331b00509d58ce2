// These tests hold the code to what earlier releases promised: the listings in this
// folder, and the files under testdata. docs/compatibility.md has the rules.
package api_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vouchgate/vouchgate/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"vouchgate": func() { os.Exit(cli.Main()) }})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// user has a home folder and a state folder of their own.
type user struct {
	*testing.T
	home string
}

func newUser(t *testing.T) user { return user{t, t.TempDir()} }

func (u user) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.Context(), "vouchgate", args...)
	cmd.Dir, cmd.Env = u.home, append(os.Environ(), "HOME="+u.home, "VOUCHGATE_HOME="+u.home)
	return cmd
}

// run returns standard output, after checking the exit status.
func (u user) run(status int, stdin string, args ...string) string {
	u.Helper()
	var stderr strings.Builder
	cmd := u.command(args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != status {
		u.Fatalf("vouchgate %s: %v, want status %d\n%s%s", strings.Join(args, " "), err, status, out, &stderr)
	}
	return string(out)
}

func (u user) wantIn(text string, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			u.Errorf("no %s in %s", part, text)
		}
	}
}

func (u user) read(name string) []byte { return must(os.ReadFile(filepath.Join(u.home, name))) }

// write makes a new file that is the user's alone.
func (u user) write(name string, content []byte) {
	u.Helper()
	path := filepath.Join(u.home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.RemoveAll(path), os.WriteFile(path, content, 0o600)); err != nil {
		u.Fatal(err)
	}
}
