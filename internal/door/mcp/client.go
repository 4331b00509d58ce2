package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
)

const (
	methodCall      = "tools/call"
	methodCancelled = "notifications/cancelled"
)

// gatedMethods are the requests that can carry data out.
var gatedMethods = []string{methodCall, methodRead, methodSubscribe, methodPrompt, methodComplete}

var callKeys = spell("name", "arguments")

func (r *Relay) clientMessage(ctx context.Context, raw []byte) Verdict {
	m, err := parseMessage(raw, strict)
	if err != nil && r.guard.Observing() {
		ambiguous := err
		if m, err = parseMessage(raw, lenient...); err == nil {
			r.observeUnreadable(ctx, m.id, ambiguous)
		}
	}
	if err != nil {
		return r.unreadableFromClient(ctx, outlineOf(raw), err)
	}
	method := loosely(m.method)
	switch gated := slices.Contains(gatedMethods, method); {
	case gated && m.method != method:
		return r.refuseRequest(ctx, ruleUnreadable, r.ifFree(m.id), fmt.Errorf("its method is a misspelling of %q", method))
	case gated && m.id == nil:
		return r.refuseRequest(ctx, ruleRequestID, nil, fmt.Errorf("%s needs an id", method))
	case m.method != "" && m.id != nil:
		return r.admit(ctx, m, raw)
	case m.method == methodCancelled:
		return r.cancel(m, raw)
	case r.tickets.owns(unquote(m.id)):
		r.answer(m)
		return Verdict{}
	}
	return Verdict{Forward: raw}
}

// loosely reads a method as a careless server might: in any case, trimmed, and up to a NUL.
func loosely(method string) string {
	method, _, _ = strings.Cut(method, "\x00")
	return fold(strings.TrimFunc(method, func(c rune) bool { return unicode.IsSpace(c) || !unicode.IsGraphic(c) }))
}

// ifFree returns id, or nil if a refusal under it would pass for an open request's answer.
func (r *Relay) ifFree(id jsontext.Value) jsontext.Value {
	if id == nil || r.pending.has(id) || r.tickets.holding(id) != "" {
		return nil
	}
	return id
}

func (r *Relay) clientRequest(ctx context.Context, m message, raw []byte) Verdict {
	open := &request{id: m.id, method: m.method}
	if len(m.grants) > 0 {
		open.approved = &ticket{request: m, raw: raw}
	}
	var unreadable error
	if m.method == methodCall {
		open.call, unreadable = r.parseCall(m)
	} else {
		params := fields(m.params)
		open.taskID, open.uri = params.text("taskId"), params.text("uri")
		open.call, unreadable = r.wayOut(m)
	}

	switch err := r.pending.add(open); {
	case errors.Is(err, errClosed):
		return Verdict{Reply: serverGone(m.id)}
	case errors.Is(err, errIDInUse):
		// Under that id, the refusal would pass for the other request's answer.
		return r.refuseRequest(ctx, ruleRequestID, nil, err)
	case err != nil:
		return r.refuseRequest(ctx, ruleRequestID, m.id, err)
	case unreadable != nil && r.guard.Observing():
		r.observeUnreadable(ctx, m.id, unreadable)
	case unreadable != nil:
		r.pending.take(m.id)
		return r.refuseRequest(ctx, ruleUnreadable, m.id, unreadable)
	case m.method == methodCall:
		if v, held := r.checkPins(ctx, m, raw, open.call); held {
			return v
		}
		fallthrough
	case open.call.Tool != "":
		return r.authorize(ctx, m, raw, open.call)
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

// observeUnreadable records the refusal of a message that observe mode passes on.
func (r *Relay) observeUnreadable(ctx context.Context, id jsontext.Value, cause error) {
	r.observer.Decided(r.session.Refuse(about(ctx, id), decision.StageTool, ruleUnreadable, "the request cannot be checked: "+cause.Error()))
}

// refuseCall refuses a tool call with a result, which the model gets to read.
func (r *Relay) refuseCall(ctx context.Context, m message, rule, reason string) Verdict {
	d := r.session.Refuse(vouchgate.WithScope(about(ctx, m.id), vouchgate.Scope{Stopped: true}), decision.StageTool, rule, reason)
	r.observer.Decided(d)
	return Verdict{Reply: toolError(m.id, d)}
}

// unreadableFromClient sends an error to whichever side waits on the message.
func (r *Relay) unreadableFromClient(ctx context.Context, o *outline, cause error) Verdict {
	id, isResponse := o.identify()
	reason := fmt.Sprintf("the client's message was not passed on: %v", cause)
	switch {
	case id == nil:
		return Verdict{Reply: r.refuse(ctx, decision.StageTool, ruleUnreadable, nil, codeParse, reason)}
	case isResponse && r.tickets.owns(unquote(id)):
		r.tickets.end(unquote(id), endNoYes)
		return Verdict{}
	case isResponse:
		return Verdict{Forward: r.refuse(ctx, decision.StageTool, ruleUnreadable, id, codeInternal, reason)}
	}
	return Verdict{Reply: r.refuse(ctx, decision.StageTool, ruleUnreadable, r.ifFree(id), codeInvalid, reason)}
}
