package engine

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/questions"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

const invitationStart = `Reply "yes" to allow `

// Invite returns a sentence that shows a call and asks for a yes, or "" if no question about it is open.
// It ends in a random mark, so the model cannot write one that counts.
func (s *Session) Invite(call gate.Call, d decision.Decision) string {
	const markLength = 6
	s.lock()
	defer s.unlock()
	e := s.questions.Get(call, questions.Open)
	if e == nil || rule.ToolAuthorization.In(&d) { // whoever chats need not be the one who authorizes
		return ""
	}
	e.Invitation = fmt.Sprintf("%s%s%s (question %s).", invitationStart, printable.Quoted(d.ToolName, maxShownName), shownArguments(&d), rand.Text()[:markLength])
	leaks := s.guard.scanner.Scan(decision.StageOutput, Document{Text: e.Invitation}).Action == decision.Block
	if leaks || s.questions.Put(e) != nil {
		return ""
	}
	return e.Invitation
}

// shownArguments leaves none out unless it says so, and then adds the values in question.
func shownArguments(d *decision.Decision) string {
	shown := argumentsOf(d)
	if len(shown) > maxShownItems {
		shown = append(shown[:maxShownItems], fmt.Sprintf("%d more, NOT SHOWN here", len(shown)-maxShownItems))
	}
	for _, f := range d.Detections {
		value := printable.Quoted(f.Evidence.Excerpt, maxShownValue)
		isShown := slices.ContainsFunc(shown, func(argument string) bool { return strings.Contains(argument, strings.Trim(value, "`")) })
		if f.Evidence.Excerpt != "" && !isShown && len(shown) < 2*maxShownItems {
			shown = append(shown, "the value "+value)
		}
	}
	if len(shown) == 0 {
		return ""
	}
	return " with " + strings.Join(shown, ", ")
}

func (s *Session) noteInvitation(answer string) {
	if !strings.Contains(answer, invitationStart) {
		answer = ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.invited = answer
}

// takeReply lets a plain yes approve the calls that the latest answer showed. Any other reply
// ends their invitations, so the model gains nothing by repeating one.
func (s *Session) takeReply(words string) {
	s.mu.Lock()
	answer, isReply := s.invited, false
	if answer != "" {
		words, isReply = transcript.ReplyIn(words)
	}
	if isReply {
		s.invited = ""
	}
	s.mu.Unlock()
	if !isReply {
		return
	}
	var asked []*questions.Entry
	s.locked(func() { asked = append(s.questions.List(questions.Open), s.questions.List(questions.Noted)...) })
	for _, e := range asked {
		agrees := transcript.IsPlainYes(words, e.Call.Tool)
		switch {
		case e.Invitation == "" || !strings.Contains(answer, e.Invitation):
		case agrees && e.State == questions.Noted: // the conversation is being read again
			s.approve(e.Call, false)
		case agrees:
			s.takeCode(e.Code)
		case e.State == questions.Open:
			e.Invitation = ""
			s.locked(func() { _ = s.questions.Put(e) }) // it expires in any case
		}
	}
}
