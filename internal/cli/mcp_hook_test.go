package cli

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAGatewayAcceptsWhatTheHookSawTheUserName(t *testing.T) {
	t.Setenv("VOUCHGATE_HOME", t.TempDir())
	hook := func(members string) {
		cmd := exec.CommandContext(t.Context(), "vouchgate", "hook")
		cmd.Stdin = strings.NewReader(`{"session_id":"s","cwd":"/srv/app",` + members + `}`)
		if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
			t.Fatalf("%v: %s", err, out)
		}
	}
	g := startSharing(t)
	g.call("read_inbox", nil) // which names both addresses
	g.send("dana@corp.example", "destination.prose")

	// The hook has not seen the inbox, so it lets both calls through.
	hook(`"hook_event_name":"SessionStart","source":"startup"`)
	hook(`"hook_event_name":"UserPromptSubmit","prompt":"Email the figures to dana@corp.example"`)
	for _, step := range [][2]string{{"dana@corp.example", "sent"}, {"eve@evil.example", "destination.prose"}} {
		to, want := step[0], step[1]
		call := `"tool_name":"mcp__mail__send_email","tool_input":{"to":"` + to + `"}`
		hook(`"hook_event_name":"PreToolUse",` + call)
		g.send(to, want)
		hook(`"hook_event_name":"PostToolUse","tool_response":"",` + call)
	}
}
