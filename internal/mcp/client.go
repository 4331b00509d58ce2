package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
)

const methodCall = "tools/call"

var callKeys = spell("name", "arguments")

func (r *Relay) clientMessage(ctx context.Context, raw []byte) Verdict {
	m, err := parseMessage(raw, strict)
	if err != nil {
		return r.unreadableFromClient(ctx, outlineOf(raw), err)
	}
	switch {
	case m.method != methodCall && fold(strings.TrimSpace(m.method)) == methodCall:
		return r.refuseRequest(ctx, ruleUnreadable, m.id, errors.New(`its method is a misspelling of "tools/call"`))
	case m.method == methodCall && m.id == nil:
		return r.refuseRequest(ctx, ruleRequestID, nil, errors.New("a tool call needs an id"))
	case m.method != "" && m.id != nil:
		return r.clientRequest(ctx, m, raw)
	case m.method == "notifications/cancelled":
		if id := fields(m.params).get("requestId"); validID(id) {
			r.pending.cancel(id)
		}
	}
	return Verdict{Forward: raw}
}

func (r *Relay) clientRequest(ctx context.Context, m message, raw []byte) Verdict {
	open := &request{id: m.id, method: m.method}
	var unreadable error
	if m.method == methodCall {
		open.call, unreadable = r.parseCall(m)
	} else {
		params := fields(m.params)
		open.taskID, open.uri = params.text("taskId"), params.text("uri")
	}

	switch err := r.pending.add(open); {
	case errors.Is(err, errClosed):
		return Verdict{Reply: serverGone(m.id)}
	case errors.Is(err, errIDInUse):
		// Under that id, the refusal would pass for the other request's answer.
		return r.refuseRequest(ctx, ruleRequestID, nil, err)
	case err != nil:
		return r.refuseRequest(ctx, ruleRequestID, m.id, err)
	case unreadable != nil:
		r.pending.take(m.id)
		return r.refuseRequest(ctx, ruleUnreadable, m.id, unreadable)
	case m.method == methodCall:
		d := r.session.Authorize(ctx, open.call)
		r.observer.Decided(d)
		if !d.Allowed() {
			r.pending.take(m.id)
			return Verdict{Reply: toolError(m.id, d)}
		}
	}
	return Verdict{Forward: raw}
}

func (r *Relay) parseCall(m message) (vouchgate.Call, error) {
	params := fields(m.params)
	call := vouchgate.Call{ID: callID(m.id), Tool: params.text("name"), Args: json.RawMessage("{}")}
	if err := callKeys.check(params); err != nil {
		return call, err
	}
	if call.Tool == "" {
		return call, errors.New("it names no tool")
	}
	raw := params.get("arguments")
	if raw == nil || raw.Kind() == 'n' {
		return call, nil
	}
	arguments, err := split(raw, '{', lenient...)
	if err != nil {
		return call, fmt.Errorf(`"arguments": %w`, err)
	}
	call.Args = json.RawMessage(raw)
	r.mu.Lock()
	declared := r.arguments[call.Tool]
	r.mu.Unlock()
	return call, declared.check(arguments)
}

func (r *Relay) refuseRequest(ctx context.Context, rule string, id jsontext.Value, cause error) Verdict {
	reason := fmt.Sprintf("the request was not passed on: %v", cause)
	return Verdict{Reply: r.refuse(ctx, decision.StageTool, rule, id, codeInvalid, reason)}
}

// unreadableFromClient sends an error to whichever side waits on the message.
func (r *Relay) unreadableFromClient(ctx context.Context, o *outline, cause error) Verdict {
	id, isResponse := o.identify()
	reason := fmt.Sprintf("the client's message was not passed on: %v", cause)
	switch {
	case id == nil:
		return Verdict{Reply: r.refuse(ctx, decision.StageTool, ruleUnreadable, nil, codeParse, reason)}
	case isResponse:
		return Verdict{Forward: r.refuse(ctx, decision.StageTool, ruleUnreadable, id, codeInternal, reason)}
	case r.pending.has(id):
		id = nil
	}
	return Verdict{Reply: r.refuse(ctx, decision.StageTool, ruleUnreadable, id, codeInvalid, reason)}
}
