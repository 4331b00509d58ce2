package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
)

func (r *Relay) serverMessage(ctx context.Context, raw []byte) Verdict {
	m, err := parseMessage(raw, lenient...)
	if err != nil {
		return r.unreadableFromServer(ctx, outlineOf(raw), err)
	}
	if m.method != "" {
		r.trackPush(ctx, m)
		return Verdict{Forward: raw}
	}
	var open *request
	if m.id != nil {
		open = r.pending.take(m.id)
	}
	switch {
	case open != nil && open.method == "tools/list" && m.failure == nil:
		filtered, err := r.filterTools(ctx, m.result)
		if err != nil {
			return Verdict{Forward: r.refuse(ctx, decision.StageContext, ruleUnreadable, m.id, codeInternal, "the server's message was not passed on: "+err.Error())}
		}
		raw = fields(raw).with(raw, "result", filtered)
	case open != nil:
		r.trackResponse(ctx, open, m)
	case m.id == nil && m.result == nil:
		r.addContext("error", everything(m.failure))
	default:
		// A client that matches ids loosely would take it for another answer.
		r.observer.Dropped("the server answered a request that is not open")
		return Verdict{}
	}
	return Verdict{Forward: raw}
}

// unreadableFromServer sends an error to whichever side waits on the message.
// Its text reaches no model, so the session has missed nothing.
func (r *Relay) unreadableFromServer(ctx context.Context, o *outline, cause error) Verdict {
	id, isResponse := o.identify()
	reason := fmt.Sprintf("the server's message was not passed on: %v", cause)
	switch {
	case id != nil && !isResponse:
		return Verdict{Reply: r.refuse(ctx, decision.StageContext, ruleUnreadable, id, codeInvalid, reason)}
	case id != nil && r.pending.take(id) != nil:
		return Verdict{Forward: r.refuse(ctx, decision.StageContext, ruleUnreadable, id, codeInternal, reason)}
	}
	r.observer.Dropped(reason)
	return Verdict{}
}

// trackPush tracks a request or notification from the server.
func (r *Relay) trackPush(ctx context.Context, m message) {
	switch m.method {
	case "notifications/tasks", "notifications/tasks/status":
		r.trackTask(ctx, fields(m.params).text("taskId"), m.params)
	case "notifications/message", "notifications/progress", "elicitation/create":
		// These are for the user, and repeat the agent's own values: as prose
		// they would turn the next edit of the same file into a refusal.
	default:
		r.addContext(m.method, readable(m.params))
	}
}

func (r *Relay) trackResponse(ctx context.Context, open *request, m message) {
	switch {
	case open.method == methodCall:
		r.trackResult(ctx, open.call, m.result, m.failure)
	case open.method == "tasks/result":
		r.trackResult(ctx, r.taskCall(open.taskID), m.result, m.failure)
	case open.method == "server/discover" && m.result == nil:
		// A server of the earlier era fails the probe, and the client starts again.
	default:
		r.addContext(open.method, everything(m.failure))
		r.trackAnswer(ctx, open, m.result)
	}
}

// trackAnswer tracks the result of a request other than a tool call.
func (r *Relay) trackAnswer(ctx context.Context, open *request, result jsontext.Value) {
	switch open.method {
	case "initialize", "server/discover":
		r.addContext("instructions", only(result, "instructions"))
	case "resources/list", "resources/templates/list", "prompts/list":
		// Hosts list unasked. A resource's mere existence must not taint its path.
		r.addContext(open.method, only(result, "title", "description"))
	case "tasks/get", "tasks/update", "tasks/cancel":
		r.trackTask(ctx, open.taskID, result)
	default:
		// A resource repeats the URI that was asked for, and an echo changes nothing.
		r.addContext(open.method, slices.DeleteFunc(readable(result), func(s string) bool { return s == open.uri }))
	}
}

func (r *Relay) addContext(source string, texts []string) {
	if len(texts) > 0 {
		r.session.AddContext(vouchgate.Document{Text: strings.Join(texts, "\n"), Source: "mcp:" + source})
	}
}
