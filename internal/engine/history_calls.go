package engine

import (
	"context"
	"slices"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// listedCall is a call that no earlier list has settled.
type listedCall struct {
	// Call becomes the session's own, if that has decided it. Otherwise state stays 0.
	gate.Call
	state journal.State
	// isPending is true in the model's last turn, until a result comes. It is for Authorize to decide.
	isPending bool
	// isOneOfMany is true if the decision could as well have been about another call of the list.
	isOneOfMany bool
}

// pairCalls returns the call of each new call and result.
func (h *history) pairCalls(fresh []*listedEvent) map[*listedEvent]*listedCall {
	byEvent, open, lastTurn := map[*listedEvent]*listedCall{}, transcript.OpenCalls[listedCall]{}, h.lastTurn()
	var calls []*listedCall
	for _, e := range fresh {
		if e.Kind == transcript.Call {
			byEvent[e] = &listedCall{Call: e.Call, isPending: e.message >= lastTurn}
			open.Add(e.Call.ID, byEvent[e])
			if e.Alias != "" {
				open.Add(e.Alias, byEvent[e])
			}
			calls = append(calls, byEvent[e])
		}
		if e.Kind != transcript.Result {
			continue
		}
		call := open.Answer(e.Call.ID)
		if call == nil {
			call = h.callOutsideList(e.Call.ID)
		}
		byEvent[e], call.isPending = call, false
	}
	if len(calls) > 0 {
		h.locked(func() { h.findDecided(calls) })
	}
	return byEvent
}

// lastTurn returns the first message of the model's last turn, which may have several.
func (h *history) lastTurn() (message int) {
	inTurn := false
	for _, e := range h.events {
		if e.byModel() && !inTurn {
			message, inTurn = e.message, true
		} else if e.kind() == transcript.Request || e.kind() == transcript.Result {
			inTurn = false
		}
	}
	return message
}

// callOutsideList is for a result whose call was trimmed. Unless that is running, the result vouches for nothing.
func (h *history) callOutsideList(id string) *listedCall {
	if known, found := h.Call(id); found && !known.Ambiguous && known.State == journal.Running {
		return &listedCall{Call: known.Call, state: known.State}
	}
	return &listedCall{Call: gate.Call{ID: id}}
}

func byID(call gate.Call) string { return call.ID + "\x00" + call.Tool }

func byContent(call gate.Call) string {
	return call.Tool + "\x00" + string(jsonx.Canonical(call.Args))
}

func byBoth(call gate.Call) string { return call.ID + "\x00" + byContent(call) }

// findDecided looks for the session's decision on each call. A framework may have filled in
// arguments, or made an id of its own, so either is enough. The caller holds the lock.
func (h *history) findDecided(calls []*listedCall) {
	ids := map[string]bool{}
	for _, call := range calls {
		ids[call.ID] = true
	}
	decided := slices.DeleteFunc(h.journal.Calls(), func(e *journal.Entry) bool { return e.DecisionID == "" || h.journal.TimesSeen[e.ListedMark()] > 0 })
	calls = slices.DeleteFunc(calls, func(call *listedCall) bool { return call.isPending })

	calls, decided = h.match(calls, decided, byBoth)
	calls, decided = h.match(calls, decided, byID)
	calls = slices.DeleteFunc(calls, h.wasForgotten)
	calls, decided = h.match(calls, slices.DeleteFunc(decided, func(e *journal.Entry) bool { return ids[e.ID] }), byContent)
	h.matchLoosely(calls, decided)
}

// matchLoosely keeps a call from spending its budget twice if a framework has changed both its id
// and its arguments, or a later list has cleared them. It is a guess, so the result is read again.
func (h *history) matchLoosely(calls []*listedCall, decided []*journal.Entry) {
	returned := slices.DeleteFunc(decided, func(e *journal.Entry) bool { return e.State != journal.Returned })
	h.match(slices.Clone(calls), returned, func(call gate.Call) string { return call.Tool })
	for _, call := range calls {
		if known := h.journal.ByID[call.ID]; call.state == 0 && known != nil && known.Tool == call.Tool {
			call.state = journal.Returned
		}
		call.isOneOfMany = call.state != 0
	}
}

// match pairs the calls and decisions that have the same key, the latest first, and returns the rest.
func (h *history) match(calls []*listedCall, decided []*journal.Entry, keyOf func(gate.Call) string) ([]*listedCall, []*journal.Entry) {
	if len(calls) == 0 || len(decided) == 0 {
		return calls, decided
	}
	alike := map[string][]*listedCall{}
	for _, call := range calls {
		key := keyOf(call.Call)
		alike[key] = append(alike[key], call)
	}
	matched := map[string][]*listedCall{}
	for i, e := range slices.Backward(decided) {
		key := keyOf(e.Call.Call)
		if last := len(alike[key]) - 1; last >= 0 {
			call := alike[key][last]
			call.Call, call.state = e.Call.Call, e.State
			alike[key], matched[key], decided[i] = alike[key][:last], append(matched[key], call), nil
			h.see(e.ListedMark())
		}
	}
	for key, namesakes := range matched {
		undecided := slices.DeleteFunc(alike[key], h.wasForgotten)
		for _, call := range namesakes {
			call.isOneOfMany = len(undecided) > 0
		}
	}
	return slices.DeleteFunc(calls, func(call *listedCall) bool { return call.state != 0 }),
		slices.DeleteFunc(decided, func(e *journal.Entry) bool { return e == nil })
}

// wasForgotten matches a call with one of which the session keeps only a digest.
func (h *history) wasForgotten(call *listedCall) bool {
	if h.claim(journal.ForgottenMark(call.Call, true)) {
		call.state = journal.Returned
	} else if h.claim(journal.ForgottenMark(call.Call, false)) {
		call.state = journal.Refused
	}
	return call.state != 0
}

func (h *history) takeResult(ctx context.Context, listed *listedCall, e *transcript.Event) {
	call, result, delivery := listed.Call, e.Result(), onlyRecorded
	if e.Layout != nil {
		delivery.Whole = e.Document()
	}
	switch listed.state {
	case journal.Running:
		h.Receive(ctx, call, result, delivery)
		return
	case journal.Returned:
		if !listed.isOneOfMany {
			return
		}
	case journal.Asked, journal.Held, journal.Approved:
		call.ID = "" // this may be the refusal that led to the question, and must not use up the yes
	default:
	}
	h.RecallResult(call, result)
	h.ScreenResult(ctx, listed.Call, result, delivery)
}

// Recall decides a call from a transcript again, and records nothing.
func (s *Session) Recall(ctx context.Context, call gate.Call) {
	project := s.projectOf(&call)
	s.Deciding(func(g *gate.Session) { s.putToGate(ctx, g, call, project) })
}
