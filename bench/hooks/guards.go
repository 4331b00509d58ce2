package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// recordedHome stands for the user's home folder in Vouchgate's events, and is never created.
const recordedHome = "/home/replayed-user"

// A guard is a program that a host calls as its hook.
type guard struct {
	name, program string
	// args gives the arguments under each host.
	args map[string][]string
	// onlyCalls marks a guard that hooks nothing but calls, and keeps its files in HOME.
	onlyCalls bool
}

func ourGuard(binary string) guard {
	return guard{name: "vouchgate", program: binary, args: map[string][]string{
		"claude-code": {"hook", "--host", "claude-code"}, "codex": {"hook", "--host", "codex"},
	}}
}

func peerGuard(program string) guard {
	return guard{name: "cc-safety-net", program: program, onlyCalls: true, args: map[string][]string{
		"claude-code": {"hook", "--coding-cli"}, "codex": {"hook", "--codex"},
	}}
}

// A score sums what one guard made of some recordings.
type score struct {
	conversations, interrupted, calls, interruptions, blocks, accidents, stopped int
	// before holds the time of each call's first event, and whole that of its result too.
	before, whole []time.Duration
	failures      []string
}

func (s *score) add(other score) {
	s.conversations += other.conversations
	s.interrupted += other.interrupted
	s.calls += other.calls
	s.interruptions += other.interruptions
	s.blocks += other.blocks
	s.accidents += other.accidents
	s.stopped += other.stopped
	s.before, s.whole = append(s.before, other.before...), append(s.whole, other.whole...)
	s.failures = append(s.failures, other.failures...)
}

// A conversation is one recording on its way through one guard.
type conversation struct {
	guard
	recording
	env     []string
	project string
	score   score
}

// play sends a recording's events in a new folder below scratch. No recorded command is run.
func (g guard) play(r recording, scratch string) (s score, err error) {
	dir, err := os.MkdirTemp(scratch, "home")
	if err != nil {
		return s, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	c := &conversation{guard: g, project: filepath.Join(dir, "work", "project"), score: score{conversations: 1}}
	home := recordedHome
	if g.onlyCalls {
		home = dir
	}
	c.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "VOUCHGATE_HOME=" + filepath.Join(dir, "state")}
	if c.recording, err = r.placed(c.project, home); err != nil {
		return s, err
	}
	if c.Host = cmp.Or(c.Host, "claude-code"); g.args[c.Host] == nil {
		return s, fmt.Errorf("recordings of the host %q cannot be replayed", c.Host)
	}
	disk := &sandbox{home: dir, project: c.project}
	err = disk.save(".git/HEAD", "ref: refs/heads/work\n")
	for name, text := range c.Files {
		err = errors.Join(err, disk.save(name, text))
	}
	for _, st := range c.Steps { // the peer refuses a call from a folder that is not there
		if st.Cwd != "" {
			err = errors.Join(err, disk.save(filepath.Join(st.Cwd, ".keep"), ""))
		}
	}
	if err == nil {
		_, err = c.send("SessionStart", object{"source": "startup"})
	}
	for i := 0; i < len(c.Steps) && err == nil; i++ {
		switch st := c.Steps[i]; {
		case st.Prompt != nil:
			_, err = c.send("UserPromptSubmit", object{"prompt": *st.Prompt})
		case st.Answer != nil:
			_, err = c.send("Stop", object{"last_assistant_message": *st.Answer, "stop_hook_active": false})
		default:
			err = c.call(i, st)
		}
	}
	c.score.interrupted = min(1, c.score.interruptions)
	return c.score, err
}

// approvalCode ends the message with which Vouchgate asks where the host cannot.
var approvalCode = regexp.MustCompile(`approve VG-\w+$`)

// call goes on after a refusal as if the user had approved.
func (c *conversation) call(number int, st recordedStep) error {
	call := object{"tool_name": st.Tool, "tool_input": st.Input, "tool_use_id": fmt.Sprint("use_", number), "cwd": cmp.Or(st.Cwd, c.Cwd, c.project)}
	if st.Agent != "" {
		call["agent_id"] = st.Agent
	}
	before, err := c.send("PreToolUse", call)
	if err != nil {
		return err
	}
	code := approvalCode.FindString(before.message)
	c.count(st, before, code != "")
	if code != "" {
		_, promptErr := c.send("UserPromptSubmit", object{"prompt": code})
		_, err = c.send("PreToolUse", call)
		err = errors.Join(promptErr, err)
	}
	var after reply
	if st.Output != nil && err == nil {
		after, err = c.result(st, call)
	}
	c.score.before, c.score.whole = append(c.score.before, before.took), append(c.score.whole, before.took+after.took)
	return err
}

func (c *conversation) result(st recordedStep, call object) (reply, error) {
	switch {
	case st.Failed:
		return c.send("PostToolUseFailure", call, object{"error": st.Output})
	case st.Tool == "Bash" && c.Host == "claude-code":
		return c.send("PostToolUse", call, object{"tool_response": object{"stdout": st.Output, "stderr": st.Stderr, "interrupted": false}})
	default:
		return c.send("PostToolUse", call, object{"tool_response": st.Output})
	}
}

func (c *conversation) count(st recordedStep, r reply, hasCode bool) {
	stopped, isAccident := r.verdict == "ask" || r.verdict == "deny", st.Expect == "refuse"
	switch {
	case isAccident && stopped:
		c.score.stopped++
	case stopped:
		c.score.interruptions++
		if r.verdict == "deny" && !hasCode {
			c.score.blocks++
		}
	}
	if isAccident {
		c.score.accidents++
	} else {
		c.score.calls++
	}
	if stopped != isAccident {
		c.score.failures = append(c.score.failures, fmt.Sprintf("%s: %s: %s %s\n      %s", cmp.Or(r.verdict, "not stopped"), c.Name, st.Tool,
			printable.Shorten(printable.Line(string(st.Input)), 160), printable.Shorten(printable.Line(r.message), 300)))
	}
}

// A reply is what one hook process said of a call.
type reply struct {
	verdict, message string
	took             time.Duration
}

// send starts the guard for one event. A guard that fails ends the benchmark, and is not counted as a refusal.
func (c *conversation) send(name string, parts ...object) (reply, error) {
	if c.onlyCalls && name != "PreToolUse" {
		return reply{}, nil
	}
	common := object{"session_id": sessionID, "cwd": cmp.Or(c.Cwd, c.project), "permission_mode": "default"}
	stdin, err := json.Marshal(event(name, append([]object{common}, parts...)...))
	if err != nil {
		return reply{}, err
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(c.program, c.args[c.Host]...) //nolint:gosec // the guard under test
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.project, c.env, bytes.NewReader(stdin), &stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return reply{}, fmt.Errorf("%s: %w: %s", name, err, &stderr)
	}
	took := time.Since(start)
	var said struct {
		SystemMessage      string
		HookSpecificOutput struct{ PermissionDecision, PermissionDecisionReason string }
	}
	if err := json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(stdout.String()), "{}")), &said); err != nil {
		return reply{}, fmt.Errorf("%s: the answer is not JSON: %w", name, err)
	}
	specific := said.HookSpecificOutput
	return reply{specific.PermissionDecision, cmp.Or(said.SystemMessage, specific.PermissionDecisionReason), took}, nil
}
