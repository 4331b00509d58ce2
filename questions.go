package vouchgate

import (
	"context"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/engine"
	"github.com/vouchgate/vouchgate/internal/state/questions"
)

// Question asks whether a Call may go ahead. It has the Code by which the user answers in a message,
// the Name for "vouchgate approve", the Caller, SessionID and DecisionID of its record,
// the evidence as Text, and when it was Asked.
type Question = questions.Question

// Describe gives a person the evidence on a call that was stopped: why, where its values came
// from, and its arguments. It quotes outside text, inertly, so do not show it to a model.
func Describe(d decision.Decision) string { return engine.Describe(d) }

// Code returns the code of the open question about a call. Show it to the user and not to the
// model. It works once, for an hour: as "approve CODE" in a request, or in [ApproveQuestion].
func (s *Session) Code(call Call) (string, error) { return s.engine.Code(call) }

// Hear is [Session.Request] for a message as a person typed it, in which only <untrusted> and a host's marks
// stand for outside text. It returns what to tell the user of the codes that they typed, or "".
func (s *Session) Hear(message string) (notice string) { return s.engine.Hear(message) }

// Invite returns a sentence that shows the user a call with an open question, or "". Add it to
// the agent's answer yourself. If the next request after that [Session.Answer] is a plain yes, it approves the call.
func (s *Session) Invite(call Call, d decision.Decision) string { return s.engine.Invite(call, d) }

// Hold records and returns a question about a call that something other than the gate wants a person
// to see first, such as a tool whose definition has changed. [Session.Approve] then lifts only
// that objection, and trusts none of the call's values: authorize the call afterwards.
func (s *Session) Hold(ctx context.Context, call Call, objection decision.Detection) decision.Decision {
	return s.engine.Hold(ctx, call, objection)
}

// WithRemedies makes a Guard heed the allowances under VOUCHGATE_HOME, as every command does. The
// refusal of a call then has the [decision.Remedy] commands that would lift it.
func WithRemedies() Option {
	return option(false, "", func(c *engine.Config) { c.OffersRemedies = true })
}

// WithSharedQuestions keeps a session's questions under VOUCHGATE_HOME, as those of a session in a file
// of [Guard.OpenSession] are. Sessions that give the same name have the same questions and answers.
// With "", they end at [Session.Close].
func WithSharedQuestions(name string) SessionOption {
	return func(s *Session) { s.config.SharesQuestions, s.config.QuestionsName = true, name }
}

// ClearQuestions ends the questions and answers that are kept under such a name.
func ClearQuestions(name string) { questions.FolderOf(name).Clear() }

// Questions returns the open questions under VOUCHGATE_HOME, the oldest first.
func Questions() []Question { return questions.AllOpen() }

// ApproveQuestion gives a person's yes to one of them, by its code or name. Its session acts on
// that, and records it, when it next doubts a call.
func ApproveQuestion(code string) error {
	waiting, err := questions.Find(code)
	if err != nil {
		return err
	}
	return waiting.Answer(true, func() (recorded bool, _ error) { return false, nil })
}

// The errors of [Session.AnswerAs] that no second try mends.
var (
	// ErrNotAsked says that the call's question has had its answer, or was never put. Nothing was recorded.
	ErrNotAsked = engine.ErrNotAsked
	// ErrStillRefused says that a yes was recorded, and lifts nothing, as when [Session.Approve] reports false.
	ErrStillRefused = engine.ErrStillRefused
)

// AnswerAs is [Session.Approve] or [Session.Decline] for a session that several people can answer.
// It takes one answer to the latest try at a call, whatever its id, and only once it has recorded
// that with the name of who gave it. If they may answer at once, call it inside [Session.Together].
func (s *Session) AnswerAs(name string, call Call, yes bool) error {
	return s.engine.AnswerAs(name, call, yes)
}

// WithHandovers makes a session heed [Session.HandOver].
func WithHandovers() SessionOption { return func(s *Session) { s.config.HeedsHandovers = true } }

// HandOver tells a later door on this machine, such as a gateway, what only this session sees of a call
// that it allowed: which values the user named, and whether they answered its question by its code.
// That serves the same tool and arguments once, for five minutes or until [Withdraw].
func (s *Session) HandOver(call Call, d decision.Decision) { s.engine.HandOver(call, d) }

// Withdraw ends what was handed over about a call that has returned.
func Withdraw(call Call) { engine.TakeHandover(call) }
