package journal

import (
	"crypto/sha256"
	"encoding/binary"
	"io"
	"slices"
	"time"

	"github.com/vouchgate/vouchgate/gate"
)

// Digest stands for a call or a text.
type Digest [16]byte

// DigestOf joins its parts so that they cannot run into each other.
func DigestOf(parts ...string) Digest {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = io.WriteString(hash, part) // a hash does not fail
		hash.Write([]byte{0})
	}
	return Digest(hash.Sum(nil))
}

// Kind says what a note tells, and which of its fields are set.
type Kind byte

// The kinds are stored: add to the end.
const (
	Decided   Kind = iota + 1 // Key, Call, State, Time, Flag: the id is ambiguous; Text: the decision's id
	Moved                     // the call of this Key, or else of Call.ID, is in a new State
	Labelled                  // Data is what a door notes on the call of this Key, or on the session
	Declared                  // Data is the JSON of a [Tool]
	Workspace                 // Text is the folder
	Seen                      // Data holds digests
	Missed                    // State is a [gate.Gap], and Text its cause
	Reset                     // all before it is forgotten, but for the tools
	Listed                    // Data holds the digests of the events in the message of this Key
)

// Note is one change to a session's [Memory].
type Note struct {
	Kind  Kind
	State State
	Flag  bool
	Key   Digest
	Time  time.Time
	Call  gate.Call
	Text  string
	Data  []byte
}

// A note is stored as noteTag, noteVersion, its kind, state and flag, its key and time, and
// then each other field after its length. No entry of the gate's starts with the tag.
const (
	noteTag, noteVersion = 0xff, 2

	keyAt    = 5
	timeAt   = keyAt + len(Digest{})
	fieldsAt = timeAt + 8
)

func isNote(entry []byte) bool { return len(entry) > 1 && entry[0] == noteTag }

func (n *Note) texts() [6]*string {
	return [...]*string{&n.Text, &n.Call.ID, &n.Call.Tool, &n.Call.Server, &n.Call.Agent, &n.Call.Dir}
}

// Encode returns the note as an entry of a session's store.
func (n *Note) Encode() []byte {
	const usualTexts = 256
	entry := make([]byte, 0, usualTexts+len(n.Data)+len(n.Call.Args))
	entry = append(entry, noteTag, noteVersion, byte(n.Kind), byte(n.State), 0)
	if n.Flag {
		entry[keyAt-1] = 1
	}
	entry = binary.BigEndian.AppendUint64(append(entry, n.Key[:]...), uint64(n.Time.UnixMicro()))
	for _, text := range n.texts() {
		entry = appendField(entry, *text)
	}
	return appendField(appendField(entry, n.Data), []byte(n.Call.Args))
}

func decodeNote(entry []byte) (n Note, ok bool) {
	if len(entry) < fieldsAt || entry[1] != noteVersion {
		return n, false
	}
	n = Note{
		Kind: Kind(entry[2]), State: State(entry[3]), Flag: entry[4] == 1, Key: Digest(entry[keyAt:]),
		Time: time.UnixMicro(int64(binary.BigEndian.Uint64(entry[timeAt:]))),
	}
	texts := n.texts()
	fields, ok := splitFields(entry[fieldsAt:])
	if !ok || len(fields) != len(texts)+2 {
		return n, false
	}
	for i, text := range texts {
		*text = string(fields[i])
	}
	n.Data, n.Call.Args = slices.Clone(fields[len(texts)]), slices.Clone(fields[len(texts)+1])
	return n, true
}

func appendField[T string | []byte](list []byte, field T) []byte {
	return append(binary.AppendUvarint(list, uint64(len(field))), field...)
}

func cutField(list []byte) (field, rest []byte, ok bool) {
	size, read := binary.Uvarint(list)
	if read <= 0 || size > uint64(len(list)-read) {
		return nil, nil, false
	}
	list = list[read:]
	return list[:size:size], list[size:], true
}

func splitFields(list []byte) (fields [][]byte, ok bool) {
	fields = make([][]byte, 0, 8)
	for len(list) > 0 {
		field, rest, ok := cutField(list)
		if !ok {
			return nil, false
		}
		fields, list = append(fields, field), rest
	}
	return fields, true
}
