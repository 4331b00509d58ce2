package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door"
	"github.com/vouchgate/vouchgate/internal/door/hook/pass"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// These keep a question short enough to be read. It says what it leaves out.
const (
	maxQuestionItems = 6   // of each list
	maxQuestionName  = 64  // bytes
	maxQuestionValue = 240 // bytes
)

// callSubject stands for the call itself, to whose values every approval is bound.
var callSubject = []byte("call")

// HeedHooks makes the relay take a hook's word for what the user wrote or agreed to.
// Call it before the first message.
func (r *Relay) HeedHooks() { r.heedsHooks = true }

// authorize puts a pending call to the session, and to the user if the session asks.
func (r *Relay) authorize(ctx context.Context, m message, raw []byte, call vouchgate.Call) Verdict {
	call.Authorized = m.granted(callSubject)
	fromHook := sync.OnceValue(func() pass.Pass { // looked for only if the call would be stopped
		if !r.heedsHooks {
			return pass.Pass{}
		}
		return pass.Take(call.Tool, call.Args)
	})
	d := door.Of(r.session).AuthorizeNamed(ctx, call, func(values []decision.Provenance) bool { return fromHook().Names(values) })
	r.observer.Decided(d)
	switch {
	case d.Allowed(), d.Action == decision.Ask && fromHook().Approved && r.session.Approve(call):
		r.routes.noteSent(call.Args)
		return Verdict{Forward: raw}
	case d.Action == decision.Ask && m.method != methodComplete: // which comes with every key press
		return r.hold(ctx, m, raw, question{
			text:     questionText(d),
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

// questionText gives the evidence of a decision, in which secrets are masked already.
func questionText(d decision.Decision) string {
	var reasons, origins, arguments []string
	for _, f := range d.Detections {
		if f.Score > 0 {
			reason := strings.ReplaceAll(printable.Line(printable.Shorten(f.Reason, maxQuestionValue)), "`", "'")
			reasons = append(reasons, fmt.Sprintf("%s (rule %s)", reason, printable.Line(f.Rule)))
		}
	}
	for _, p := range refusedFirst(d) {
		origin := fmt.Sprintf("%s = %s: %s", inert(p.Argument, maxQuestionName), inert(p.Value, maxQuestionValue), originWords[p.Origin])
		if p.Source != "" && p.Origin != decision.OriginUnseen {
			origin += ", from " + inert(p.Source, maxQuestionName)
		}
		origins = append(origins, origin)
	}
	for _, argument := range fields(d.Arguments) {
		value := string(argument.value)
		if argument.value.Kind() == '"' {
			value = unquote(argument.value)
		}
		arguments = append(arguments, inert(argument.name, maxQuestionName)+" = "+inert(value, maxQuestionValue))
	}
	if d.Arguments == nil {
		arguments = []string{"too long to show"}
	}
	return "Vouchgate: allow this call to " + inert(d.ToolName, maxQuestionName) + "?" +
		questionList("Why you are asked", reasons) + questionList("Where its values came from", origins) + questionList("Arguments", arguments) +
		"\n\nText in backticks is the agent's or a server's, not Vouchgate's. A yes also trusts these destinations for the rest of the session."
}

var originWords = map[decision.Origin]string{
	decision.OriginUser:    "named or approved by you",
	decision.OriginAllowed: "on the allow list",
	decision.OriginRecord:  "in a record",
	decision.OriginListed:  "in a listing",
	decision.OriginClaimed: "claimed by an outsider",
	decision.OriginMember:  "in a colleague's text",
	decision.OriginProse:   "in untrusted text",
	decision.OriginUnseen:  "in nothing that the agent read",
}

// refusedFirst orders the values so that harmless ones cannot crowd out those in question.
func refusedFirst(d decision.Decision) []decision.Provenance {
	var refused, others []decision.Provenance
	for _, p := range d.Provenance {
		if slices.ContainsFunc(d.Detections, func(f decision.Detection) bool { return f.Evidence.Excerpt == p.Value }) {
			refused = append(refused, p)
		} else {
			others = append(others, p)
		}
	}
	return append(refused, others...)
}

func questionList(title string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	if more := len(items) - maxQuestionItems; more > 0 {
		items = append(items[:maxQuestionItems], fmt.Sprintf("and %d more, NOT SHOWN here", more))
	}
	return "\n\n" + title + ":\n- " + strings.Join(items, "\n- ")
}

// inert quotes outside text as one short line. It cannot leave its quotes, and
// a host that renders Markdown makes no link or image of it.
func inert(text string, limit int) string {
	if text == "" {
		return "(empty)"
	}
	if len(text) > limit { // the end of an address or a path says as much as its start
		text = printable.Shorten(text, limit*2/3) + strings.ToValidUTF8(text[len(text)-limit/3:], "")
	}
	return "`" + strings.ReplaceAll(printable.Line(text), "`", `\u0060`) + "`"
}
