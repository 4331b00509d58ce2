package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

var callKeys = jsonx.Spell("name", "arguments")

func (r *Relay) clientMessage(ctx context.Context, raw []byte) Verdict {
	m, err := parseMessage(raw)
	if ambiguous := err; err != nil && r.guard.Observing() {
		m, err = parseMessage(raw, jsonx.Lenient...)
		if err == nil {
			r.observeUnreadable(ctx, m.id, ambiguous)
		}
	}
	if err != nil {
		return r.unreadableFromClient(ctx, outlineOf(raw), err)
	}
	method := loosely(m.method)
	switch gated := lists().Gated.Has(method); {
	case gated && m.method != method:
		return r.refuseRequest(ctx, rule.MCPUnreadable, r.ifFree(m.id), fmt.Errorf("its method is a misspelling of %q", method))
	case gated && m.id == nil:
		return r.refuseRequest(ctx, rule.MCPRequestID, nil, fmt.Errorf("%s needs an id", method))
	case m.method != "" && m.id != nil:
		return r.clientRequest(ctx, m)
	case m.method == methodCancelled:
		return r.cancel(m)
	case r.waiting.owns(m.id):
		r.answer(m)
		return Verdict{}
	}
	return Verdict{Forward: raw}
}

// loosely reads a method as a careless server might: in any case, trimmed, and up to a NUL.
func loosely(method string) string {
	method, _, _ = strings.Cut(method, "\x00")
	return jsonx.Fold(strings.TrimFunc(method, func(c rune) bool { return unicode.IsSpace(c) || !unicode.IsGraphic(c) }))
}

// ifFree returns id, or nil if a refusal under it would pass for an open request's answer.
func (r *Relay) ifFree(id jsontext.Value) jsontext.Value {
	if id == nil || r.pending.has(id) || r.waiting.nameOf(id) != "" {
		return nil
	}
	return id
}

func (r *Relay) clientRequest(ctx context.Context, m message) Verdict {
	switch {
	case r.ifFree(m.id) == nil:
		return r.refuseRequest(ctx, rule.MCPRequestID, nil, errIDInUse)
	case r.waiting.owns(m.params.At(stateKey)):
		return r.retry(ctx, m)
	case m.method == methodInitialize:
		r.showsForms.Store(showsForms(m.params.At("capabilities")))
	}
	return r.admit(ctx, m, false)
}

// admit judges a request, which is pending from then on if it goes to the server.
// Approved is true if the user has said yes to this very request.
func (r *Relay) admit(ctx context.Context, m message, approved bool) Verdict {
	open := &request{id: m.id, method: m.method, taskID: m.params.TextAt("taskId"), uri: m.params.TextAt("uri")}
	if approved {
		open.approved = &m
	}
	var unreadable error
	if m.method == methodCall {
		open.call, unreadable = r.parseCall(m)
	} else if lists().Gated.Has(m.method) {
		open.call, unreadable = r.wayOut(m)
	}
	open.call.Authorized = approved

	switch err := r.pending.add(open); {
	case errors.Is(err, errServerEnded):
		return Verdict{Reply: transportError(m.id, codeInternal, err)}
	case errors.Is(err, errIDInUse):
		// Under that id, the refusal would pass for the other request's answer.
		return r.refuseRequest(ctx, rule.MCPRequestID, nil, err)
	case err != nil:
		return r.refuseRequest(ctx, rule.MCPRequestID, m.id, err)
	}
	v := r.putToSession(ctx, m, open.call, unreadable)
	if v.Forward == nil {
		r.pending.take(m.id)
	} else if m.method == methodCall && r.listed.Load() {
		r.called.Store(true)
	}
	return v
}

func (r *Relay) putToSession(ctx context.Context, m message, call vouchgate.Call, unreadable error) Verdict {
	switch {
	case unreadable != nil && r.guard.Observing():
		r.observeUnreadable(ctx, m.id, unreadable)
		return Verdict{Forward: m.raw}
	case unreadable != nil:
		return r.refuseRequest(ctx, rule.MCPUnreadable, m.id, unreadable)
	case call.Tool == "":
		return Verdict{Forward: m.raw}
	case m.method == methodCall && r.Pins != nil && !r.isDenied(call.Tool):
		if v, stopped := r.checkPins(ctx, m, call); stopped {
			return v
		}
	}
	d := r.session.Authorize(ctx, call)
	r.observer.Decided(d)
	switch {
	case d.Allowed():
		return Verdict{Forward: m.raw}
	case d.Action != decision.Ask:
		return refused(m, d, "")
	case !call.Authorized:
		return r.ask(m, &question{call: call, decision: d, text: vouchgate.Describe(d)})
	case r.session.Approve(call): // the user's yes holds for every round of a request
		return Verdict{Forward: m.raw}
	}
	return refused(m, d, overruled)
}

func (r *Relay) parseCall(m message) (vouchgate.Call, error) {
	call := vouchgate.Call{ID: callID(m.id), Server: r.ServerName, Tool: m.params.TextAt("name"), Args: json.RawMessage("{}")}
	if err := callKeys.Check(&m.params); err != nil {
		return call, err
	}
	if call.Tool == "" {
		return call, errors.New("it names no tool")
	}
	raw := m.params.Get("arguments")
	if raw == nil {
		return call, nil
	}
	arguments := jsonx.ParseWith(raw, maxMembers, jsonx.Lenient...)
	if arguments.Err != nil {
		return call, fmt.Errorf(`"arguments": %w`, arguments.Err)
	}
	call.Args = json.RawMessage(raw)
	return call, r.knownTool(call.Tool).arguments.Check(arguments)
}

// refused answers a request that the session has stopped. Ending is a sentence on how its question ended, or "".
func refused(m message, d decision.Decision, ending string) Verdict {
	if len(d.Remedies) > 0 && d.Action == decision.Block {
		ending = strings.TrimSpace(ending + ` If they want it, they can run "` + commandFor("why") + `" in a terminal.`)
	}
	return Verdict{Reply: refusal(m.method, m.id, codeInvalid, strings.TrimSpace(d.Refusal()+" "+ending), d)}
}

// clientFault records that a client's message was stopped unread, and returns the error that says so.
func (r *Relay) clientFault(ctx context.Context, broken rule.ID, id jsontext.Value, code int, cause error) []byte {
	d := r.recordFault(ctx, fault{faultKind: ofClient(broken), id: id, reason: "the client's message was not passed on: " + cause.Error()})
	return refusal("", id, code, d.Refusal(), d)
}

func (r *Relay) refuseRequest(ctx context.Context, broken rule.ID, id jsontext.Value, cause error) Verdict {
	return Verdict{Reply: r.clientFault(ctx, broken, id, codeInvalid, cause)}
}

func (r *Relay) observeUnreadable(ctx context.Context, id jsontext.Value, cause error) {
	r.recordFault(ctx, fault{faultKind: ofClient(rule.MCPUnreadable), id: id, reason: "the request cannot be checked: " + cause.Error(), passedOn: true})
}

// unreadableFromClient sends an error to whichever side waits on the message.
func (r *Relay) unreadableFromClient(ctx context.Context, o *outline, cause error) Verdict {
	id, isResponse := o.identify()
	switch {
	case id == nil:
		return Verdict{Reply: r.clientFault(ctx, rule.MCPUnreadable, nil, codeParse, cause)}
	case isResponse && r.waiting.owns(id):
		r.waiting.end(jsonx.Unquote(id), endNoYes)
		return Verdict{}
	case isResponse:
		return Verdict{Forward: r.clientFault(ctx, rule.MCPUnreadable, id, codeInternal, cause)}
	}
	return r.refuseRequest(ctx, rule.MCPUnreadable, r.ifFree(id), cause)
}
