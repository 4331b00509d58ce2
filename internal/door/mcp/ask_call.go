package mcp

import (
	"context"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// These keep a question short enough to be read. It says what it leaves out.
const (
	maxQuestionItems = 6  // of each list
	maxQuestionName  = 64 // bytes
)

// callSubject stands for the call itself, to whose values every approval is bound.
var callSubject = []byte("call")

// authorize puts a pending call to the session, and to the user if the session asks.
func (r *Relay) authorize(ctx context.Context, m message, raw []byte, call vouchgate.Call) Verdict {
	call.Authorized = m.granted(callSubject)
	d := r.session.Authorize(ctx, call)
	r.observer.Decided(d)
	switch {
	case d.Allowed():
		r.routes.noteSent(call.Args)
		return Verdict{Forward: raw}
	case d.Action == decision.Ask && m.method != methodComplete: // which comes with every key press
		return r.hold(ctx, m, raw, question{
			text:     vouchgate.Describe(d),
			subject:  callSubject,
			approved: func() bool { return r.session.Approve(call) },
			ended:    func(answer decision.Answer) { r.session.Decline(call, answer) },
			refusal:  refusalOf(m, d),
		})
	case d.Action == decision.Ask:
		r.session.Decline(call, decision.AnswerUnanswered)
	}
	r.pending.take(m.id)
	return Verdict{Reply: refusalOf(m, d)}
}

func questionList(title string, items []string) string {
	return printable.List(title, items, maxQuestionItems)
}

func inert(text string, limit int) string { return printable.Quoted(text, limit) }
