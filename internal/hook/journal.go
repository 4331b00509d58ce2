package hook

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/vouchgate/vouchgate/internal/sessionlog"
)

type digest [16]byte

func digestOf(parts ...string) digest {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = io.WriteString(hash, part+"\x00") // a hash does not fail
	}
	return digest(hash.Sum(nil))
}

// A note is stored as noteTag, noteVersion, its kind, its subject and then JSON.
// No entry of the gate's starts with the tag.
const (
	noteTag, noteVersion = 0xff, 1
	subjectAt            = 3
	bodyAt               = subjectAt + len(digest{})
)

type noteKind byte

// The kinds are stored: add to the end.
const (
	noteProject   noteKind = iota + 1 // Roots
	noteRequest                       // the user wrote
	noteDelegated                     // the agent wrote this prompt for an agent
	noteAllowed                       // the call went ahead
	noteRepeated                      // another event came for that call
	noteHostAsked                     // the host was told to ask about the call
	noteOffered                       // the user was given Code for the call
	noteRedeemed                      // and typed it
	noteReturned                      // the call's result was recorded
)

// note is what one hook process tells later ones, besides what it tells the gate.
type note struct {
	kind noteKind
	// at is its position among the notes.
	at int

	Roots  []string  `json:"roots,omitempty"`
	ID     string    `json:"id,omitempty"`
	Event  string    `json:"event,omitempty"`
	Policy string    `json:"policy,omitempty"`
	Dir    string    `json:"dir,omitempty"`
	Server string    `json:"server,omitempty"`
	Tool   string    `json:"tool,omitempty"`
	Agent  string    `json:"agent,omitempty"`
	MCP    bool      `json:"mcp,omitempty"`
	Args   []byte    `json:"args,omitempty"`
	Code   string    `json:"code,omitempty"`
	Result []byte    `json:"result,omitempty"` // a digest
	Time   time.Time `json:"time,omitzero"`
}

// journal is a conversation's session log, locked for the whole of one event. The
// hook's notes lie between the gate's entries, and so are as secret, authentic and
// long-lived as those. To the gate it is a store that never has to wait.
type journal struct {
	log *sessionlog.Log
	id  string
	// damage says why the log could not be read. The gate then refuses effects.
	damage  error
	entries [][]byte // the gate's
	taken   int      // how many of them it has
	// abridged is true if entries starts after a snapshot. frozen is the gate's part
	// of that, until the gate has been offered it.
	abridged bool
	frozen   []byte
	// wanted, unless it is nil, picks the entries that the gate gets.
	wanted func(entry []byte) bool
	notes  [][]byte
	// lastNews is the position of the latest note of a request or a result.
	lastNews int
}

func openJournal(path string) (*journal, error) {
	log, err := sessionlog.Open(path, sessionlog.UntilExpiry)
	if err != nil {
		return nil, err
	}
	j := &journal{log: log}
	if j.id, err = log.Lock(); err != nil {
		return nil, errors.Join(err, log.Close())
	}
	log.Restore(j.split)
	j.read()
	return j, nil
}

func (j *journal) read() {
	j.damage = j.log.Read(func(entry []byte) { j.keep(slices.Clone(entry)) })
}

// A snapshot is the gate's, then each note with its length, then the length of the gate's.
const lengthBytes = 8

func (j *journal) split(snapshot []byte) bool {
	end := len(snapshot) - lengthBytes
	start := binary.BigEndian.Uint64(snapshot[end:])
	j.abridged, j.frozen = true, snapshot[:start:start]
	for notes := snapshot[start:end]; len(notes) > 0; {
		n, size := binary.Uvarint(notes)
		j.keep(notes[size:][:n])
		notes = notes[size:][n:]
	}
	return true
}

// Restore reads the whole log after all if the gate cannot use the snapshot, or joins again.
func (j *journal) Restore(restore func(snapshot []byte) bool) {
	frozen := j.frozen
	if j.frozen = nil; !j.abridged || frozen != nil && restore(frozen) {
		return
	}
	j.abridged, j.entries, j.notes, j.lastNews = false, nil, nil, 0
	j.log.Rewind()
	j.read()
}

// Save keeps no snapshot of a gate that was spared some entries.
func (j *journal) Save(snapshot []byte) {
	if j.wanted != nil {
		return
	}
	start := len(snapshot)
	for _, entry := range j.notes {
		snapshot = append(binary.AppendUvarint(snapshot, uint64(len(entry))), entry...)
	}
	j.log.Save(binary.BigEndian.AppendUint64(snapshot, uint64(start)))
}

func (j *journal) keep(entry []byte) {
	if len(entry) < bodyAt || entry[0] != noteTag || entry[1] != noteVersion {
		j.entries = append(j.entries, entry) // the gate refuses effects after one that it does not know
		return
	}
	if kind := noteKind(entry[2]); kind == noteRequest || kind == noteReturned {
		j.lastNews = len(j.notes)
	}
	j.notes = append(j.notes, entry)
}

func (j *journal) close() error {
	j.log.Unlock()
	return j.log.Close()
}

func (j *journal) Lock() (string, error) { return j.id, nil }

func (j *journal) Unlock() {}

func (j *journal) Read(take func(entry []byte)) error {
	for _, entry := range j.entries[j.taken:] {
		if j.wanted == nil || j.wanted(entry) {
			take(entry)
		}
	}
	j.taken = len(j.entries)
	return j.damage
}

// The first two bytes of the gate's entries about calls. They are a stored format.
const gateVersion, firstCallKind, lastCallKind = 1, 9, 12

// skipCalls keeps the calls and results since the snapshot from the gate, but for those
// of one id. A process that only adds to the session has no use for indexing
// them. Nothing may be decided or approved afterwards.
func (j *journal) skipCalls(except string) {
	id := []byte(except)
	j.wanted = func(entry []byte) bool {
		aboutCall := len(entry) > 1 && entry[0] == gateVersion && entry[1] >= firstCallKind && entry[1] <= lastCallKind
		return !aboutCall || len(id) > 0 && bytes.Contains(entry, id)
	}
}

func (j *journal) Append(entry []byte, standing bool) error {
	j.entries, j.taken = append(j.entries, entry), j.taken+1
	return j.log.Append(entry, standing)
}

func (j *journal) Abandon() error { return j.log.Abandon() }

// add stores a note, unless the session is past saving.
func (j *journal) add(kind noteKind, subject digest, n note) error {
	if j.damage != nil {
		return nil
	}
	entry := slices.Concat([]byte{noteTag, noteVersion, byte(kind)}, subject[:], encode(n))
	j.keep(entry)
	return j.log.Append(entry, kind == noteProject)
}

// about yields the notes on a subject, the latest first.
func (j *journal) about(subject digest) iter.Seq[note] {
	return func(yield func(note) bool) {
		for at, entry := range slices.Backward(j.notes) {
			if digest(entry[subjectAt:]) != subject {
				continue
			}
			n := note{kind: noteKind(entry[2]), at: at}
			if json.Unmarshal(entry[bodyAt:], &n) == nil && !yield(n) {
				return
			}
		}
	}
}

// latest returns the last note of a kind on a subject.
func (j *journal) latest(kind noteKind, subject digest) (note, bool) {
	for n := range j.about(subject) {
		if n.kind == kind {
			return n, true
		}
	}
	return note{}, false
}

// subjects yields the subject of every note of a kind.
func (j *journal) subjects(kind noteKind) iter.Seq[digest] {
	return func(yield func(digest) bool) {
		for _, entry := range j.notes {
			if noteKind(entry[2]) == kind && !yield(digest(entry[subjectAt:])) {
				return
			}
		}
	}
}
