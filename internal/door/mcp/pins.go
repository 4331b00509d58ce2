package mcp

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/state/pins"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// heldTools returns, by name, the tools of a page that the model must not see as they are listed.
func (r *Relay) heldTools(ctx context.Context, definitions []jsontext.Value, lastPage bool) (map[string]pins.Change, error) {
	if r.Pins == nil {
		return nil, nil
	}
	r.listed.Store(true)
	entries := make([]pins.Entry, len(definitions))
	for i, definition := range definitions {
		entries[i] = pins.Entry{Name: toolOf(definition).name, Definition: definition}
	}
	changes, err := r.Pins.Review(entries, lastPage)
	if err == nil {
		changes, err = r.acceptEnabled(ctx, changes)
	}
	if err != nil {
		return nil, fmt.Errorf("its tools cannot be compared with their pins: %w", err)
	}
	held := map[string]pins.Change{}
	for _, change := range changes {
		held[change.Tool] = change
	}
	if len(held) > 0 {
		r.observer.Dropped(fmt.Sprintf("%d of the server's tools are new or changed, such as %s; review them with \"vouchgate pins show %s\"",
			len(held), changes[0].QuotedTool(), r.Pins.ID))
	}
	if r.guard.Observing() {
		return nil, nil
	}
	return held, nil
}

// acceptEnabled pins the tools that a server has enabled on demand, and returns the other changes. Those
// tools appear for the first time after a call, and the scanner has no doubt about them.
func (r *Relay) acceptEnabled(ctx context.Context, changes []pins.Change) (held []pins.Change, err error) {
	var enabled []pins.Change
	for _, change := range changes {
		if change.FirstSeen && r.called.Load() && r.screenTool(ctx, toolOf(change.New)).Action == decision.Allow {
			enabled = append(enabled, change)
		} else {
			held = append(held, change)
		}
	}
	if len(enabled) > 0 {
		err = r.Pins.Accept(enabled...)
	}
	return held, err
}

// checkPins reports whether a call is kept from the gate, and if so what becomes of it.
func (r *Relay) checkPins(ctx context.Context, m message, call vouchgate.Call) (v Verdict, stopped bool) {
	r.declaring.Lock()
	defer r.declaring.Unlock()
	change, accepted, err := r.Pins.Holds(call.Tool)
	switch {
	case err != nil:
		return r.refuseRequest(ctx, rule.PinUnreadable, m.id, err), true
	case accepted != nil:
		if tool := toolOf(accepted); !r.poisoned(ctx, tool) {
			r.declare(ctx, []listedTool{tool})
		}
		if _, err := r.parseCall(m); err != nil { // by the new definition's spelling
			return r.refuseRequest(ctx, rule.MCPUnreadable, m.id, err), true
		}
		return Verdict{}, false
	case change == nil:
		return Verdict{}, false
	case !r.guard.Observing() && r.poisoned(ctx, toolOf(change.New)):
		return Verdict{}, false // the session refuses it, and no yes could let it run
	}
	objection, text := r.Pins.Objection(change)
	d := r.session.Hold(ctx, call, objection)
	r.observer.Decided(d)
	if d.Allowed() {
		return Verdict{}, false
	}
	return r.ask(m, &question{call: call, decision: d, text: text, change: change}), true
}
