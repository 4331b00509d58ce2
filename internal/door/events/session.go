package events

import (
	"cmp"
	"context"
	"fmt"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// session is a Session, and what it has of a stream's shared tools.
type session struct {
	*vouchgate.Session

	// storedAs is the id by which it was opened, or "" if it ends with the stream.
	storedAs string
	learned  learned
}

// apply takes an event that concerns this session alone.
func (s *session) apply(ctx context.Context, e *event) (Answer, error) {
	switch e.kind {
	case "tools":
		return toolsAnswer(e, s.ReceiveTools(ctx, e.tools...)), nil
	case "request":
		return nil, s.takeRequest(e)
	case "answer":
		s.Answer(e.document.Text)
	case "history":
		return nil, s.takeHistory(ctx, e)
	case "context":
		return s.takeContext(ctx, e), nil
	case "call":
		return s.authorize(ctx, e), nil
	case "result":
		shown, screening := s.Receive(ctx, s.callAnsweredBy(e.call), e.result, e.delivery)
		return screeningAnswer(e, e.result, shown, screening), nil
	case "refused":
		s.RecordRefusal(ctx, s.callStoppedBy(e.call), e.result.Text)
	case "lost":
		s.MarkIncomplete(e.document.Text)
	case "approve":
		return s.approve(ctx, e), nil
	case "decline":
		s.Decline(s.callAnsweredBy(e.call), decision.AnswerDeclined)
	case "trace":
		return s.trace(ctx, e), nil
	case "note":
		return s.swapNote(e), nil
	case "scan":
		return s.Scan(ctx, e.stage, e.id, e.document), nil
	}
	return nil, nil
}

func (s *session) takeRequest(e *event) (err error) {
	if e.workspace != "" {
		err = s.AddWorkspace(e.workspace)
	}
	s.Request(e.document.Text)
	return err
}

func (s *session) takeHistory(ctx context.Context, e *event) (err error) {
	if e.system != nil {
		err = s.History(ctx, e.format, fmt.Appendf(nil, `[{"role":"system","content":%s}]`, e.system))
	}
	return cmp.Or(err, s.History(ctx, e.format, e.messages))
}

func (s *session) takeContext(ctx context.Context, e *event) Answer {
	s.AddContext(e.document)
	screening, sent := s.Screen(ctx, "", e.document, e.delivery), vouchgate.Result{Text: e.document.Text}
	return screeningAnswer(e, sent, screening.Apply(sent), screening)
}

func (s *session) authorize(ctx context.Context, e *event) Answer {
	d := s.Authorize(ctx, e.call)
	if e.note.text != nil && e.id != "" {
		s.SetNote(e.id, []byte(*e.note.text))
	}
	asks := d.Action == decision.Ask && !d.Allowed()
	if asks && e.unattended {
		s.Decline(e.call, decision.AnswerUnanswered)
	} else if asks && e.reply {
		return Question{d}
	}
	return d
}

// callAnsweredBy returns the whole of the call that a result names. That of an unknown
// call vouches for nothing.
func (s *session) callAnsweredBy(named vouchgate.Call) vouchgate.Call {
	if known, found := s.Call(named.ID); found && !known.Ambiguous {
		return known.Call
	}
	return named
}

// callStoppedBy returns the whole of a call that will not run, if it was put to the gate.
func (s *session) callStoppedBy(named vouchgate.Call) vouchgate.Call {
	if whole := s.callAnsweredBy(named); whole.Tool == named.Tool {
		return whole
	}
	return named
}

// approve answers only an approval that fails. Nothing was lost, so the session goes on.
func (s *session) approve(ctx context.Context, e *event) Answer {
	known, found := s.Call(e.id)
	if len(known.Args) > 0 && s.Approve(known.Call) {
		return nil
	}
	reason := fmt.Sprintf("call %s cannot be approved, so do not run it: send it again to see which rule denies it", jsonx.Quote(e.id))
	if !found {
		reason = fmt.Sprintf("no call of this session has the id %s: send the call before its approval", jsonx.Quote(e.id))
	}
	e.id = "" // the call has had its answer
	return s.Refuse(e.scope(ctx), decision.StageTool, string(rule.StreamNotApproved), reason)
}

func (s *session) trace(ctx context.Context, e *event) Answer {
	origins, err := s.Trace(e.call)
	if err != nil {
		return s.Refuse(e.scope(ctx), decision.StageTool, string(rule.StreamBadCall), err.Error())
	}
	return Trace{
		Type: "trace", SchemaVersion: "1.0", SessionID: e.session, CallID: e.id, ToolName: e.call.Tool,
		Provenance: append([]decision.Provenance{}, origins...),
	}
}
