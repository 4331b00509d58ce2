package mcp

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/decision"
)

// From this revision on, a question ends the request, and the client sends the
// request again with the answer.
const firstModernRevision = "2026-07-28"

const (
	stateKey     = "requestState"
	responsesKey = "inputResponses"
	questionKey  = "vouchgate_approval" // in inputRequests and inputResponses

	ruleApproval = "mcp.approval"
)

func (t *ticket) inputRequired() []byte {
	return response(t.request.id, "result", dict{
		"resultType":    "input_required",
		"inputRequests": dict{questionKey: t.question.elicitation()},
		stateKey:        t.name,
	})
}

// retry judges a request that comes back with a state of the gateway's.
func (r *Relay) retry(ctx context.Context, m message, state string) Verdict {
	t := r.tickets.take(state)
	if t == nil {
		return r.refuseRetry(ctx, m, "the question about this request has expired or was answered before")
	}
	sent, asked := fields(m.params), fields(t.request.params)
	if t.ended != nil || m.method != t.request.method || !bytes.Equal(askedFor(sent), askedFor(asked)) {
		t.end(endNoYes)
		return r.refuseRetry(ctx, m, "the request differs from the one that the user was asked about")
	}
	// The server gets the request that the user saw, with its own state and answers.
	params := asked.replacing("_meta", sent.get("_meta"))
	if t.question == nil {
		params = params.replacing(stateKey, t.serverState).replacing(responsesKey, sent.get(responsesKey))
	} else if end := readAnswer(fields(sent.get(responsesKey)).get(questionKey)); end != endApproved {
		t.end(end)
		return Verdict{Reply: t.question.refusalFor(m.id, end.cause)}
	}
	m.params = params.encoded()
	return r.proceed(ctx, t, m, fields(t.raw).replacing("id", m.id).replacing("params", m.params).encoded())
}

func (r *Relay) refuseRetry(ctx context.Context, m message, reason string) Verdict {
	if m.method != methodCall {
		return Verdict{Reply: r.refuse(ctx, decision.StageTool, ruleApproval, m.id, codeInvalid, reason)}
	}
	return r.refuseCall(ctx, m, ruleApproval, reason)
}

// askedFor returns the parameters that a retry may not change, whatever their
// order and spacing. Numbers stay as written, so that no two are taken for one.
func askedFor(params object) jsontext.Value {
	values := params.replacing("_meta", nil).replacing(stateKey, nil).replacing(responsesKey, nil).encoded()
	_ = values.Format(jsontext.ReorderRawObjects(true)) // was parsed strictly; else it stays as it is
	return values
}

// watchServer judges a server's message once the user has been asked something.
// It keeps the server out of the gateway's questions, and carries an approval
// over to the next round of its request.
func (r *Relay) watchServer(ctx context.Context, raw []byte) Verdict {
	m, err := parseMessage(raw, lenient...)
	if err != nil {
		return r.serverMessage(ctx, raw)
	}
	if r.namesTicket(m) {
		return r.unreadableFromServer(ctx, outlineOf(raw), errors.New("it names a question of the gateway's"))
	}
	var approved *ticket
	if m.method == "" && m.id != nil {
		approved = r.pending.approval(m.id)
	}
	v := r.serverMessage(ctx, raw)
	if approved != nil {
		v.Forward = r.wrapState(*approved, v.Forward)
	}
	return v
}

func (r *Relay) namesTicket(m message) bool {
	return r.tickets.owns(unquote(m.id)) || slices.ContainsFunc(slices.Concat(fields(m.params), fields(m.result)), func(p member) bool {
		return (fold(p.name) == "requestid" || fold(p.name) == "requeststate") && r.tickets.owns(unquote(p.value))
	})
}

// wrapState puts a ticket in place of the server's state, if its response asks
// for another round. With no room for one, that round is judged as a new request.
func (r *Relay) wrapState(next ticket, raw []byte) []byte {
	envelope := fields(raw)
	result := fields(envelope.get("result"))
	next.serverState = result.get(stateKey).Clone()
	if result.text("resultType") != "input_required" || r.tickets.issue(&next) != nil {
		return raw
	}
	state, _ := jsontext.AppendQuote(nil, next.name) // ASCII
	return envelope.replacing("result", result.replacing(stateKey, state).encoded()).encoded()
}

// replacing returns a copy of o that has this value under name, or if it is nil has none.
func (o object) replacing(name string, value jsontext.Value) object {
	rest := slices.DeleteFunc(slices.Clone(o), func(m member) bool { return m.name == name })
	if value == nil {
		return rest
	}
	return append(rest, member{name: name, value: value})
}

// encoded writes an object, with each value as it was read.
func (o object) encoded() jsontext.Value {
	raw := jsontext.Value("{")
	for i, m := range o {
		if i > 0 {
			raw = append(raw, ',')
		}
		raw, _ = jsontext.AppendQuote(raw, m.name) // names were decoded, so they are valid
		raw = append(append(raw, ':'), m.value...)
	}
	return append(raw, '}')
}
