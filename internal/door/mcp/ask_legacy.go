package mcp

import (
	"context"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// held puts a question as revisions up to 2025-11-25 do: in a request of the
// gateway's own, while the client's stays open.
func (r *Relay) held(w *waitingRequest) Held {
	elicitation := w.question.elicitation()
	elicitation["id"] = w.name
	return Held{Question: ownMessage(elicitation), Wait: func(ctx context.Context) (notice []byte, v Verdict) {
		stop := context.AfterFunc(ctx, func() { r.waiting.end(w.name, endInterrupted) })
		defer stop()
		end := <-w.ended
		if !end.responded {
			notice = ownMessage(jsonx.Map{"method": methodCancelled, "params": jsonx.Map{"requestId": w.name}})
		} else if end == endApproved && w.question.change != nil {
			notice = ownMessage(jsonx.Map{"method": "notifications/tools/list_changed"})
		}
		switch end {
		case endApproved:
			return notice, r.approve(context.WithoutCancel(ctx), w.message, w.question)
		case endWithdrawn:
			return notice, Verdict{}
		}
		return notice, refused(w.message, w.question.decision, end.sentence)
	}}
}

// answer takes the client's response to a question. One that comes late or twice does nothing.
func (r *Relay) answer(m message) {
	w := r.waiting.take(jsonx.Unquote(m.id))
	switch {
	case w == nil:
	case m.failure != nil || w.ended == nil: // a requestState is no id to respond to
		r.waiting.finish(w, endNotShown)
	default:
		r.waiting.finish(w, readAnswer(m.result))
	}
}

// cancel takes the client's notifications/cancelled. The server hears only of
// requests that it has seen.
func (r *Relay) cancel(m message) Verdict {
	switch id := m.params.At("requestId"); {
	case !validID(id):
	case r.waiting.owns(id):
		r.waiting.end(jsonx.Unquote(id), endDismissed)
		return Verdict{}
	case r.waiting.end(r.waiting.nameOf(id), endWithdrawn):
		return Verdict{}
	default:
		r.pending.cancel(id)
	}
	return Verdict{Forward: m.raw}
}
