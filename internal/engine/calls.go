package engine

import (
	"context"
	"slices"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

// A call that is asked for by its id has its arguments read again. Those over
// shortArguments bytes are given out maxRereads times at most.
const shortArguments, maxRereads = 512, 16

// moveCall notes what has become of a call, and returns it as it was. That is the zero
// value if the session does not know it.
func (s *Session) moveCall(call gate.Call, to journal.State) (before journal.Call) {
	key := journal.KeyOf(call)
	s.withMemory(func() {
		if e := s.memory.ByKey(key); e != nil {
			before = e.Call
			s.note(&journal.Note{Kind: journal.Moved, Key: key, State: to})
		}
	})
	return before
}

// noteReturned is moveCall for a result, which may come for a call that something rewrote after
// its decision, or that was never put to the session.
func (s *Session) noteReturned(call gate.Call) (before journal.Call) {
	if before = s.moveCall(call, journal.Returned); before.State != 0 || call.ID == "" {
		return before
	}
	s.withMemory(func() {
		if e := s.memory.ByID(call.ID); e == nil {
			call.Args = nil
			s.note(&journal.Note{Kind: journal.Decided, Key: journal.KeyOf(call), Call: call, State: journal.Returned, Time: time.Now()})
		} else if !e.Ambiguous {
			s.note(&journal.Note{Kind: journal.Moved, Key: e.Key, State: journal.Returned})
		}
	})
	return before
}

// Call returns the call that an id stands for.
func (s *Session) Call(id string) (call journal.Call, known bool) {
	s.withMemory(func() {
		e := s.memory.ByID(id)
		if known = e != nil; !known {
			return
		}
		call = e.Call
		if e.Rereads++; len(call.Args) > shortArguments && e.Rereads > maxRereads {
			call.Args = nil
		}
	})
	return call, known
}

// Calls returns the calls that the session remembers, the latest first.
func (s *Session) Calls() (calls []journal.Call) {
	s.withMemory(func() {
		for _, e := range slices.Backward(s.memory.Calls()) {
			calls = append(calls, e.Call)
		}
	})
	return calls
}

// SetNote keeps a door's own bytes with the latest call of an id, or for "" with the session.
func (s *Session) SetNote(callID string, note []byte) {
	s.withMemory(func() {
		n := journal.Note{Kind: journal.Labelled, Data: slices.Clone(note)}
		if e := s.memory.ByID(callID); e != nil {
			n.Key = e.Key
		} else if callID != "" {
			return
		}
		s.note(&n)
	})
}

// Note returns what was noted on the session.
func (s *Session) Note() (note []byte) {
	s.withMemory(func() { note = slices.Clone(s.memory.Label) })
	return note
}

func (s *Session) recordOutcome(call gate.Call, o decision.Outcome) (recorded bool) {
	o.Timestamp, o.SessionID, o.CallID, o.ToolName = time.Now().UTC(), s.config.ID, call.ID, secret.MaskAll(call.Tool, secret.Credential)
	return s.guard.recordOutcome(context.Background(), o)
}
