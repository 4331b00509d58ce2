package hook

import (
	"bytes"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/hook/pass"
)

// ownID starts the id of a call to which the host gave none.
const ownID = "hook-"

const newConversation = "the user can recover by starting a new conversation"

func (h *handler) decide(ctx context.Context) (verdict, error) {
	if id, repeated := h.alreadyAllowed(); repeated {
		return verdict{}, h.journal.add(noteRepeated, h.subject, note{ID: id, Event: h.name})
	}
	if h.call.ID == "" {
		h.call.ID = ownID + rand.Text()
	}
	if err := h.noteDelegation(); err != nil {
		return verdict{}, err
	}
	d := h.session.Authorize(ctx, h.call)
	if d.Allowed() {
		if h.mcp {
			_ = pass.LeaveNamed(h.call.Tool, h.call.Args, d.Provenance) // without one, a gateway decides alone
		}
		for n := range h.journal.about(h.subject) {
			if n.kind == noteRedeemed {
				h.spareSecondQuestion()
			}
			break
		}
		return verdict{}, h.noteCall(noteAllowed)
	}
	return h.refuse(d)
}

func (h *handler) refuse(d decision.Decision) (verdict, error) {
	d.Detections = slices.Clone(d.Detections)
	for i, f := range d.Detections {
		if cause, _, lost := strings.Cut(f.Reason, "the user can start a new conversation"); lost {
			d.Detections[i].Reason = cause + newConversation // which has a session of its own, so nothing needs a reset
		}
	}
	v := verdict{refusal: d.Refusal()}
	tool, why := shown(h.call.Tool), explain(d)
	switch {
	case d.Action != decision.Ask:
		v.forUser = "Vouchgate blocked a call to " + tool + ".\n" + why
		if len(d.Detections) > 0 && d.Detections[0].Advice != "" && !strings.Contains(why, newConversation) {
			v.forUser += "\n" + shown(d.Detections[0].Advice)
		}
		return v, nil
	case h.hostAsks:
		v.ask, v.forUser = true, "Vouchgate: allow this call to "+tool+"?\n"+why
		h.spareSecondQuestion()
		return v, h.noteCall(noteHostAsked)
	}
	code, err := h.offer()
	v.refusal += " The user has been shown how to give it. Stop and wait; if they approve, make the same call again."
	v.forUser = "Vouchgate held a call to " + tool + ".\n" + why + "\nTo allow it, start your next message with: approve " + code
	return v, err
}

func (h *handler) spareSecondQuestion() {
	if h.mcp {
		_ = pass.Leave(h.call.Tool, h.call.Args) // without one, a gateway asks as well
	}
}

func (h *handler) noteCall(kind noteKind) error {
	n := note{ID: h.call.ID, Event: h.name, Policy: h.Settings, Dir: h.call.Dir}
	if h.partial {
		n.Args = h.call.Args
	}
	return h.journal.add(kind, h.subject, n)
}

// alreadyAllowed reports whether this event repeats one that was allowed under the
// same settings, with nothing read since. A budget then counts the call once.
func (h *handler) alreadyAllowed() (id string, repeated bool) {
	claimed := map[string]bool{}
	for n := range h.journal.about(h.subject) {
		switch {
		case n.at < h.journal.lastNews:
			return "", false
		case n.kind == noteRepeated && n.Event == h.name:
			claimed[n.ID] = true
		case n.kind != noteAllowed || n.Policy != h.Settings || n.Dir != h.call.Dir:
		case n.ID == h.call.ID, h.host == Cursor && h.call.ID == "" && n.Event != h.name && !claimed[n.ID]:
			return n.ID, true
		}
	}
	return "", false
}

// record gives a result to the session. It returns the call's id, or "" if another
// hook has recorded the same result.
func (h *handler) record() (callID string, err error) {
	opening, repeated := h.opening()
	if !repeated {
		call := h.call
		switch {
		case opening.kind != 0:
			call.ID, call.Dir = opening.ID, opening.Dir
		case call.ID == "":
			call.ID = ownID + rand.Text()
		}
		if opening.Args != nil {
			call.Args = opening.Args
		}
		if opening.kind == noteHostAsked && h.output.ran {
			h.session.Approve(call)
		}
		h.session.Record(call, h.output.result)
		callID = call.ID
		// Event holds the host's id, where the call went by another.
		if err := h.journal.add(noteReturned, h.subject, note{ID: call.ID, Event: h.call.ID, Result: h.output.digest()}); err != nil {
			return "", err
		}
	}
	err = h.unread.clear()
	h.losing.Store(err != nil)
	return callID, err
}

// opening finds the note on the call that a result answers: by its id or, where
// the host gave none, the latest like it that has no result yet.
func (h *handler) opening() (found note, repeated bool) {
	answered := map[string]bool{}
	for n := range h.journal.about(h.subject) {
		switch {
		case n.kind == noteReturned:
			if h.call.ID != "" && n.Event == h.call.ID && bytes.Equal(n.Result, h.output.digest()) {
				return note{}, true
			}
			answered[n.ID] = true
		case n.kind != noteAllowed && n.kind != noteHostAsked || answered[n.ID]:
		case n.ID == h.call.ID, h.call.ID == "", strings.HasPrefix(n.ID, ownID):
			return n, false
		}
	}
	return note{}, false
}
