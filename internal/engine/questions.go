package engine

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/state/questions"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// maxCodes is how many codes one message can answer.
const maxCodes = 6

var approvalPhrase = wordlist.Pattern(`(?im)^[ \t"'` + "`" + `]*(?:(?:yes|ok|okay|please)[ ,.]+)*approve[ \t]+(vg-\w+)`)

// openQuestion keeps the code of a question that is open already. The caller holds the lock.
func (s *Session) openQuestion(call gate.Call, d *decision.Decision, state questions.State, lifts *offer) {
	if s.questions.Get(call, state) != nil {
		return
	}
	e := &questions.Entry{State: state, Policy: s.guard.policySHA256, Project: lifts.project, Question: questions.Question{
		Code: questions.NewCode(), Caller: d.Caller, SessionID: s.config.ID, DecisionID: d.ID, Call: call, Asked: time.Now(),
	}}
	_, shared := s.questions.(questions.Folder)
	if shared {
		e.Text, e.Ledger = Describe(*d), s.guard.ledgerFile()
	}
	if len(lifts.Allowances) > 0 {
		e.Allowance = &lifts.Allowances[0]
	}
	if known := s.tools[toolName{call.Server, call.Tool}]; known != nil {
		e.Draft = known.draft
	}
	s.sharedQuestion = s.sharedQuestion || shared
	if s.unstoredQuestion = s.questions.Put(e); s.unstoredQuestion != nil {
		d.Remedies = slices.DeleteFunc(d.Remedies, func(r decision.Remedy) bool { return r.Question != "" })
	}
}

// Code returns the code of the open question about a call.
func (s *Session) Code(call gate.Call) (string, error) {
	s.lock()
	defer s.unlock()
	if e := s.questions.Get(call, questions.Open); e != nil {
		return e.Code, nil
	}
	return "", cmp.Or(s.unstoredQuestion, errors.New("no question about this call is open"))
}

// Approve notes a person's yes, and reports whether the call may go ahead.
func (s *Session) Approve(call gate.Call) bool {
	s.locked(func() { s.questions.Remove(call, questions.Open) })
	before := s.moveCall(call, journal.Refused)
	approved := s.recordApproval(call, before.DecisionID) && s.approve(call, before.State == journal.Held)
	if approved && before.State != journal.Held {
		s.moveCall(call, journal.Approved)
	}
	return approved
}

// recordApproval reports false if the yes must not count for want of a record.
func (s *Session) recordApproval(call gate.Call, decisionID string) bool {
	return s.recordOutcome(call, decision.Outcome{DecisionID: decisionID, Answer: decision.AnswerApproved}) || !s.guard.auditRequired()
}

// approve trusts none of the values of a call that was only held, or whose tool is poisoned.
func (s *Session) approve(call gate.Call, held bool) (approved bool) {
	approved = !s.isPoisoned(call)
	if approved && !held {
		s.Deciding(func(g *gate.Session) { approved = g.Approve(call) })
	}
	return approved
}

// Decline records any other end of a question. One that went unanswered stays open.
func (s *Session) Decline(call gate.Call, answer decision.Answer) {
	state := journal.Unanswered
	if answer != decision.AnswerUnanswered {
		state = journal.Refused
		s.locked(func() { s.questions.Remove(call, questions.Open) })
	}
	if answer != decision.AnswerCancelled && answer != decision.AnswerUnanswered {
		answer = decision.AnswerDeclined
	}
	before := s.moveCall(call, state)
	s.recordOutcome(call, decision.Outcome{DecisionID: before.DecisionID, Answer: answer})
}

// takeCodes approves the calls whose codes the user typed. It returns the rest of their
// words, and what to tell them.
func (s *Session) takeCodes(words string) (rest, notice string) {
	if !strings.Contains(strings.ToUpper(words), questions.CodePrefix) {
		return words, ""
	}
	var notices []string
	for _, match := range approvalPhrase().FindAllStringSubmatch(words, maxCodes) {
		notices = append(notices, "Vouchgate: "+s.takeCode(strings.ToUpper(match[1])))
	}
	return approvalPhrase().ReplaceAllString(words, ""), strings.Join(notices, "\n")
}

func (s *Session) takeCode(code string) (notice string) {
	var e *questions.Entry
	var err error
	var taken bool
	s.locked(func() {
		e = questions.WithCode(s.questions, code)
		if taken = e != nil && s.questions.Remove(e.Call, questions.Open); taken {
			e.State = questions.Approved
			err = s.questions.Put(e)
		}
	})
	switch {
	case !taken:
		return (&questions.UnknownError{Code: code}).Error()
	case err != nil:
		return "the approval could not be stored: " + printable.Line(err.Error())
	case e.Policy == s.guard.policySHA256 && !s.takeAnswer(e):
		return "the policy does not let that call go ahead."
	}
	return "approved the call to " + printable.Line(printable.Shorten(e.Call.Tool, maxShownName)) + "."
}

// takeAnswers acts on each yes that the session does not know yet, and reports whether any
// counted. One that was given under another policy waits for its own call.
func (s *Session) takeAnswers(current *gate.Call) (taken bool) {
	var answered []*questions.Entry
	s.locked(func() { answered = s.questions.List(questions.Approved) })
	for _, e := range answered {
		if e.Policy == s.guard.policySHA256 || e.IsAbout(current) {
			taken = s.takeAnswer(e) || taken
		}
	}
	return taken
}

func (s *Session) takeAnswer(e *questions.Entry) (approved bool) {
	s.locked(func() { approved = s.questions.Remove(e.Call, questions.Approved) })
	if approved && e.Draft != nil {
		s.DeclarePolicy(gate.Tool{Name: e.Call.Tool, Server: e.Call.Server}, *e.Draft)
	}
	approved = approved && (e.Recorded || s.recordApproval(e.Call, e.DecisionID)) && s.approve(e.Call, false)
	if approved {
		e.State = questions.Noted
		s.locked(func() { _ = s.questions.Put(e) }) // without it, a later door asks again
	}
	return approved
}
