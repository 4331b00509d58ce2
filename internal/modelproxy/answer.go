package modelproxy

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/jsonobject"
	"github.com/vouchgate/vouchgate/internal/printable"
)

// maxParts bounds the texts, and the blocks or calls, of one answer.
const maxParts = 10_000

var errTooManyParts = fmt.Errorf("it has over %d parts", maxParts)

// answer is the checking of one answer of the model's.
type answer struct {
	*Proxy
	parser
	ctx          context.Context
	conversation *conversation
	texts        map[string]*text
	// changed is set once anything has been withheld.
	changed bool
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
		if len(a.texts) == maxParts {
			a.fail(errTooManyParts)
		}
		t := new(text)
		t.writer, a.texts[key] = a.conversation.session.NewOutputWriter(a.ctx, &t.shown), t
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
	if more == "" {
		return ""
	}
	t := a.text(key)
	if t.blocked {
		return ""
	} else if t.closed {
		a.fail(errors.New("a text goes on after its end"))
		return ""
	}
	t.written.WriteString(more)
	_, _ = t.writer.Write([]byte(more)) // Close reports a block
	return t.fresh()
}

// end returns the rest of a text, or says why there is none.
func (a *answer) end(key string) string {
	t := a.texts[key]
	if t == nil || t.closed {
		return ""
	}
	if t.closed = true; t.writer.Close() != nil {
		rule := firstRule(new(t.writer.Decision()))
		t.blocked, a.changed = true, true
		a.Notify("the rest of an answer was withheld (rule " + rule + ")")
		fmt.Fprintf(&t.shown, "[Vouchgate withheld the rest of this text (rule %s).]", rule)
	}
	return t.fresh()
}

// settle takes a copy of a whole text, and returns what every copy must say, and how much
// of that is new. A copy that differs from the stream counts for nothing.
func (a *answer) settle(key, whole string) (shown, fresh string) {
	if t := a.texts[key]; t == nil {
		fresh = a.feed(key, whole)
	} else if rest, extends := strings.CutPrefix(whole, t.written.String()); extends && !t.closed {
		fresh = a.feed(key, rest)
	}
	if fresh += a.end(key); a.texts[key] == nil {
		return "", ""
	}
	return a.texts[key].shown.String(), fresh
}

// settleMember settles the string under a member's name, if there is one.
func (a *answer) settleMember(key string, o *jsonobject.Object, name string) (changed bool) {
	if o.Get(name) == nil {
		return false
	}
	whole := o.Text(name)
	shown, _ := a.settle(key, whole)
	if shown != whole {
		o.Set(name, encode(shown))
	}
	return shown != whole
}

// closeTexts records the texts of an answer that broke off. What they held back is dropped.
func (a *answer) closeTexts() {
	for _, t := range a.texts {
		_ = t.writer.Close() // nobody is left to tell
	}
}

// decide returns "" for a call that may go to the client, and otherwise what stands in its place.
func (a *answer) decide(call vouchgate.Call) (explanation string) {
	if a.failed != nil {
		return "" // nothing more is sent
	}
	d := a.conversation.session.Authorize(a.ctx, call)
	if d.Allowed() {
		a.conversation.allowed = append(a.conversation.allowed, call)
		return ""
	}
	const longestName = 64
	explanation = fmt.Sprintf("refused a call to %s", printable.Line(printable.Shorten(d.ToolName, longestName)))
	if len(d.Detections) > 0 {
		explanation += fmt.Sprintf(": %s (rule %s)", printable.Line(strings.TrimSuffix(d.Detections[0].Reason, ".")), d.Detections[0].Rule)
	}
	a.changed = true
	if a.Notify(explanation); d.Action == decision.Ask {
		explanation += ". If you want it, say what to do, and to whom or where, in your next message"
	}
	return "[Vouchgate " + explanation + ".]"
}

// decideUnknown is decide for a part of a kind that may be a call.
func (a *answer) decideUnknown(kind string) (explanation string) {
	reason := fmt.Sprintf("a part of the type %s is not understood, and may be a tool call", jsonobject.Quote(kind))
	if a.conversation.session.Refuse(a.ctx, decision.StageTool, "proxy.unknown-part", reason).Allowed() {
		return ""
	}
	a.changed = true
	a.Notify(reason)
	return "[Vouchgate withheld it: " + reason + ".]"
}

// providerRan notes what a tool returned that the provider ran within this answer.
func (a *answer) providerRan(raw value) {
	var r itemReader
	text := r.outside(passage{}, raw, nil)
	a.fail(r.err())
	a.conversation.spoiled = true
	a.conversation.session.AddContext(vouchgate.Document{Text: text + "\n" + unread, Source: "document"})
}
