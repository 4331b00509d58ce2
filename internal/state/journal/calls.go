package journal

import (
	"container/list"
	"crypto/sha256"
	"maps"
	"slices"
	"time"

	"github.com/vouchgate/vouchgate/gate"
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
)

func (s State) closed() bool { return s == Refused || s == Returned }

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
	args := sha256.Sum256(call.Args)
	return DigestOf(call.ID, call.Server, call.Tool, string(args[:]))
}

func (e *Entry) size() int {
	return callOverhead + len(e.ID) + len(e.Tool) + len(e.Server) + len(e.Agent) + len(e.Dir) + len(e.Args)
}

// calls holds the calls of a session, the oldest first.
type calls struct {
	seen
	byKey        map[Digest]*Entry
	byID         map[string]*Entry // the latest with each id
	open, closed list.List         // of *Entry
	bytes, added int
}

// ByKey returns a call, or nil.
func (c *calls) ByKey(key Digest) *Entry { return c.byKey[key] }

// ByID returns the latest call with an id, or nil.
func (c *calls) ByID(id string) *Entry { return c.byID[id] }

// Calls returns the calls in the order of their decisions.
func (c *calls) Calls() []*Entry {
	return slices.SortedFunc(maps.Values(c.byKey), func(a, b *Entry) int { return a.number - b.number })
}

func (c *calls) listOf(e *Entry) *list.List {
	if e.State.closed() {
		return &c.closed
	}
	return &c.open
}

func (c *calls) add(e *Entry) {
	if c.byKey == nil {
		c.byKey, c.byID = map[Digest]*Entry{}, map[string]*Entry{}
	}
	if earlier := c.byID[e.ID]; earlier != nil {
		collides := earlier.State.mayRun() && earlier.Key != e.Key
		e.Ambiguous = e.Ambiguous || earlier.Ambiguous || collides
	}
	if same := c.byKey[e.Key]; same != nil {
		c.forget(same)
	}
	if e.ID != "" {
		c.byID[e.ID] = e
	}
	c.added++
	c.byKey[e.Key], e.number = e, c.added
	c.enlist(e)
}

func (c *calls) move(e *Entry, to State) {
	c.delist(e)
	e.State = to
	c.enlist(e)
}

func (c *calls) enlist(e *Entry) {
	if e.State == Returned && len(e.Args) > maxReturnedArguments {
		e.Args = nil
	}
	c.bytes += e.size()
	for c.closed.Len() > maxClosedCalls || c.bytes > maxCallBytes && c.closed.Len() > 0 {
		c.forget(c.closed.Front().Value.(*Entry))
	}
	for c.bytes > maxCallBytes && c.open.Len() > 0 {
		c.forget(c.open.Front().Value.(*Entry))
	}
	e.place = c.listOf(e).PushBack(e)
}

func (c *calls) delist(e *Entry) {
	c.listOf(e).Remove(e.place)
	c.bytes -= e.size()
}

func (c *calls) forget(e *Entry) {
	if e.DecisionID != "" && !c.IsFull() && !c.HasSeen(e.ListedMark()) {
		c.see(ForgottenMark(e.Call.Call, e.State == Returned))
	}
	c.delist(e)
	delete(c.byKey, e.Key)
	if c.byID[e.ID] == e {
		delete(c.byID, e.ID)
	}
}
