package proxy

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// maxParts bounds the texts, and the blocks or calls, of one answer.
const maxParts = 10_000

// answer is the checking of one answer of the model's.
type answer struct {
	*Proxy
	jsonx.Nest
	sweeper
	source              *source
	keeper              keeper
	ctx, skippingAllows context.Context
	request             *request
	conversation        *conversation
	texts               map[string]*text
	// textsBegun and providerResults count towards maxParts.
	textsBegun, providerResults int
	// received and sent count bytes.
	received, sent int
	budget         ledgerBudget
	// hasNewText is set while words that were found safe are yet to be sent.
	hasNewText bool
	// changed is set once anything has been withheld.
	changed bool
	// callsPassed and partsRefused tell whether the turn still ends in a call.
	callsPassed, partsRefused bool
	refused                   []refusedCall
}

func (p *Proxy) newAnswer(ctx context.Context, q *request) *answer {
	ctx = context.WithoutCancel(ctx) // what was shown is recorded even if the client has left
	return &answer{
		Proxy: p, ctx: ctx, skippingAllows: vouchgate.WithScope(ctx, vouchgate.Scope{SkipAllows: true}), request: q, conversation: q.conversation,
		texts: map[string]*text{}, budget: answerSlack,
		sweeper: sweeper{wholes: map[string]bool{}, fragments: map[string]bool{}, notices: map[string]string{}},
	}
}

func (a *answer) limitParts(count int) {
	if count > maxParts {
		a.Fail(fmt.Errorf("it has over %d parts", maxParts))
	}
}

func (a *answer) countReceived(size int) {
	a.received += size
	a.budget.earn(size)
}

// countSent keeps a short event from making the proxy repeat a long text without end.
func (a *answer) countSent(size int) {
	const mostGrowth, growthSlack = 8, 4 << 20
	a.sent += size
	if a.sent > mostGrowth*a.received+growthSlack {
		a.Fail(errors.New("it repeats itself too often"))
	}
}

func (a *answer) countRecord(d *decision.Decision) {
	if !a.budget.affords(d) {
		a.Fail(errTooManyFindings)
	}
}

func (a *answer) countFinding(d *decision.Decision) {
	if d.Action != decision.Allow {
		a.countRecord(d)
	}
}

// withheld tells the operator of a leak, and returns the notice for the client.
func (a *answer) withheld(toOperator, toClient string, d *decision.Decision) string {
	a.Notify(fmt.Sprintf("%s was withheld (rule %s)", toOperator, firstRule(d)))
	return fmt.Sprintf("[Vouchgate withheld %s (rule %s).]", toClient, firstRule(d))
}

// text is one run of the model's words on its way through the scanner.
type text struct {
	writer          *vouchgate.OutputWriter
	written, shown  strings.Builder
	passed          int // how much of shown has been returned
	closed, blocked bool
}

func (a *answer) text(key string) *text {
	if a.texts[key] == nil {
		a.textsBegun++
		a.limitParts(a.textsBegun)
		ctx := a.ctx
		if a.textsBegun > fewestRoutineRecords {
			ctx = a.skippingAllows
		}
		t := new(text)
		t.writer, a.texts[key] = a.conversation.session.NewOutputWriter(ctx, &t.shown), t
	}
	return a.texts[key]
}

func (t *text) fresh() string {
	more := t.shown.String()[t.passed:]
	t.passed = t.shown.Len()
	return more
}

// feed takes more of a text, and returns what has become safe to show.
func (a *answer) feed(key, more string) string {
	if more == "" || a.Failed() {
		return ""
	}
	t := a.text(key)
	if t.blocked {
		return ""
	} else if t.closed {
		a.Fail(errors.New("a text goes on after its end"))
		return ""
	}
	t.written.WriteString(more)
	_, _ = t.writer.Write([]byte(more)) // Close reports a block
	return a.show(t)
}

func (a *answer) show(t *text) string {
	fresh := t.fresh()
	a.hasNewText = a.hasNewText || fresh != ""
	return a.clearFragment(fresh)
}

// end returns the rest of a text, or says why there is none.
func (a *answer) end(key string) string {
	t := a.texts[key]
	if t == nil || t.closed || a.budget < 0 {
		return ""
	}
	t.closed, t.blocked = true, t.writer.Close() != nil
	d := t.writer.Decision()
	a.countFinding(&d)
	if t.blocked {
		a.changed = true
		t.shown.WriteString(a.withheld("the rest of an answer", "the rest of this text", &d))
	}
	a.wholes[t.shown.String()] = true
	a.rememberAnswer(t.shown.String())
	return a.show(t)
}

// settle takes a copy of a whole text, and returns what every copy must say, and how much
// of that is new. A copy that differs from the stream counts for nothing.
func (a *answer) settle(key, whole string) (shown, fresh string) {
	if t := a.texts[key]; t == nil {
		fresh = a.feed(key, whole)
	} else if rest, extends := strings.CutPrefix(whole, t.written.String()); extends && !t.closed {
		fresh = a.feed(key, rest)
	}
	fresh += a.end(key)
	if a.texts[key] == nil {
		return "", ""
	}
	return a.texts[key].shown.String(), a.clearFragment(fresh)
}

// settleMember settles the string under a member's name, if there is one.
func (a *answer) settleMember(key string, o *jsonx.Object, name string) (changed bool) {
	if o.Get(name) == nil {
		return false
	}
	whole := o.Text(name)
	shown, _ := a.settle(key, whole)
	if shown != whole {
		o.Set(name, jsonx.Compose(shown))
	}
	return shown != whole
}

// closeTexts records the texts of an answer that broke off. What they held back is dropped.
func (a *answer) closeTexts() {
	for key := range a.texts {
		a.end(key)
	}
}

// decide returns "" for a call that may go to the client, and otherwise what stands in its place.
func (a *answer) decide(call vouchgate.Call) (explanation string) {
	if a.Failed() {
		return "" // nothing more is sent
	}
	d := a.conversation.session.Authorize(a.ctx, call)
	if a.passes(&d) {
		a.clearCall(call)
		a.rememberCall(call)
		a.conversation.allowed = append(a.conversation.allowed, call)
		return ""
	}
	const longestName = 64
	explanation = d.Refusal()
	notice := fmt.Sprintf("a call to %s: %s", printable.Line(printable.Shorten(d.ToolName, longestName)), explanation)
	if len(d.Remedies) > 0 && d.Remedies[0].Scope == decision.ScopeOnce { // the others quote the call
		notice += " To allow it: " + d.Remedies[0].Command
	}
	a.Notify(notice)
	var invitation string
	if d.Action == decision.Ask {
		a.conversation.session.Decline(call, decision.AnswerUnanswered)
		invitation = a.conversation.session.Invite(call, d)
	}
	if invitation != "" {
		explanation += " " + invitation
	}
	a.refused = append(a.refused, refusedCall{call, explanation})
	if invitation == "" && len(d.Remedies) > 0 {
		explanation += ` Whoever runs the proxy can allow it: see "vouchgate why".`
	}
	return a.clearWhole(explanation)
}

// decideUnknown is decide for a part of a kind that may be a call.
func (a *answer) decideUnknown(kind string) (explanation string) {
	return a.decideUnreadable(fmt.Sprintf("a part of the type %s is not understood, and may be a tool call", jsonx.Quote(kind)))
}

func (a *answer) decideUnreadable(reason string) (explanation string) {
	if a.Failed() {
		return "" // nothing more is sent
	}
	d := a.conversation.session.Refuse(a.ctx, decision.StageTool, string(rule.ProxyUnknownPart), reason)
	if a.passes(&d) {
		return ""
	}
	a.Notify(reason)
	return a.clearWhole("[Vouchgate withheld it: " + reason + ".]")
}

// passes counts the decision on a call, and reports whether it is allowed.
func (a *answer) passes(d *decision.Decision) bool {
	a.countRecord(d)
	if d.Allowed() {
		a.callsPassed = true
	} else {
		a.changed, a.partsRefused = true, true
	}
	return d.Allowed()
}

// providerRan notes what a tool returned that the provider ran within this answer.
func (a *answer) providerRan(raw value) {
	a.providerResults++
	a.limitParts(a.providerResults)
	if a.Failed() {
		return
	}
	text, err := transcript.TextIn(raw)
	a.Fail(err)
	a.conversation.readOutside(text)
}
