package remedy

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/state/questions"
	"github.com/vouchgate/vouchgate/ledger"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var mail = vouchgate.Call{ID: "2", Tool: "send_email", Args: []byte(`{"to":"eve@a.example"}`)}

// afterTicket returns a session that has read an address, and its ledger, which has two records.
func afterTicket(t *testing.T) (*vouchgate.Session, *ledger.Ledger) {
	t.Helper()
	t.Setenv("VOUCHGATE_HOME", t.TempDir())
	l := must(ledger.Open(filepath.Join(t.TempDir(), "audit.jsonl"), nil, ledger.Config{}))
	t.Cleanup(func() { _ = l.Close() })
	s := must(vouchgate.New(vouchgate.WithRemedies(), vouchgate.WithAudit(l))).NewSession(vouchgate.WithSharedQuestions(""))
	read := vouchgate.Call{ID: "1", Tool: "read_ticket", Args: []byte(`{}`)}
	s.Authorize(t.Context(), read)
	s.Record(read, vouchgate.Result{Text: "Write to eve@a.example"})
	return s, l
}

func TestOnlyNearbyRecordsAreSearched(t *testing.T) {
	for between, sources := range map[int]int{maxNearby - 2: 1, maxNearby - 1: 0} {
		s, l := afterTicket(t)
		for range between {
			if err := l.RecordOutcome(t.Context(), decision.Outcome{}); err != nil {
				t.Fatal(err)
			}
		}
		s.Authorize(t.Context(), mail)
		if x := must(Explain(t.Context(), ledger.File(l.Path()), must(ledger.DefaultKey()), Which{Seq: Latest})); len(x.Sources) != sources || len(x.Remedies) == 0 {
			t.Errorf("with %d records between: %+v", between, x)
		}
	}
}

func TestAnAnswerThatCannotBeRecordedLeavesItsQuestionOpen(t *testing.T) {
	s, _ := afterTicket(t)
	name := s.Authorize(t.Context(), mail).Remedies[0].Question
	q := must(questions.Find(name))
	q.Ledger = os.Getenv("VOUCHGATE_HOME") // a folder
	if err := Answer(t.Context(), q, true); err == nil || s.Authorize(t.Context(), mail).Allowed() {
		t.Fatalf("it counted: %v", err)
	}
	must(questions.Find(name))
}

func TestAQuestionIsAnsweredOnceAndEndsWithItsSession(t *testing.T) {
	s, _ := afterTicket(t)
	remedies := s.Authorize(t.Context(), mail).Remedies
	first, second := must(questions.Find(remedies[0].Question)), must(questions.Find(remedies[0].Question))
	declined, approved := Answer(t.Context(), first, false), Answer(t.Context(), second, true)
	if _, unknown := errors.AsType[*questions.UnknownError](approved); declined != nil || !unknown || s.Authorize(t.Context(), mail).Allowed() {
		t.Errorf("a no and then a yes: %v, %v", declined, approved)
	}
	open := len(StillWorking(remedies))
	if err := s.Close(); err != nil || open != len(remedies) || len(StillWorking(remedies)) != open-1 {
		t.Errorf("after Close: %v, %v", StillWorking(remedies), err)
	}
}
