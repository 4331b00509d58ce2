// Package questions is the one store of open questions. A host's dialog, an MCP elicitation, a
// typed code and a program are ways to answer the same question, and only an answer grants anything.
//
// A session keeps its questions in memory, or in a folder under VOUCHGATE_HOME where another
// process can answer them. There each is a file under AES-256-GCM, bound to its session, its
// call and its state.
package questions

import (
	"crypto/rand"
	"slices"
	"time"

	"github.com/vouchgate/vouchgate/gate"
)

const (
	// CodePrefix starts every code.
	CodePrefix = "VG-"
	codeLength = 5
	namePrefix = "Q-"

	// Lifetime is how long a question, or its answer, counts.
	Lifetime = time.Hour
	// maxPerSession is how many questions a session keeps, and maxBytes how much their
	// arguments may come to. Past either, the oldest lose their codes.
	maxPerSession, maxBytes = 256, 64 << 20
)

// State says how far a question has come. It is the extension of its file.
type State string

// The states.
const (
	Open     State = ".open"
	Blocked  State = ".blocked"  // nobody is asked, but a person may approve it by its name
	Approved State = ".approved" // a person said yes, and the session does not know yet
	Noted    State = ".noted"    // the session knows, and the call has not gone ahead yet
)

var states = []State{Open, Blocked, Approved, Noted}

// Clear removes every entry of a store.
func Clear(store Store) {
	for _, state := range states {
		for _, e := range store.List(state) {
			store.Remove(e.Call, state)
		}
	}
}

// Question asks whether a call may go ahead.
type Question struct {
	// Code answers it in the user's next message, so the model is never told it. Name is for
	// "vouchgate approve", which needs a terminal, and may be seen by all.
	Code, Name string
	// Caller is the name of the service's caller whose session it is.
	Caller     string
	SessionID  string
	DecisionID string
	Call       gate.Call
	// Text gives the evidence, for a person.
	Text  string
	Asked time.Time
}

// Entry is a question as it is kept.
type Entry struct {
	Question
	State State
	// Policy is the digest of the policy that raised it, and Draft what that was told of the tool.
	Policy string
	Draft  *gate.ToolPolicy
	// Allowance, unless it is nil, would spare the question from now on. Project is the session's folder, or "".
	Allowance *gate.Allowance
	Project   string
	// Ledger is the file that has its decision, or "". Recorded is true if that has its answer too.
	Ledger   string
	Recorded bool
	// Invitation, unless it is "", is a sentence to which a plain yes in the next message is the answer.
	Invitation string
	// Named holds, in an entry that one door leaves for the next, the digests of the values
	// that the user wrote.
	Named []string
}

// NewCode returns a code for a question.
func NewCode() string { return CodePrefix + rand.Text()[:codeLength] }

func (e *Entry) expired() bool { return time.Since(e.Asked).Abs() >= Lifetime }

// Store holds the questions of one session, one for each call whatever its id. It returns
// none that has expired. The caller keeps other goroutines out.
type Store interface {
	// Put replaces the entry about the same call.
	Put(e *Entry) error
	// Get returns the entry about a call if it is in that state, or nil.
	Get(call gate.Call, state State) *Entry
	List(state State) []*Entry
	// Remove reports whether the entry was there, which is true for one process alone.
	Remove(call gate.Call, state State) bool
}

// Memory is a [Store] for one process, with the oldest entry first. The zero value is empty.
type Memory struct{ entries []*Entry }

// IsAbout reports whether the entry is about a call, whatever its id.
func (e *Entry) IsAbout(call *gate.Call) bool {
	sameTool := e.Call.Tool == call.Tool && e.Call.Server == call.Server
	samePlace := e.Call.Agent == call.Agent && e.Call.Dir == call.Dir
	return sameTool && samePlace && string(e.Call.Args) == string(call.Args)
}

// Put implements [Store].
func (m *Memory) Put(e *Entry) error {
	m.entries = slices.DeleteFunc(m.entries, func(old *Entry) bool { return old.IsAbout(&e.Call) })
	count, size := 1, len(e.Call.Args)
	for i, old := range slices.Backward(m.entries) {
		count, size = count+1, size+len(old.Call.Args)
		if count > maxPerSession || size > maxBytes {
			m.entries = slices.Delete(m.entries, 0, i+1)
			break
		}
	}
	m.entries = append(m.entries, e)
	return nil
}

// Get implements [Store].
func (m *Memory) Get(call gate.Call, state State) *Entry {
	for _, e := range m.entries {
		if e.State == state && e.IsAbout(&call) && !e.expired() {
			return e
		}
	}
	return nil
}

// List implements [Store].
func (m *Memory) List(state State) []*Entry {
	return slices.DeleteFunc(slices.Clone(m.entries), func(e *Entry) bool { return e.State != state || e.expired() })
}

// Remove implements [Store].
func (m *Memory) Remove(call gate.Call, state State) bool {
	before := len(m.entries)
	m.entries = slices.DeleteFunc(m.entries, func(e *Entry) bool { return e.State == state && e.IsAbout(&call) })
	return len(m.entries) < before
}
