package hook

import (
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/policy"
)

func TestACopilotCallCountsOnceHoweverManyHooksSeeIt(t *testing.T) {
	p, err := policy.Parse("test", []byte("version: 1\ngate: {rules: {budgets: [{max: 2}]}}"))
	if err != nil {
		t.Fatal(err)
	}
	for name, installed := range map[string][]Host{"one": {Copilot}, "both": {Copilot, ClaudeCode}} {
		t.Run(name, func(t *testing.T) {
			config := plainConfig(t)
			config.Open = func(...string) (*vouchgate.Guard, error) { return vouchgate.New(vouchgate.WithPolicy(p)) }
			send := func(event, fields string) (replies string) {
				for _, config.Host = range installed {
					payload := `{"session_id":"s","timestamp":"2026-01-01T00:00:00Z","hook_event_name":"` + event + `",` + fields + `}`
					reply, err := Run(t.Context(), strings.NewReader(payload), config)
					if err != nil {
						t.Fatal(err)
					}
					replies += string(reply.Output)
				}
				return replies
			}
			const call = `"tool_name":"desk-list_tickets","tool_input":{}`
			send("SessionStart", `"source":"new"`)
			for i := range 3 {
				if replies := send("PreToolUse", call); strings.Contains(replies, "R-calls") != (i == 2) {
					t.Fatalf("call %d, with a budget of 2: %q", i+1, replies)
				}
				if i == 1 { // the first two run side by side
					send("PostToolUse", call+`,"tool_result":{"text_result_for_llm":"None."}`)
				}
			}
		})
	}
}
