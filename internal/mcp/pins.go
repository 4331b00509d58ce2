package mcp

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/pins"
)

// maxDifferenceLine is how much of one changed value a question shows.
const maxDifferenceLine = 1200

// SetPins makes the relay hold tools that differ from their pins. With observe it
// only reports them. Call it before the first message.
func (r *Relay) SetPins(server *pins.Server, observe bool) { r.pins, r.observePins = server, observe }

// pinned returns the result of tools/list as the user last accepted it: an added
// tool is left out, and a changed one has its earlier definition. So the model
// reads nothing that is new, and a call to the changed tool raises the question.
func (r *Relay) pinned(result jsontext.Value) (jsontext.Value, error) {
	members := fields(result)
	page, err := split(members.get("tools"), '[', lenient...)
	if r.pins == nil || err != nil {
		return result, nil //nolint:nilerr // filterTools judges a malformed page
	}
	entries := make([]pins.Entry, len(page))
	for i, entry := range page {
		entries[i] = pins.Entry{Name: fields(entry.value).text("name"), Definition: entry.value}
	}
	held, err := r.pins.Review(entries, members.get("nextCursor").Kind() != '"')
	if err != nil {
		return nil, fmt.Errorf("its tools cannot be compared with their pins: %w", err)
	}
	changes := map[string]pins.Change{}
	for _, change := range held {
		changes[change.Tool] = change
	}
	if len(held) > 0 {
		r.observer.Dropped(fmt.Sprintf("%d of the server's tools are new or changed, such as %s; review them with \"vouchgate pins show %s\"",
			len(changes), inert(held[0].Tool, maxQuestionName), r.pins.ID))
	}
	if len(held) == 0 || r.observePins {
		return result, nil
	}
	shown := make([]string, 0, len(entries))
	for _, entry := range entries {
		if change, isHeld := changes[entry.Name]; !isHeld {
			shown = append(shown, string(entry.Definition))
		} else if change.Old != nil {
			shown = append(shown, string(change.Old))
		}
	}
	return members.with(result, "tools", []byte("["+strings.Join(shown, ",")+"]")), nil
}

// checkPins reports whether a pending call is kept from the gate, and if so what
// becomes of it.
func (r *Relay) checkPins(ctx context.Context, m message, raw []byte, call vouchgate.Call) (Verdict, bool) {
	if r.pins == nil {
		return Verdict{}, false
	}
	change, err := r.pins.Holds(call.Tool)
	if err != nil {
		r.pending.take(m.id)
		return r.refuseRequest(ctx, "pin.unreadable", m.id, err), true
	} else if change == nil {
		return Verdict{}, false
	}
	what, command := "changed", "vouchgate pins accept "+r.pins.ID
	if change.Old == nil {
		what = "added"
	}
	d := r.session.Hold(ctx, call, decision.Finding{
		Detector: "pins", Rule: "pin." + what, Score: 0.7,
		Reason: "this tool was " + what + " after the server's tools were pinned",
		Advice: "See the difference and accept it with \"" + command + "\".",
	})
	if r.observer.Decided(d); d.Allowed() {
		return Verdict{}, false
	}
	difference := change.Difference()
	for i, line := range difference {
		difference[i] = inert(line, maxDifferenceLine)
	}
	return r.hold(ctx, m, raw, question{
		text: "Vouchgate: the server has " + what + " the tool " + inert(call.Tool, maxQuestionName) + ". Accept its new definition, which the model will read?" +
			questionList("Difference", difference) + "\n\nText in backticks is the server's. To see all of it: " + command,
		subject: append([]byte("pin "), change.New...),
		approved: func() bool {
			r.session.Release(call)
			return r.pins.Accept(*change) == nil
		},
		ended:   func(answer decision.Answer) { r.session.Decline(call, answer) },
		refusal: toolError(m.id, d),
	}), true
}
