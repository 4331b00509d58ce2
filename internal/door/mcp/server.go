package mcp

import (
	"cmp"
	"context"
	"fmt"

	"github.com/vouchgate/vouchgate/decision"
)

func (r *Relay) serverMessage(ctx context.Context, raw []byte) Verdict {
	m, err := parseMessage(raw, lenient...)
	if err != nil {
		return r.unreadableFromServer(ctx, outlineOf(raw), err)
	}
	if m.method != "" || m.id == nil && m.result == nil {
		return r.receive(ctx, m, raw, &request{method: cmp.Or(m.method, "error")})
	}
	var open *request
	if m.id != nil {
		open = r.pending.take(m.id)
	}
	switch {
	case open == nil:
		// A client that matches ids loosely would take it for another answer.
		r.observer.Dropped("the server answered a request that is not open")
		return Verdict{}
	case open.method == "tools/list" && m.result != nil:
		filtered, err := r.filterTools(ctx, m.result)
		if err != nil {
			reason := fmt.Sprintf("the server's list of tools was not passed on: %v", err)
			return Verdict{Forward: r.refuse(ctx, decision.StageContext, ruleUnreadable, m.id, codeInternal, reason)}
		}
		raw = fields(raw).with(raw, "result", filtered)
	}
	return r.receive(ctx, m, raw, open)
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
