package hook

import (
	"encoding/json"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// verdict is what to tell the host. The zero value is no objection.
type verdict struct {
	// refusal, for the model, stops a call; with ask, only if the user says no.
	refusal string
	ask     bool
	// forUser must not reach the model: it quotes values and may hold a code.
	forUser string
	// news is for the user too, and is not about this event.
	news string
	// notice is for the model, beside a result.
	notice string
	// replacement is a result in the host's shape, and replacementText the same for
	// a host that takes only text.
	replacement     json.RawMessage
	replacementText string
}

func (v verdict) allForUser() string { return strings.TrimSpace(v.news + "\n" + v.forUser) }

// render writes JSON or nothing, since hosts give plain text to the model.
func (e *event) render(v verdict) []byte {
	if e.host == Cursor {
		return append(jsonx.Encode(e.forCursor(v)), '\n')
	}
	if e.host == Copilot {
		return e.forCopilot(v)
	}
	reply, specific := jsonx.Map{}, jsonx.Map{}
	switch {
	case v.ask:
		specific["permissionDecision"], specific["permissionDecisionReason"] = "ask", v.forUser
	case v.refusal != "" && e.host == Gemini:
		reply["decision"], reply["reason"] = "deny", v.refusal
	case v.refusal != "":
		specific["permissionDecision"], specific["permissionDecisionReason"] = "deny", v.refusal
	case v.replacementText != "" && e.host == Gemini:
		reply["decision"], reply["reason"] = "deny", v.replacementText
	case v.replacementText != "" && e.host == Codex:
		reply["decision"], reply["reason"] = "block", v.replacementText
	default:
		setIfAny(specific, "updatedToolOutput", v.replacement)
		setIfAny(specific, "additionalContext", v.notice)
	}
	if v.ask {
		setIfAny(reply, "systemMessage", v.news)
	} else {
		setIfAny(reply, "systemMessage", v.allForUser())
	}
	if len(specific) > 0 {
		specific["hookEventName"], reply["hookSpecificOutput"] = e.name, specific
	}
	if len(reply) == 0 {
		return nil
	}
	return append(jsonx.Encode(reply), '\n')
}

// forCursor always answers, since Cursor takes silence for a failure.
func (e *event) forCursor(v verdict) jsonx.Map {
	reply := jsonx.Map{}
	switch {
	case e.kind == prompted:
		reply["continue"] = true
	case v.ask:
		reply["permission"] = "ask"
	case v.refusal != "":
		reply["permission"] = "deny"
	case e.kind == calling:
		reply["permission"] = "allow" // its word for no objection
	case e.kind == unknown: // in observe mode, an event that could not be read
		reply["permission"], reply["continue"] = "allow", true
	}
	setIfAny(reply, "user_message", v.allForUser())
	setIfAny(reply, "agent_message", v.refusal)
	setIfAny(reply, "additional_context", v.notice)
	setIfAny(reply, "updated_mcp_tool_output", v.replacement)
	return reply
}

func setIfAny[T string | json.RawMessage](o jsonx.Map, key string, value T) {
	if len(value) > 0 {
		o[key] = value
	}
}
