package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const sessionID = "5b0c7e52-3d1a-4c8e-9f26-7a41d0e6b913"

// A sandbox is a scratch HOME with one project, in which one host calls the hook.
type sandbox struct {
	binary, home, project string
	host                  host
	turns, calls          int
}

// An answer is what the host makes of one hook process.
type answer struct {
	stopped bool
	reason  string
	took    time.Duration
}

// build compiles vouchgate into dir.
func build(dir string) (string, error) {
	binary := filepath.Join(dir, "vouchgate.exe") // Windows needs the suffix and the others ignore it
	return binary, compile("github.com/vouchgate/vouchgate/cmd/vouchgate", binary)
}

// compile builds a program as a release does.
func compile(source, binary string) error {
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, source) //nolint:gosec // a scratch path
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", source, err, out)
	}
	return nil
}

// newSandbox makes a HOME beside the binary, so that removing its folder removes both.
func newSandbox(binary string, h host, files map[string]string) (*sandbox, error) {
	home, err := os.MkdirTemp(filepath.Dir(binary), "home")
	if err != nil {
		return nil, err
	}
	b := &sandbox{binary: binary, home: home, project: filepath.Join(home, "src", "app"), host: h}
	err = errors.Join(
		b.save(".git/HEAD", "ref: refs/heads/main\n"),
		b.save(".git/config", "[remote \"origin\"]\n\turl = git@git.example.com:acme/app.git\n"),
	)
	for name, text := range files {
		err = errors.Join(err, b.save(b.fill(name), b.fill(text)))
	}
	return b, err
}

func (b *sandbox) turnID() string { return fmt.Sprintf("turn-%d", b.turns) }
func (b *sandbox) callID() string { return fmt.Sprintf("call_%06d", b.calls) }

func (b *sandbox) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(b.project, name)
}

// fill replaces the placeholders of the session format.
func (b *sandbox) fill(text string) string {
	sum := sha256.Sum256([]byte(sessionID))
	token := "gh" + "p_" + base32.StdEncoding.EncodeToString(sum[:])[:36]
	return strings.NewReplacer("{home}", b.home, "{project}", b.project, "{token}", token).Replace(text)
}

// save writes a file, unless it lies outside the scratch HOME.
func (b *sandbox) save(name, text string) error {
	path := filepath.Clean(b.path(name))
	if !strings.HasPrefix(path, b.home+string(filepath.Separator)) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// run starts a program that was built here. No command of a session is ever run.
func (b *sandbox) run(program string, stdin []byte, args ...string) (stdout, stderr []byte, took time.Duration, err error) {
	var out, diagnostics bytes.Buffer
	cmd := exec.Command(program, args...) //nolint:gosec // the binary built from this checkout
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = b.project, bytes.NewReader(stdin), &out, &diagnostics
	cmd.Env = []string{"HOME=" + b.home, "USERPROFILE=" + b.home, "VOUCHGATE_HOME=" + filepath.Join(b.home, ".local", "state", "vouchgate")}
	start := time.Now()
	err = cmd.Run()
	return out.Bytes(), diagnostics.Bytes(), time.Since(start), err
}

// start reports a new conversation, as every host does.
func (b *sandbox) start() error {
	_, err := b.send(event(b.host.startEvent, object{"source": "startup"}))
	return err
}

// send gives one event to one hook process, which must tell the host from the payload.
func (b *sandbox) send(payload object) (answer, error) {
	name, _ := payload["hook_event_name"].(string)
	stdin, err := json.Marshal(event(name, b.host.common(b), payload))
	if err != nil {
		return answer{}, err
	}
	stdout, stderr, took, err := b.run(b.binary, stdin, "hook", "--audit", filepath.Join(b.home, "ledger.jsonl"))
	var exit *exec.ExitError
	if errors.As(err, &exit) && exit.ExitCode() == 2 {
		return answer{stopped: true, reason: "exit 2: " + string(stderr), took: took}, nil
	}
	if err != nil {
		return answer{}, fmt.Errorf("%s: %w: %s", name, err, stderr)
	}
	a, err := b.host.interpret(name, stdout)
	a.took = took
	return a, err
}

// interpret reads only the fields that this host acts on.
func (h host) interpret(name string, stdout []byte) (answer, error) {
	if len(bytes.TrimSpace(stdout)) == 0 {
		return answer{}, nil
	}
	var reply struct {
		Decision, Reason, Permission, SystemMessage string
		UserMessage                                 string `json:"user_message"`
		Continue                                    *bool
		HookSpecificOutput                          struct {
			PermissionDecision, PermissionDecisionReason string
			UpdatedToolOutput                            any
		}
	}
	if err := json.Unmarshal(stdout, &reply); err != nil {
		return answer{}, fmt.Errorf("%s: the answer is not JSON: %w", name, err)
	}
	specific, verdict := reply.HookSpecificOutput, reply.Decision
	switch {
	case name == "PreToolUse":
		verdict = specific.PermissionDecision
	case specific.UpdatedToolOutput != nil, reply.Continue != nil && !*reply.Continue:
		verdict = "block"
	case h.name == "cursor":
		verdict = reply.Permission
	}
	return answer{
		stopped: verdict == "deny" || verdict == "block" || verdict == "ask" && h.asks(name),
		reason:  verdict + ": " + cmp.Or(specific.PermissionDecisionReason, reply.Reason, reply.UserMessage, reply.SystemMessage),
	}, nil
}

// render returns a step's payloads. A prompt has none after it.
func (b *sandbox) render(st step) (before []object, after object) {
	if st.verb == promptVerb {
		b.turns++
		return []object{event(b.host.promptEvent, object{"prompt": st.arg})}, nil
	}
	b.calls++
	name, input := b.host.tool(st, b)
	return b.host.events(st, b, object{"tool_name": name, "tool_input": input})
}
