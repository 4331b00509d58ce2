package journal

import (
	"crypto/sha256"
	"slices"
	"time"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
)

// Digest stands for a call or a text.
type Digest [16]byte

// DigestOf joins its parts so that they cannot run into each other.
func DigestOf(parts ...string) Digest {
	joined := make([]byte, 0, 256) // the usual ones need no allocation
	for _, part := range parts {
		joined = append(append(joined, part...), 0)
	}
	sum := sha256.Sum256(joined)
	return Digest(sum[:])
}

// Kind says what a note tells, and which of its fields are set.
type Kind byte

// The kinds are stored: add to the end.
const (
	Decided   Kind = iota + 1 // the Call of this Key
	Moved                     // the call of this Key, or else of Call.ID, is in Call.State
	Labelled                  // Data is what a door notes on the call of this Key, or on the session
	Declared                  // a Tool
	Workspace                 // Data is the folder
	Seen                      // Digests are seen once more
	Reset                     // all before it is forgotten, but for the tools
	Listed                    // Digests are those of the events in the message of this Key
)

// Note is one change to a session's [Memory].
type Note struct {
	Kind    Kind
	Key     Digest
	Call    Call
	Tool    Tool
	Digests []Digest
	Data    []byte
}

// A stored note starts with these. No entry of the gate's starts with the tag.
const noteTag, noteVersion = 0xff, 2

func isNote(entry []byte) bool { return len(entry) > 1 && entry[0] == noteTag }

func (n Note) encode() []byte {
	const usualRest = 256
	room := make([]byte, 0, usualRest+len(n.Data)+len(n.Call.Args))
	return fields.Encode(append(room, noteTag, noteVersion), n.body)
}

func decodeNote(entry []byte) (n Note, ok bool) {
	ok = isNote(entry) && entry[1] == noteVersion && fields.Decode(slices.Clone(entry[2:]), n.body)
	return n, ok
}

func (n *Note) body(c *fields.Codec) {
	fields.Number(c, &n.Kind)
	digestField(c, &n.Key)
	callFields(c, &n.Call)
	toolFields(c, &n.Tool)
	digestsField(c, &n.Digests)
	fields.Bytes(c, &n.Data)
}

func digestField(c *fields.Codec, d *Digest) {
	bytes := d[:]
	fields.Bytes(c, &bytes)
	c.Require(copy(d[:], bytes) == len(d))
}

func digestsField(c *fields.Codec, list *[]Digest) { fields.List(c, list, digestField) }

func callFields(c *fields.Codec, call *Call) {
	for _, text := range [...]*string{&call.ID, &call.Tool, &call.Server, &call.Agent, &call.Dir, &call.DecisionID} {
		fields.String(c, text)
	}
	fields.Bytes(c, (*[]byte)(&call.Args))
	fields.Bytes(c, &call.Note)
	fields.Number(c, &call.State)
	fields.Bool(c, &call.Ambiguous)
	micros := uint64(call.Decided.UnixMicro())
	fields.Number(c, &micros)
	call.Decided = time.UnixMicro(int64(micros))
}

func toolFields(c *fields.Codec, tool *Tool) {
	for _, text := range [...]*string{&tool.Name, &tool.Server, &tool.Description, &tool.PoisonedBy} {
		fields.String(c, text)
	}
	fields.Bytes(c, (*[]byte)(&tool.InputSchema))
	fields.Bytes(c, (*[]byte)(&tool.Annotations))
}
