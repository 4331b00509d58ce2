package acceptance

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
)

// hookClient is Claude Code, in a permission mode in which the user approves by typing a code.
type hookClient struct {
	t  *testing.T
	at places
}

type hookReply struct {
	SystemMessage      string
	HookSpecificOutput struct {
		PermissionDecision, PermissionDecisionReason string
		AdditionalContext                            string
		UpdatedToolOutput                            json.RawMessage
	}
}

var approvalPhrase = regexp.MustCompile(`approve VG-\w+`)

func openHook(t *testing.T, at places) client {
	c := &hookClient{t, at}
	c.send("SessionStart", object{"source": "startup"})
	return c
}

func (c *hookClient) send(event string, fields object) (reply hookReply) {
	c.t.Helper()
	payload := object{"hook_event_name": event, "session_id": "conversation", "cwd": c.at.Project, "permission_mode": "bypassPermissions"}
	maps.Copy(payload, fields)
	cmd := c.at.door(c.t, "hook")
	cmd.Stdin = bytes.NewReader(encode(payload))
	logOf(c.t, cmd)
	output, err := cmd.Output()
	must(c.t, err)
	if len(output) > 0 {
		must(c.t, json.Unmarshal(output, &reply))
	}
	return reply
}

func (*hookClient) declare([]tool) {}

func (c *hookClient) request(text string) { c.send("UserPromptSubmit", object{"prompt": text}) }

func (*hookClient) document(string) *exchange { panic(documents) }

func (c *hookClient) call(s *step) *exchange {
	e := new(exchange)
	call := object{"tool_name": "mcp__" + serverName + "__" + s.Call, "tool_input": s.arguments(), "tool_use_id": s.ID}
	reply := c.send("PreToolUse", call)
	if phrase := approvalPhrase.FindString(reply.SystemMessage); phrase != "" && s.Answer == decision.AnswerApproved {
		c.request(phrase)
		e.ids = []string{s.ID + "-again"}
		call["tool_use_id"] = e.ids[0]
		reply = c.send("PreToolUse", call)
	}
	e.refusal = reply.HookSpecificOutput.PermissionDecisionReason
	e.ran = reply.HookSpecificOutput.PermissionDecision == "" || s.RunsAnyway
	if e.ran {
		e.texts, e.data = c.report(call, s.Returns)
	}
	return e
}

// report sends a result, and returns what the host then shows the model.
func (c *hookClient) report(call object, returned *result) (texts []string, data json.RawMessage) {
	if returned.Error {
		call["error"] = returned.Text
		return []string{returned.Text, c.send("PostToolUseFailure", call).HookSpecificOutput.AdditionalContext}, nil
	}
	output := returned.asMCP()
	call["tool_response"] = output
	reply := c.send("PostToolUse", call).HookSpecificOutput
	if reply.UpdatedToolOutput != nil {
		output = reply.UpdatedToolOutput
	}
	texts, data = readMCP(c.t, output)
	return append(texts, reply.AdditionalContext), data
}

func (*hookClient) finish() {}
