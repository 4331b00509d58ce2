package hook

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/vouchgate/vouchgate"
)

const (
	startUp  = `{"session_id":"s","hook_event_name":"SessionStart","source":"startup"}`
	sendMail = `{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"mcp__m__send_email","tool_input":{"to":"a@b.example"}}`
	readMail = `{"session_id":"s","hook_event_name":"PostToolUse","tool_name":"mcp__m__read","tool_input":{},"tool_response":"Hello"}`
)

func plainConfig(t testing.TB) Config {
	t.Helper()
	t.Setenv("VOUCHGATE_HOME", filepath.Join(t.TempDir(), "state"))
	for _, name := range folderVariables {
		t.Setenv(name, "")
	}
	return Config{Deadline: time.Minute, Open: func(...string) (*vouchgate.Guard, error) { return vouchgate.New() }}
}

func TestPanicBlocks(t *testing.T) {
	config := plainConfig(t)
	config.Open = func(...string) (*vouchgate.Guard, error) { panic("private text") }
	reply, err := Run(t.Context(), strings.NewReader(sendMail), config)
	if err == nil || reply.Output != nil || strings.Contains(err.Error(), "private") {
		t.Errorf("got %q, %v", reply.Output, err)
	}
}

func TestOverrunBlocks(t *testing.T) {
	config := plainConfig(t)
	config.Deadline = time.Millisecond
	never, _ := io.Pipe()
	if _, err := Run(t.Context(), never, config); err == nil || !strings.Contains(err.Error(), "did not finish") {
		t.Errorf("got %v", err)
	}
}

func TestAnOverrunStopsNothingInObserveMode(t *testing.T) {
	config := plainConfig(t)
	config.Deadline, config.Observing = time.Millisecond, func() bool { return true }
	never, _ := io.Pipe()
	if reply, err := Run(t.Context(), never, config); err != nil || !bytes.Contains(reply.Output, []byte("did not finish")) {
		t.Errorf("got %s, %v", reply.Output, err)
	}
}

func TestResultIsLostOnlyOnceItsProcessIsGone(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a.jsonl")
	mark, err := markUnread(file)
	if err != nil {
		t.Fatal(err)
	}
	expect := func(file string, want int) {
		t.Helper()
		if lost, err := lostResults(file); err != nil || len(lost) != want {
			t.Errorf("%s: got %v, %v; want %d", file, lost, err, want)
		}
	}
	expect(file, 0)
	if err := mark.Release(); err != nil {
		t.Fatal(err)
	}
	expect(file, 1)
	expect(filepath.Join(filepath.Dir(file), "b.jsonl"), 0)
}

func TestASnapshotKeepsResultsAndNotes(t *testing.T) {
	config := plainConfig(t)
	run := func(payload string) string {
		t.Helper()
		reply, err := Run(t.Context(), strings.NewReader(payload), config)
		if err != nil {
			t.Fatal(err)
		}
		return string(reply.Output)
	}
	run(strings.Replace(readMail, "Hello", "Write to a@b.example. "+strings.Repeat("A long mail. ", 4000), 1))
	for range 2 { // the first saves a snapshot, and the second starts from it
		if reply := run(sendMail); !strings.Contains(reply, "destination.prose") {
			t.Errorf("got %s", reply)
		}
	}
	if snapshots, _ := filepath.Glob(filepath.Join(os.Getenv("VOUCHGATE_HOME"), "session-keys", "*", "snapshot")); len(snapshots) != 1 {
		t.Errorf("snapshots: %q", snapshots)
	}
}

func TestPayloadEncodings(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(sendMail + "\r\n")) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, payload := range []string{"\ufeff" + sendMail, "\r\n" + sendMail + "\r\n", string(wide)} {
		if e, err := readEvent(strings.NewReader(payload), ""); err != nil || e.call.Tool != "send_email" {
			t.Errorf("%q: %v", payload, err)
		}
	}
}

func TestProjectIsRead(t *testing.T) {
	root := folderWith(t, map[string]string{
		"app/apps/web/package.json": "\ufeff" + `{"scripts":{"x":"y"},"dependencies":{"@a/b":"1"},"devDependencies":{"jest":"1"}}`,
		"app/go.mod":                "module m.example/a\ngo 1.26\nrequire one.example/x v1.0.0\nrequire (\n\ttwo.example/y v1.0.0 // indirect\n)\n",
		"app/requirements-dev.txt":  "# tools\r\nruff==1\r\n-r other.txt\r\nmine @ https://h.example/m.zip\r\n",
		"app/pyproject.toml":        "[project]\ndependencies=['httpx[h2]>=1']\n[project.optional-dependencies]\ntest=['pytest']\n",
		"app/Cargo.toml":            "[target.x.dev-dependencies]\nserde={version='1'}\n",
		"app/Gemfile":               "source 'https://h.example'\ngem 'rails', '~> 8'\n",
		"app/.git":                  "gitdir: ../main/.git/worktrees/app\n",

		"app/node_modules/package.json":     `{"dependencies":{"foreign":"1"}}`,
		"main/.git/worktrees/app/commondir": "../..\n",
		"main/.git/config":                  "[remote \"origin\"]\n\turl = git@h.example:a/b.git\n[submodule \"s\"]\n\turl = https://s.example\n",
	})
	want := []string{"@a/b", "httpx", "jest", "one.example/x", "pytest", "rails", "ruff", "serde", "two.example/y"}
	if got := declaredPackages(filepath.Join(root, "app"), false); !slices.Equal(got, want) {
		t.Errorf("packages: %q", got)
	}
	if got := gitRemotes(filepath.Join(root, "app", "web")); !slices.Equal(got, []string{"origin git@h.example:a/b.git"}) {
		t.Errorf("remotes: %q", got)
	}
}

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}
