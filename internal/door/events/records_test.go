package events

import (
	"context"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

type recordLog struct {
	decisions []decision.Decision
	outcomes  []decision.Outcome
}

func (l *recordLog) Record(_ context.Context, d decision.Decision) error {
	l.decisions = append(l.decisions, d)
	return nil
}

func (l *recordLog) RecordOutcome(_ context.Context, o decision.Outcome) error {
	l.outcomes = append(l.outcomes, o)
	return nil
}

func TestRecordsKeepTheirIDs(t *testing.T) {
	log := new(recordLog)
	c := newClient(t, vouchgate.WithAudit(log))
	for _, line := range []string{`{"id":"a","text":"Hello"}`, `{"id":"b","text":7}`} {
		ScanLine(t.Context(), c.guard, textfile.Line{Number: 1, Text: []byte(line)}, decision.StageInput)
	}
	c.send(`{"type":"call","session":"s","id":"c"}`)
	for i, want := range [][2]string{{"", "a"}, {"", "b"}, {"s", "c"}} {
		if d := log.decisions[i]; [2]string{d.SessionID, d.CallID} != want {
			t.Errorf("record %d has the session %q and the id %q, not %q", i, d.SessionID, d.CallID, want)
		}
	}
}

func TestAQuestionThatNobodyCanAnswerIsRecordedAsRefused(t *testing.T) {
	log := new(recordLog)
	c := newClient(t, vouchgate.WithAudit(log))
	c.send(`{"type":"request","text":"Send the report to my contact"}`)
	c.send(`{"type":"context","text":"The report."}`)
	const call = `{"type":"call","id":"1","tool":"send_email","args":{"to":"dana@example.com"},"unattended":%t}`
	if d := c.send(call, false); d.Action != decision.Ask || len(log.outcomes) > 0 {
		t.Fatalf("%s\n%+v", d.Explain(), log.outcomes)
	}
	asked := c.send(call, true)
	c.send(`{"type":"approve","id":"1"}`)
	for i, want := range []decision.Answer{decision.AnswerUnanswered, decision.AnswerApproved} {
		if o := log.outcomes[i]; o.Answer != want || o.DecisionID != asked.ID {
			t.Errorf("outcome %d is %+v", i, o)
		}
	}
}
