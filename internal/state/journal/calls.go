package journal

import (
	"container/list"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

const (
	// maxCallBytes bounds the calls that a session keeps. Each also counts for callOverhead.
	// Forgetting one is safe: the result of an unknown call vouches for nothing.
	maxCallBytes, callOverhead = 64 << 20, 512
	// maxClosedCalls is how many calls are kept that were refused or have returned.
	maxClosedCalls = 256
	// maxReturnedArguments is the longest arguments that are kept once their call has returned.
	maxReturnedArguments = 1 << 10
)

// State says what has become of a call. The states are stored: add to the end.
type State byte

// The states.
const (
	Refused  State = iota + 1 // it was blocked, or its question ended without a yes
	Asked                     // it waits for a person's answer
	Held                      // the same, for an objection that is not the gate's
	Approved                  // a person said yes
	Running                   // it was allowed, and has no result yet
	Returned
	Unanswered // refused because nobody answered, which somebody may yet do
)

func (s State) closed() bool { return s == Refused || s == Returned || s == Unanswered }

func (s State) mayRun() bool { return s == Approved || s == Running }

// Call is a call that a session has decided.
type Call struct {
	gate.Call
	State      State
	DecisionID string
	Decided    time.Time
	// Ambiguous says that another call has this id and may be running, so that nobody
	// can tell whose result is whose.
	Ambiguous bool
	// Note is what a door has noted on it.
	Note []byte
}

// Entry is a call in a session's memory.
type Entry struct {
	Call
	Key Digest
	// Rereads counts how often this process was asked for the call by its id.
	Rereads int

	number int
	place  *list.Element
}

// KeyOf identifies a call by its id and what it asks for.
func KeyOf(call gate.Call) Digest {
	return DigestOf(call.ID, call.Server, call.Tool, hot.Borrow(call.Args))
}

func (e *Entry) size() int {
	return callOverhead + len(e.ID) + len(e.Tool) + len(e.Server) + len(e.Agent) + len(e.Dir) + len(e.Args)
}

// ListedMark is seen once a list of messages has had the call.
func (e *Entry) ListedMark() Digest { return DigestOf("listed", e.DecisionID) }

// ForgottenMark is seen for each call that was decided, and dropped before a list had it.
func ForgottenMark(call gate.Call, returned bool) Digest {
	return DigestOf("forgotten", strconv.FormatBool(returned), call.ID, call.Tool)
}

// Calls returns the calls in the order of their decisions.
func (m *Memory) Calls() []*Entry {
	return slices.SortedFunc(maps.Values(m.ByKey), func(a, b *Entry) int { return a.number - b.number })
}

func (m *Memory) listOf(e *Entry) *list.List {
	if e.State.closed() {
		return &m.closed
	}
	return &m.open
}

func (m *Memory) add(e *Entry) {
	if earlier := m.ByID[e.ID]; earlier != nil {
		collides := earlier.State.mayRun() && earlier.Key != e.Key
		e.Ambiguous = e.Ambiguous || earlier.Ambiguous || collides
	}
	if same := m.ByKey[e.Key]; same != nil {
		m.forget(same)
	}
	if e.ID != "" {
		m.ByID[e.ID] = e
	}
	m.added++
	m.ByKey[e.Key], e.number = e, m.added
	m.enlist(e)
}

func (m *Memory) enlist(e *Entry) {
	if e.State == Returned && len(e.Args) > maxReturnedArguments {
		e.Args = nil
	}
	m.bytes += e.size()
	for m.closed.Len() > maxClosedCalls || m.bytes > maxCallBytes && m.closed.Len() > 0 {
		m.forget(m.closed.Front().Value.(*Entry))
	}
	for m.bytes > maxCallBytes && m.open.Len() > 0 {
		m.forget(m.open.Front().Value.(*Entry))
	}
	e.place = m.listOf(e).PushBack(e)
}

func (m *Memory) delist(e *Entry) {
	m.listOf(e).Remove(e.place)
	m.bytes -= e.size()
}

func (m *Memory) forget(e *Entry) {
	wasListed := len(m.Messages) > 0 && m.TimesSeen[e.ListedMark()] > 0
	if e.DecisionID != "" && !wasListed && !m.IsFull() {
		m.see(ForgottenMark(e.Call.Call, e.State == Returned))
	}
	m.delist(e)
	delete(m.ByKey, e.Key)
	if m.ByID[e.ID] == e {
		delete(m.ByID, e.ID)
	}
}
