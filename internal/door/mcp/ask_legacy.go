package mcp

import (
	"context"
	"encoding/json"
)

// held puts a question as revisions up to 2025-11-25 do: in a request of the
// gateway's own, while the client's stays open.
func (r *Relay) held(t *ticket) Held {
	elicitation := t.question.elicitation()
	elicitation["id"] = t.name
	return Held{Question: ownMessage(elicitation), Wait: func(ctx context.Context) ([]byte, Verdict) {
		stop := context.AfterFunc(ctx, func() { r.tickets.end(t.name, endInterrupted) })
		defer stop()
		end := <-t.ended
		var notice []byte
		if !end.fromAnswer() {
			notice = ownMessage(dict{"method": methodCancelled, "params": dict{"requestId": t.name}})
		}
		switch end {
		case endApproved:
			return t.question.afterYes, r.proceed(context.WithoutCancel(ctx), t, t.request, t.raw)
		case endWithdrawn:
			return notice, Verdict{}
		}
		return notice, Verdict{Reply: t.question.refusalFor(t.request.id, end.cause)}
	}}
}

// fromAnswer reports whether the client has responded, and so shows the question no more.
func (e ending) fromAnswer() bool {
	return e == endApproved || e == endDeclined || e == endNoYes || e == endDismissed || e == endNotShown
}

func ownMessage(body dict) []byte {
	body["jsonrpc"] = "2.0"
	encoded, _ := json.Marshal(body) // holds only strings, lists and booleans
	return encoded
}

// answer takes the client's response to a question. One that comes late or twice does nothing.
func (r *Relay) answer(m message) {
	end := endNotShown
	t := r.tickets.take(unquote(m.id))
	if t == nil {
		return
	}
	if m.failure == nil && t.ended != nil { // a requestState is no id to respond to
		end = readAnswer(m.result)
	}
	t.end(end)
}

// cancel takes the client's notifications/cancelled. The server hears only of
// requests that it has seen.
func (r *Relay) cancel(m message, raw []byte) Verdict {
	id := fields(m.params).get("requestId")
	if !validID(id) {
		return Verdict{Forward: raw}
	}
	if name := unquote(id); r.tickets.owns(name) {
		r.tickets.end(name, endDismissed)
		return Verdict{}
	}
	if t := r.tickets.take(r.tickets.holding(id)); t != nil {
		t.end(endWithdrawn)
		return Verdict{}
	}
	r.pending.cancel(id)
	return Verdict{Forward: raw}
}
