package mcp

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/state/pins"
)

// maxDifferenceLine is how much of one changed value a question shows.
const maxDifferenceLine = 1200

// pinning is what a relay knows of its server's pins.
type pinning struct {
	server  *pins.Server // nil if nothing is pinned
	observe bool

	// mu is held while a definition is on its way to the session, so that no call
	// is decided by the one before.
	mu sync.Mutex
	// unshown has the server's definition of each tool that the session knows by
	// an earlier one, or not at all.
	unshown map[string]jsontext.Value
}

// SetPins makes the relay hold tools that differ from their pins. With observe it
// only reports them. Call it before the first message.
func (r *Relay) SetPins(server *pins.Server, observe bool) {
	r.pins = pinning{server: server, observe: observe, unshown: make(map[string]jsontext.Value)}
}

// pinned returns the result of tools/list as the user last accepted it: an added
// tool is left out, and a changed one has its earlier definition. So the model
// reads nothing that is new, and a call to the changed tool raises the question.
// The caller holds r.pins.mu.
func (r *Relay) pinned(ctx context.Context, result jsontext.Value) (jsontext.Value, error) {
	members := fields(result)
	page, err := split(members.get("tools"), '[', lenient...)
	if r.pins.server == nil || err != nil {
		return result, nil //nolint:nilerr // filterTools judges a malformed page
	}
	entries := make([]pins.Entry, len(page))
	for i, entry := range page {
		entries[i] = pins.Entry{Name: fields(entry.value).text("name"), Definition: entry.value}
		delete(r.pins.unshown, entries[i].Name)
	}
	held, err := r.pins.server.Review(entries, members.get("nextCursor").Kind() != '"')
	if err != nil {
		return nil, fmt.Errorf("its tools cannot be compared with their pins: %w", err)
	}
	changes := map[string]pins.Change{}
	for _, change := range held {
		changes[change.Tool] = change
	}
	if len(held) > 0 {
		r.observer.Dropped(fmt.Sprintf("%d of the server's tools are new or changed, such as %s; review them with \"vouchgate pins show %s\"",
			len(changes), inert(held[0].Tool, maxQuestionName), r.pins.server.ID))
	}
	if len(held) == 0 || r.pins.observe {
		return result, nil
	}
	shown := make([]string, 0, len(entries))
	for _, entry := range entries {
		change, isHeld := changes[entry.Name]
		if !isHeld {
			shown = append(shown, string(entry.Definition))
			continue
		}
		r.pins.unshown[entry.Name] = change.New
		if change.Old != nil && !r.poisoned(ctx, toolOf(change.New)) {
			shown = append(shown, string(change.Old))
		}
	}
	return members.with(result, "tools", []byte("["+strings.Join(shown, ",")+"]")), nil
}

// checkPins reports whether a pending call is kept from the gate, and if so what
// becomes of it.
func (r *Relay) checkPins(ctx context.Context, m message, raw []byte, call vouchgate.Call) (Verdict, bool) {
	if r.pins.server == nil {
		return Verdict{}, false
	}
	r.pins.mu.Lock()
	defer r.pins.mu.Unlock()
	change, err := r.pins.server.Holds(call.Tool)
	switch {
	case err != nil:
		r.pending.take(m.id)
		return r.refuseRequest(ctx, "pin.unreadable", m.id, err), true
	case change == nil || m.granted(pinSubject(change)):
		return r.adopt(ctx, m, call.Tool)
	case !r.pins.observe && r.poisoned(ctx, toolOf(change.New)): // no yes could let it run
		r.pending.take(m.id)
		return r.refuseCall(ctx, m, "tool.poisoned", "the tool's new definition looks like a prompt injection"), true
	}
	d := r.session.Hold(ctx, call, decision.Detection{
		Detector: "pins", Rule: "pin." + change.Kind(), Score: 0.7,
		Reason: "this tool was " + change.Kind() + " after the server's tools were pinned",
		Advice: "See the difference and accept it with \"" + r.pins.acceptCommand() + "\".",
	})
	if r.observer.Decided(d); d.Allowed() {
		return Verdict{}, false
	}
	r.pins.unshown[call.Tool] = change.New
	return r.hold(ctx, m, raw, question{
		text:     r.pins.questionText(change),
		subject:  pinSubject(change),
		approved: func() bool { return r.session.Approve(call) && r.pins.server.Accept(*change) == nil },
		afterYes: ownMessage(dict{"method": "notifications/tools/list_changed"}),
		ended:    func(answer decision.Answer) { r.session.Decline(call, answer) },
		refusal:  toolError(m.id, d),
	}), true
}

// adopt gives the session a definition that was accepted since the last listing,
// and refuses a call that misspells its arguments.
func (r *Relay) adopt(ctx context.Context, m message, name string) (v Verdict, refused bool) {
	definition := r.pins.unshown[name]
	if definition != nil {
		delete(r.pins.unshown, name)
		if tool := toolOf(definition); !r.poisoned(ctx, tool) {
			r.declare([]listedTool{tool})
		}
		if _, err := r.parseCall(m); err != nil {
			r.pending.take(m.id)
			return r.refuseRequest(ctx, ruleUnreadable, m.id, err), true
		}
	}
	return Verdict{}, false
}

func pinSubject(change *pins.Change) []byte { return append([]byte("pin "), change.New...) }

func (p *pinning) acceptCommand() string { return "vouchgate pins accept " + p.server.ID }

func (p *pinning) questionText(change *pins.Change) string {
	difference := change.Difference()
	for i, line := range difference {
		difference[i] = inert(line, maxDifferenceLine)
	}
	return "Vouchgate: the server has " + change.Kind() + " the tool " + inert(change.Tool, maxQuestionName) +
		". Accept its new definition, which the model will read?" + questionList("Difference", difference) +
		"\n\nText in backticks is the server's. To see all of it: " + p.acceptCommand()
}
