// Package transcript reads what was said in a conversation: which words of a message are
// the user's own, and which events a provider's list of messages stands for.
package transcript

import (
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/scan"
)

// Kind says what an event tells. The kinds are stored: add to the end.
type Kind byte

// The kinds.
const (
	Trust    Kind = iota + 1 // the operator's text
	Request                  // the user's words
	Answer                   // the model's words
	Document                 // outside text
	Call
	Result
	Tool // a definition that a message adds
)

// Attachment is the source of outside text within what somebody says.
const Attachment = "attachment"

// Event is one thing that a message tells.
type Event struct {
	Kind Kind
	Text string
	// Source names where a document came from.
	Source string
	// Layout is nil unless some of the Text came out of a PDF or the like.
	Layout *scan.Layout
	// Call holds only the ID in a result, which may have Failed.
	Call   gate.Call
	Failed bool
	Tool   *gate.Tool
	// Alias is another id by which a call's result may come.
	Alias string
	// Guessed marks a request that may as well be the end of the document before it.
	Guessed bool
	// Passages are the strings of the message that hold the Text of a request, document or result.
	Passages []Passage
}

// Digest is the same however the message was spelled, and wherever its cache markers stand.
func (e *Event) Digest() [sha256.Size]byte {
	switch e.Kind {
	case Call:
		return DigestOf("call", e.Call.ID, e.Call.Server, e.Call.Tool, string(jsonx.Canonical(e.Call.Args)))
	case Tool:
		return DigestOf("tool", e.Tool.Server, e.Tool.Name, e.Tool.Description, string(e.Tool.InputSchema), string(e.Tool.Annotations))
	default:
		return DigestOf(fmt.Sprint(e.Kind, e.Failed), e.Call.ID, strings.TrimSpace(e.Text))
	}
}

// DigestOf joins its parts so that they cannot run into each other.
func DigestOf(parts ...string) [sha256.Size]byte {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprint(hash, len(part), ":") // a hash does not fail
		_, _ = io.WriteString(hash, part)
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

// Document returns the text of an event of that kind.
func (e *Event) Document() scan.Document {
	return scan.Document{Text: e.Text, Source: e.Source, Layout: e.Layout}
}

// Result returns what an event of that kind says was returned.
func (e *Event) Result() gate.Result { return gate.Result{Text: e.Text, Error: e.Failed} }

// Listener is a session, as far as every reader of a transcript tells it the same.
type Listener interface {
	Trust(text string)
	Hear(message string) (notice string)
	Answer(text string)
	AddContext(document scan.Document)
}

// Tell passes on an event that is only a text. What becomes of tools, calls and results
// depends on what the session has decided already.
func (e *Event) Tell(session Listener) {
	switch e.Kind {
	case Trust:
		session.Trust(e.Text)
	case Request:
		session.Hear(e.Text)
	case Answer:
		session.Answer(e.Text)
	case Document:
		session.AddContext(e.Document())
	default:
	}
}

// OpenCalls pairs results with their calls, which T stands for.
type OpenCalls[T any] map[string]*T

// Add notes a call. If two that are open share an id, no result can be told to be either's.
func (o OpenCalls[T]) Add(id string, call *T) {
	if _, shared := o[id]; shared {
		call = nil
	}
	o[id] = call
}

// Answer returns the call that a result belongs to, or nil.
func (o OpenCalls[T]) Answer(id string) *T {
	call := o[id]
	delete(o, id)
	return call
}
