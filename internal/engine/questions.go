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
func (s *Session) openQuestion(call gate.Call, d *decision.Decision) {
	if s.questions.Get(call, questions.Open) != nil {
		return
	}
	e := &questions.Entry{State: questions.Open, Policy: s.guard.policySHA256, Question: questions.Question{
		Code: questions.NewCode(), SessionID: s.config.ID, DecisionID: d.ID, Call: call, Asked: time.Now(),
	}}
	if _, shared := s.questions.(questions.Folder); shared {
		e.Text = Describe(*d)
	}
	if known := s.tools[toolName{call.Server, call.Tool}]; known != nil {
		e.Draft = known.draft
	}
	s.unstoredQuestion = s.questions.Put(e)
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
	approved := s.approve(call, before.DecisionID, before.State == journal.Held)
	if approved && before.State != journal.Held {
		s.moveCall(call, journal.Approved)
	}
	return approved
}

// approve trusts none of the values of a call that was only held, or whose tool is poisoned.
func (s *Session) approve(call gate.Call, decisionID string, held bool) (approved bool) {
	recorded := s.recordOutcome(call, decision.Outcome{DecisionID: decisionID, Answer: decision.AnswerApproved})
	approved = (recorded || !s.guard.auditRequired()) && !s.isPoisoned(call)
	if approved && !held {
		s.Deciding(func(g *gate.Session) { approved = g.Approve(call) })
	}
	return approved
}

// Decline records any other end of a question. One that went unanswered stays open.
func (s *Session) Decline(call gate.Call, answer decision.Answer) {
	if answer != decision.AnswerUnanswered {
		s.locked(func() { s.questions.Remove(call, questions.Open) })
	}
	if answer != decision.AnswerCancelled && answer != decision.AnswerUnanswered {
		answer = decision.AnswerDeclined
	}
	before := s.moveCall(call, journal.Refused)
	s.recordOutcome(call, decision.Outcome{DecisionID: before.DecisionID, Answer: answer})
}

// approveCode notes a yes in the store, and returns the question that it answers, or nil.
func approveCode(store questions.Store, code string) (*questions.Entry, error) {
	for _, e := range store.List(questions.Open) {
		if strings.EqualFold(e.Code, code) && store.Remove(e.Call, questions.Open) {
			e.State = questions.Approved
			return e, store.Put(e)
		}
	}
	return nil, nil
}

// Questions returns the open questions of all sessions that share theirs, the oldest first.
func Questions() (open []questions.Question) {
	for _, folder := range questions.Folders() {
		for _, e := range folder.List(questions.Open) {
			open = append(open, e.Question)
		}
	}
	slices.SortFunc(open, func(a, b questions.Question) int { return a.Asked.Compare(b.Asked) })
	return open
}

// ApproveQuestion answers one of those.
func ApproveQuestion(code string) error {
	for _, folder := range questions.Folders() {
		if e, err := approveCode(folder, code); e != nil {
			return err
		}
	}
	return errors.New(unknownCode(code))
}

func unknownCode(code string) string {
	return printable.Line(printable.Shorten(code, maxShownName)) + " is used, expired or mistyped. Let the agent try again for a new code."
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
	s.locked(func() { e, err = approveCode(s.questions, code) })
	switch {
	case e == nil:
		return unknownCode(code)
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
	approved = approved && s.approve(e.Call, e.DecisionID, false)
	if approved {
		e.State = questions.Noted
		s.locked(func() { _ = s.questions.Put(e) }) // without it, a later door asks again
	}
	return approved
}
