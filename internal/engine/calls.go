package engine

import (
	"slices"
	"time"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
)

// A call that is asked for by its id has its arguments read again. Those over
// shortArguments bytes are given out maxRereads times at most.
const shortArguments, maxRereads = 512, 16

// moveCall notes what has become of a call, and returns it as it was. That is the zero
// value if the session does not know it.
func (s *Session) moveCall(call gate.Call, to journal.State) (before journal.Call) {
	key := journal.KeyOf(call)
	s.lock()
	defer s.unlock()
	if e := s.journal.ByKey[key]; e != nil {
		before = e.Call
		s.journal.Add(journal.Note{Kind: journal.Moved, Key: key, Call: journal.Call{State: to}})
	}
	return before
}

// noteReturned is moveCall for a result, which may come for a call that something rewrote after
// its decision, or that was never put to the session.
func (s *Session) noteReturned(call gate.Call) (before journal.Call) {
	before = s.moveCall(call, journal.Returned)
	if before.State != 0 || call.ID == "" {
		return before
	}
	call.Args = nil
	returned := journal.Call{Call: call, State: journal.Returned, Decided: time.Now()}
	s.lock()
	defer s.unlock()
	if e := s.journal.ByID[call.ID]; e == nil {
		s.journal.Add(journal.Note{Kind: journal.Decided, Key: journal.KeyOf(call), Call: returned})
	} else if !e.Ambiguous {
		s.journal.Add(journal.Note{Kind: journal.Moved, Key: e.Key, Call: returned})
	}
	return before
}

// Call returns the call that an id stands for.
func (s *Session) Call(id string) (call journal.Call, known bool) {
	s.lock()
	defer s.unlock()
	e := s.journal.ByID[id]
	if e == nil {
		return call, false
	}
	call = forDoors(e.Call)
	e.Rereads++
	if len(call.Args) > shortArguments && e.Rereads > maxRereads {
		call.Args = nil
	}
	return call, true
}

// Calls returns the calls that the session remembers, the latest first.
func (s *Session) Calls() (calls []journal.Call) {
	s.lock()
	defer s.unlock()
	for _, e := range slices.Backward(s.journal.Calls()) {
		calls = append(calls, forDoors(e.Call))
	}
	return calls
}

// forDoors gives a call that went unanswered as refused, which is all that a door needs to know.
func forDoors(call journal.Call) journal.Call {
	if call.State == journal.Unanswered {
		call.State = journal.Refused
	}
	return call
}

// SetNote keeps a door's own bytes with the latest call of an id, or for "" with the session.
func (s *Session) SetNote(callID string, note []byte) {
	s.lock()
	defer s.unlock()
	if e := s.journal.ByID[callID]; e != nil {
		s.journal.Add(journal.Note{Kind: journal.Labelled, Key: e.Key, Data: slices.Clone(note)})
	} else if callID == "" {
		s.journal.Add(journal.Note{Kind: journal.Labelled, Data: slices.Clone(note)})
	}
}

// Note returns what was noted on the session.
func (s *Session) Note() (note []byte) {
	s.locked(func() { note = slices.Clone(s.journal.Label) })
	return note
}
