// Package entry is the stored form of one step of a shared session.
//
// An entry is a version, a kind and a flag, a byte each, then two numbers, then every
// field with its length. Users keep such entries, so the format never changes.
package entry

import (
	"encoding/binary"
	"encoding/json"
	"slices"
)

const version = 1

// Kind says what an entry tells of.
type Kind byte

// The kinds are stored: add to the end.
const (
	Request    Kind = iota + 1
	Context         // Flag: trusted
	Trust           // the operator's text
	Protect         // Text: a path
	Definition      // Source: the tool's name; Data: its schema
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
	Remark // Flag: only its identifiers count
)

// KindOf returns an entry's kind without decoding it, or 0 if it has another version.
func KindOf(encoded []byte) Kind {
	if len(encoded) < 3 || encoded[0] != version {
		return 0
	}
	return Kind(encoded[1])
}

// AboutCall reports whether such an entry has a [Call].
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
	Call         Call
	// Setting and Policy number the entries of those kinds under which the call was made.
	Setting, Policy uint64
}

// Call converts to and from the Call of package gate. Authorized is not stored.
type Call struct {
	ID, Tool, Server, Agent string
	Args                    json.RawMessage
	Authorized              bool
	Dir                     string
}

func (e *Entry) strings() [7]*string {
	return [...]*string{&e.Text, &e.Source, &e.Call.ID, &e.Call.Tool, &e.Call.Server, &e.Call.Agent, &e.Call.Dir}
}

// Encode returns the stored form.
func (e *Entry) Encode() []byte {
	const usualRest = 160
	b := append(make([]byte, 0, len(e.Text)+len(e.Data)+len(e.Call.Args)+usualRest), version, byte(e.Kind), 0)
	if e.Flag {
		b[2] = 1
	}
	b = binary.AppendUvarint(binary.AppendUvarint(b, e.Setting), e.Policy)
	for _, field := range e.strings() {
		b = append(binary.AppendUvarint(b, uint64(len(*field))), *field...)
	}
	for _, field := range [][]byte{e.Data, e.Call.Args} {
		b = append(binary.AppendUvarint(b, uint64(len(field))), field...)
	}
	return b
}

// Decode copies each field apart, since a session keeps some.
func Decode(b []byte) (e Entry, ok bool) {
	e.Kind = KindOf(b)
	if e.Kind == 0 {
		return e, false
	}
	e.Flag, b, ok = b[2] == 1, b[3:], true
	number := func() uint64 {
		n, size := binary.Uvarint(b)
		ok, b = ok && size > 0, b[max(0, size):]
		return n
	}
	next := func() (field []byte) {
		n := number()
		ok = ok && n <= uint64(len(b))
		if ok {
			field, b = b[:n], b[n:]
		}
		return field
	}
	e.Setting, e.Policy = number(), number()
	for _, field := range e.strings() {
		*field = string(next())
	}
	e.Data, e.Call.Args = slices.Clone(next()), slices.Clone(next())
	return e, ok && len(b) == 0
}
