package cases

import (
	"context"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door/events"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

// eventPlayer gives each step as a line to "vouchgate gate" or "vouchgate scan --jsonl".
type eventPlayer struct {
	Case
	guard  *vouchgate.Guard
	stream *events.Stream
}

func newEventPlayer(c Case, guards guardMaker) (player, error) {
	guard, err := guards(nil, vouchgate.WithAudit(new(recorder))) // the policy may require an audit trail
	if err != nil {
		return nil, err
	}
	stream := events.NewStream(guard)
	stream.Live = true // so that a Watch can answer its questions
	return &eventPlayer{Case: c, guard: guard, stream: stream}, nil
}

func (p *eventPlayer) play(ctx context.Context, _ int, step Step) (answer, error) {
	line := textfile.Line{Number: p.Line, Text: step.JSON}
	if p.Door == Scan {
		return answerOf(events.ScanLine(ctx, p.guard, line, decision.StageInput)), nil
	}
	switch reply := p.stream.Handle(ctx, line).(type) {
	case decision.Decision:
		return answerOf(reply), nil
	case events.Question:
		return answerOf(reply.Decision), nil
	case events.Screened:
		return answerOf(reply.Decision), nil
	}
	return answer{}, nil
}

func answerOf(d decision.Decision) answer { return answer{d.Action, &d} }

// end closes the files of stored sessions, which the end of a process would.
func (p *eventPlayer) end(context.Context) {
	_ = p.stream.Close() // the folder is removed next
}
