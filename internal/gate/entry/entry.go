// Package entry is the stored form of one step of a shared session.
//
// An entry is a version, a kind and a flag, a byte each, then two numbers, then every
// field with its length. Users keep such entries, so the format never changes.
package entry

import (
	"slices"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

const version = 1

// Kind says what an entry tells of.
type Kind byte

// The kinds are stored: add to the end.
const (
	Request    Kind = iota + 1
	Context         // Flag: trusted
	Trust           // the operator's text
	Protect         // Text: a path; Flag: it is Vouchgate's own
	Definition      // Source: the tool's name; Data: its schema; Flag: the scanner suspects it
	Lost            // Source: the rule; Flag: it is no mere gap
	Setting         // Data: how a process reads results
	Policy          // Data: a tool's policy
	Ruled           // Flag: an operator rule denies the call
	Allowed
	Approved
	Result  // Flag: an error
	Project // Text: packages; Source: remotes; each on a line
	Gap     // Data: its extent; Text: its cause
	Answer
	Remark  // Flag: only its identifiers count
	Hostile // Text: the call's id; Source: else the document that the scanner suspects
	// Checkpoint holds a piece of all that a process has made of the earlier entries. Setting: the size of the whole
	Checkpoint
)

// KindOf returns an entry's kind without decoding it, or 0 if it has another version.
func KindOf(encoded []byte) Kind {
	if len(encoded) < 3 || encoded[0] != version {
		return 0
	}
	return Kind(encoded[1])
}

// AboutCall reports whether such an entry has a call.
func (k Kind) AboutCall() bool { return k >= Ruled && k <= Result }

// HoldsText reports whether such an entry holds text of the conversation.
func (k Kind) HoldsText() bool {
	return slices.Contains([]Kind{Request, Context, Result, Answer, Remark}, k)
}

// Lasting reports whether such an entry outlasts a reset.
func (k Kind) Lasting() bool { return k >= Trust && k <= Definition }

// Entry is one step of a shared session.
type Entry struct {
	Kind         Kind
	Flag         bool
	Text, Source string
	Data         []byte
	Call         operator.Call // its Authorized is not stored
	// Setting and Policy number the entries of those kinds under which the call was made.
	Setting, Policy uint64
}

// Unstored is the cause of a gap that a failing store left. Only text can be missing,
// since no call that a budget counts goes ahead unless it is stored.
const Unstored = "a process could not store what the agent read"

// OfGap returns the entry that tells every process what the session has missed.
func OfGap(extent byte, cause string) *Entry {
	return &Entry{Kind: Gap, Data: []byte{extent}, Text: cause}
}

// body lists what follows the first three bytes.
func (e *Entry) body(c *fields.Codec) {
	fields.Number(c, &e.Setting)
	fields.Number(c, &e.Policy)
	for _, text := range [...]*string{&e.Text, &e.Source, &e.Call.ID, &e.Call.Tool, &e.Call.Server, &e.Call.Agent, &e.Call.Dir} {
		fields.String(c, text)
	}
	fields.Bytes(c, &e.Data)
	fields.Bytes(c, (*[]byte)(&e.Call.Args))
}

// Encode returns the stored form.
func (e *Entry) Encode() []byte {
	const usualRest = 160
	room := make([]byte, 0, len(e.Text)+len(e.Data)+len(e.Call.Args)+usualRest)
	return fields.Encode(append(room, version, byte(e.Kind), byte(hot.OneIf(e.Flag))), e.body)
}

// Decode copies each field apart, since a session keeps some.
func Decode(encoded []byte) (e Entry, ok bool) {
	e.Kind = KindOf(encoded)
	if e.Kind == 0 || !fields.Decode(encoded[3:], e.body) {
		return Entry{}, false
	}
	e.Flag, e.Data, e.Call.Args = encoded[2] == 1, slices.Clone(e.Data), slices.Clone(e.Call.Args)
	return e, true
}
