package hook

import (
	"bytes"
	"context"
	"crypto/rand"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door"
	"github.com/vouchgate/vouchgate/internal/door/hook/pass"
)

// ownID starts the id of a call to which the host gave none.
const ownID = "hook-"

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
	h.assumeMissingResults()
	d := h.session.Authorize(ctx, h.call)
	if !d.Allowed() {
		return h.refuse(d)
	}
	if h.mcp && !d.Observed {
		_ = pass.Leave(h.call.Tool, h.call.Args, h.justApproved(), d.Provenance) // without one, a gateway decides alone
	}
	return verdict{}, h.noteCall(noteAllowed, d)
}

// justApproved reports whether the user has typed the call's code, and it has not gone ahead since.
func (h *handler) justApproved() bool {
	for n := range h.journal.about(h.subject) {
		return n.kind == noteRedeemed
	}
	return false
}

func (h *handler) refuse(d decision.Decision) (verdict, error) {
	v := verdict{refusal: d.Refusal()}
	tool, why := shown(h.call.Tool), explain(d)
	switch {
	case d.Action != decision.Ask:
		v.forUser = "Vouchgate blocked a call to " + tool + ".\n" + why
		if len(d.Detections) > 0 && d.Detections[0].Advice != "" {
			v.forUser += "\n" + shown(d.Detections[0].Advice)
		}
		return v, nil
	case h.hostAsks:
		v.ask, v.forUser = true, "Vouchgate: allow this call to "+tool+"?\n"+why
		return v, h.noteCall(noteHostAsked, d)
	}
	h.session.Decline(h.call, decision.AnswerUnanswered)
	code, err := h.offer(d.ID)
	v.refusal += " The user has been shown how to give it. Stop and wait; if they approve, make the same call again."
	v.forUser = "Vouchgate held a call to " + tool + ".\n" + why + "\nTo allow it, start your next message with: approve " + code
	return v, err
}

func (h *handler) noteCall(kind noteKind, d decision.Decision) error {
	n := note{
		ID: h.call.ID, Event: h.name, Policy: h.Settings, Dir: h.call.Dir,
		Tool: h.call.Tool, Agent: h.agent, MCP: h.mcp, Decision: d.ID, Time: d.Timestamp,
	}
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
		door.Of(h.session).Expect(call, opening.Decision, opening.Time)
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
	if h.mcp {
		pass.Withdraw(h.call.Tool, h.call.Args) // no gateway took it, and none must for another call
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
