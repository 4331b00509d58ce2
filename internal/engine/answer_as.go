package engine

import (
	"errors"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/state/questions"
)

// The ways in which [Session.AnswerAs] fails for good.
var (
	ErrNotAsked     = errors.New("the session does not wait for an answer about that call")
	ErrStillRefused = errors.New("the yes was recorded, but the policy does not let that call go ahead")
)

// AnswerAs records who answered the question about a call, and then acts on the answer.
func (s *Session) AnswerAs(name string, about gate.Call, yes bool) error {
	asked, waits := s.waitingCall(about)
	if !waits {
		return ErrNotAsked
	}
	outcome := decision.Outcome{DecisionID: asked.DecisionID, Answer: decision.AnswerDeclined, AnsweredBy: name}
	if yes {
		outcome.Answer = decision.AnswerApproved
	}
	if !s.recordOutcome(asked.Call, outcome) {
		return errors.New("the answer could not be recorded, so it does not count")
	}
	s.locked(func() { s.questions.Remove(asked.Call, questions.Open) })
	s.moveCall(asked.Call, journal.Refused)
	if !yes {
		return nil
	}
	if !s.approve(asked.Call, false) {
		return ErrStillRefused
	}
	s.moveCall(asked.Call, journal.Approved)
	return nil
}

// waitingCall returns the latest try at a call, whatever its id. It asks the journal, since a
// question's file knows nothing of an answer that was given on another machine.
func (s *Session) waitingCall(about gate.Call) (latest journal.Call, waits bool) {
	question := questions.Entry{Question: questions.Question{Call: about}}
	s.lock()
	defer s.unlock()
	for _, e := range s.journal.Calls() {
		if question.IsAbout(&e.Call.Call) {
			latest = e.Call
		}
	}
	return latest, latest.State == journal.Asked || latest.State == journal.Unanswered
}
