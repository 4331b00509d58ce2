// Package journal keeps what a session knows besides its gate: its calls and what became of
// them, its tools and its workspaces. For a session that any process can take up, each change
// is a [Note] in the session's store, between the gate's own entries, and so is as secret,
// authentic and long-lived as those. Reading it again decides and records nothing.
package journal

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/gate/entry"
)

// ErrUnknownNote says that a session cannot be taken up.
var ErrUnknownNote = errors.New("a later release of Vouchgate has written to the session")

// Journal is one process's hold on a session. Whoever uses it keeps other goroutines
// out, and steps the gate only between [Journal.Enter] and [Journal.Leave]. To the gate it is
// a store that never has to wait.
type Journal struct {
	*Memory

	// store is nil for a session that ends with this process.
	store gate.Store
	// storeID changes when the store is reset, and restarts when the gate must begin again.
	storeID  string
	restarts int
	// depth counts the calls of Enter that have not been left.
	depth           int
	locked, started bool
	// failure is the first fault since the store was locked.
	failure error
	unknown bool

	// unread holds the gate's entries until its next step.
	unread [][]byte
	shortcuts
}

// New returns the journal in a store. With outline, it reads only what a process needs to
// add to the session, until [Journal.ReadWhole].
func New(store gate.Store, outline bool) *Journal {
	j := &Journal{Memory: newMemory(), store: store}
	j.cache, _ = store.(cache)
	j.outlined = outline && j.cache != nil
	return j
}

// Enter keeps other processes out, and takes in what they have noted. Calls may nest.
func (j *Journal) Enter() {
	j.depth++
	if j.depth > 1 || j.store == nil {
		return
	}
	id, err := j.store.Lock()
	j.locked, j.failure = err == nil, err
	if err != nil {
		return
	}
	if j.started && id == j.storeID {
		j.read()
		return
	}
	j.storeID, j.started = id, true
	j.readFromStart()
}

// Leave returns the first fault since the outermost Enter.
func (j *Journal) Leave() error {
	j.depth--
	if j.depth == 0 && j.locked {
		j.store.Unlock()
	}
	return j.failure
}

// Life tells the lives of a session apart. A reset starts a new one.
type Life struct {
	storeID string
	resets  uint64
}

// Life returns the present one.
func (j *Journal) Life() Life { return Life{j.storeID, j.resets} }

func (j *Journal) readFromStart() {
	j.Memory, j.unread, j.index, j.unknown = newMemory(), nil, nil, false
	j.restarts++
	j.takeShortcut()
	j.read()
	j.finishOutline()
}

func (j *Journal) read() {
	err := j.store.Read(j.take)
	if store, canMend := j.store.(interface{ Mend(entry []byte) bool }); err != nil && canMend {
		gap := entry.OfGap(byte(gate.GapText), entry.Unstored).Encode()
		if store.Mend(gap) {
			j.take(gap)
			err = nil
		}
	}
	if j.unknown {
		err = cmp.Or(err, ErrUnknownNote)
	}
	j.failure = cmp.Or(j.failure, err)
}

func (j *Journal) take(stored []byte) {
	j.backlog += len(stored)
	if !isNote(stored) {
		if !j.outlined || !entry.KindOf(stored).HoldsText() {
			j.unread = append(j.unread, slices.Clone(stored))
		}
		return
	}
	n, decoded := decodeNote(stored)
	understood := decoded && j.apply(&n) || j.applyV1(stored)
	j.unknown = j.unknown || !understood
}

func (j *Journal) apply(n *Note) (understood bool) {
	if n.Kind == Reset {
		j.unread, j.index = nil, nil
		j.restarts++
	}
	return j.Memory.apply(n)
}

// Add stores a note and takes it in. A reset that is not stored does not happen, or this
// process would go on without what the others know.
func (j *Journal) Add(n Note) {
	if j.store != nil {
		_ = j.Append(n.encode(), n.Kind == Declared) // Leave returns the failure
	}
	if j.failure == nil || n.Kind != Reset {
		j.apply(&n)
	}
}

// The methods from here on are for the gate.

// Lock implements [gate.Store].
func (j *Journal) Lock() (id string, err error) { return strconv.Itoa(j.restarts), j.failure }

// Unlock implements [gate.Store].
func (j *Journal) Unlock() {}

// Read implements [gate.Store].
func (j *Journal) Read(take func(entry []byte)) error {
	for _, entry := range j.unread {
		take(entry)
	}
	j.unread = nil
	return j.failure
}

// Append implements [gate.Store].
func (j *Journal) Append(entry []byte, outlastsReset bool) error {
	if j.failure == nil {
		j.failure = j.store.Append(entry, outlastsReset)
	}
	return j.failure
}

// Abandon implements [gate.Store].
func (j *Journal) Abandon() error { return j.store.Abandon() }

// HowToReset words the gate's advice.
func (j *Journal) HowToReset() string { return "start a new conversation" }
