package mcp

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

func (r *Relay) serverMessage(ctx context.Context, raw []byte) Verdict {
	m, err := parseMessage(raw, jsonx.Lenient...)
	if err == nil && r.waiting.isNamedIn(&m) {
		err = errors.New("it names a question of the gateway's")
	}
	if err != nil {
		return r.unreadableFromServer(ctx, outlineOf(raw), err)
	}
	if m.method != "" || m.id == nil && m.result == nil {
		return r.receive(ctx, m, &request{method: cmp.Or(m.method, "error")})
	}
	open := r.pending.take(m.id)
	if open == nil {
		// A client that matches ids loosely would take it for another answer.
		r.observer.Dropped("the server answered a request that is not open")
		return Verdict{}
	}
	if open.method == methodList && m.result != nil {
		filtered, err := r.filterTools(ctx, m.result)
		if err != nil {
			return Verdict{Forward: r.serverFault(ctx, m.id, codeInternal, err)}
		}
		m.raw = jsonx.Replace(raw, "result", filtered)
	}
	v := r.receive(ctx, m, open)
	if open.approved != nil {
		v.Forward = r.awaitNextRound(*open.approved, v.Forward)
	}
	return v
}

// unreadableFromServer sends an error to whichever side waits on the message.
// Its text reaches no model, so the session has missed nothing.
func (r *Relay) unreadableFromServer(ctx context.Context, o *outline, cause error) Verdict {
	id, isResponse := o.identify()
	switch {
	case id != nil && !isResponse:
		return Verdict{Reply: r.serverFault(ctx, id, codeInvalid, cause)}
	case r.pending.take(id) != nil:
		return Verdict{Forward: r.serverFault(ctx, id, codeInternal, cause)}
	}
	r.observer.Dropped("the server's message was not passed on: " + cause.Error())
	return Verdict{}
}

// serverFault records that a server's message was stopped unread, and returns the error that says so.
func (r *Relay) serverFault(ctx context.Context, id jsontext.Value, code int, cause error) []byte {
	reason := "server's message was not passed on: " + cause.Error()
	d := r.recordFault(ctx, decision.StageContext, rule.MCPUnreadable, id, "the "+reason, true)
	return refusal("", id, code, d.Refusal()+" The "+reason+".", d) // the refusal of a text gives no reason
}
