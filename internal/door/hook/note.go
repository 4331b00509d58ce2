package hook

import (
	"crypto/sha256"
	"encoding/json"
	"io"
	"iter"
	"slices"
	"time"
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
	noteProject   noteKind = iota + 1 // Roots, and whether the start went Unseen
	noteRequest                       // the user wrote
	noteDelegated                     // the agent wrote this prompt for an agent
	noteAllowed                       // the call went ahead
	noteRepeated                      // another event came for that call
	noteHostAsked                     // the host was told to ask about the call
	noteOffered                       // the user was given Code for the call
	noteRedeemed                      // and typed it
	noteReturned                      // the call's result was recorded
	noteStarted                       // the start was reported after all
	noteTorn                          // a process died while it wrote an entry
	noteDamaged                       // the entries that stood here were lost
)

// note is what one hook process tells later ones, besides what it tells the gate.
type note struct {
	kind    noteKind
	subject digest
	// at is its position among the notes.
	at int

	Roots    []string  `json:"roots,omitempty"`
	Unseen   bool      `json:"unseen,omitempty"`
	Decision string    `json:"decision,omitempty"` // its id
	ID       string    `json:"id,omitempty"`
	Event    string    `json:"event,omitempty"`
	Policy   string    `json:"policy,omitempty"`
	Dir      string    `json:"dir,omitempty"`
	Server   string    `json:"server,omitempty"`
	Tool     string    `json:"tool,omitempty"`
	Agent    string    `json:"agent,omitempty"`
	MCP      bool      `json:"mcp,omitempty"`
	Args     []byte    `json:"args,omitempty"`
	Code     string    `json:"code,omitempty"`
	Result   []byte    `json:"result,omitempty"` // a digest
	Time     time.Time `json:"time,omitzero"`
}

// aboutConversation is the subject of the notes that concern no one call or prompt.
var aboutConversation digest

func encodeNote(kind noteKind, subject digest, n note) []byte {
	return slices.Concat([]byte{noteTag, noteVersion, byte(kind)}, subject[:], encode(n))
}

func isNote(entry []byte) bool {
	return len(entry) >= bodyAt && entry[0] == noteTag && entry[1] == noteVersion
}

func kindOfNote(entry []byte) noteKind { return noteKind(entry[2]) }

func subjectOfNote(entry []byte) digest { return digest(entry[subjectAt:]) }

func (j *journal) noteAt(at int) note {
	entry := j.notes[at]
	n := note{kind: kindOfNote(entry), subject: subjectOfNote(entry), at: at}
	_ = json.Unmarshal(entry[bodyAt:], &n) // the entry is authentic, so a hook encoded it
	return n
}

// about yields the notes on a subject, the latest first.
func (j *journal) about(subject digest) iter.Seq[note] {
	return func(yield func(note) bool) {
		for at, entry := range slices.Backward(j.notes) {
			if subjectOfNote(entry) == subject && !yield(j.noteAt(at)) {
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
			if kindOfNote(entry) == kind && !yield(subjectOfNote(entry)) {
				return
			}
		}
	}
}
