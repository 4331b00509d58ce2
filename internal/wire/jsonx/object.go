// Package jsonx reads the fields of a JSON object one by one, and refuses
// what two readers could take differently.
package jsonx

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/redact"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

// maxName bounds ids and the names of sessions, tools, servers and agents.
const maxName = 1024

// maxMembers bounds an object or list that is taken apart, whose shortest members cost
// far more in memory than in JSON.
const maxMembers = 1 << 18

// maxKeys bounds any object inside, since all its keys are kept to find a repeat.
const maxKeys = 1 << 21

// ErrNotObject says that the input is something else than one object.
var ErrNotObject = errors.New("not a JSON object")

type member struct {
	key   string
	value jsontext.Value
}

// Object is a JSON object whose fields are read one by one. A null counts as an
// absent field.
type Object struct {
	members []member
	// Err is the first error met, and Field the key that it is about, if there is one.
	Err   error
	Field string
}

// Has reports whether a field is there, even as null.
func (o *Object) Has(key string) bool { return o.At(key) != nil }

// Quote shows a piece of input in a message that will be recorded.
func Quote(text string) string {
	text = secret.MaskAll(redact.Text(text), secret.Personal)
	return strconv.Quote(printable.Shorten(text, 60))
}

// Fail notes an error, unless there is one already.
func (o *Object) Fail(format string, args ...any) {
	if o.Err == nil {
		o.Err = fmt.Errorf(format, args...)
	}
}

func (o *Object) failAt(key, format string, args ...any) {
	if o.Err == nil {
		o.Field = printable.Shorten(key, 60)
		o.Fail(format, args...)
	}
}

// Get returns a field of any type, or nil.
func (o *Object) Get(key string) jsontext.Value {
	var value jsontext.Value
	for _, m := range o.members {
		if m.key == key && m.value.Kind() != 'n' {
			value = m.value
		} else if m.key != key && strings.EqualFold(m.key, key) {
			o.failAt(key, "the key %s must be written %q", Quote(m.key), key)
		}
	}
	return value
}

// Typed returns a field that starts with one of the JSON kinds, or nil.
func (o *Object) Typed(key, kinds, wanted string) jsontext.Value {
	value := o.Get(key)
	if value != nil && !strings.ContainsRune(kinds, rune(value.Kind())) {
		o.failAt(key, "%q must be %s", key, wanted)
		return nil
	}
	return value
}

// Require fails if a field is absent.
func (o *Object) Require(key string) {
	if o.Get(key) == nil {
		o.failAt(key, "%q is missing", key)
	}
}

// RefuseOthers fails on any key but those given.
func (o *Object) RefuseOthers(advice string, known ...string) {
	for _, m := range o.members {
		if !slices.Contains(known, m.key) {
			o.failAt(m.key, "the key %s is not understood: %s", Quote(m.key), advice)
		}
	}
}

// Text reads a string.
func (o *Object) Text(key string) string { return Unquote(o.Typed(key, `"`, "a string")) }

// Name reads a string of bounded length.
func (o *Object) Name(key string) string { return o.bounded(key, o.Text(key)) }

// ID reads a string, or a number as it is written.
func (o *Object) ID(key string) string {
	return o.bounded(key, Unquote(o.Typed(key, `"0`, "a string or a number")))
}

func (o *Object) bounded(key, text string) string {
	if len(text) > maxName {
		o.failAt(key, "%q is longer than %d bytes", key, maxName)
		return ""
	}
	return text
}

// Flag reads a boolean.
func (o *Object) Flag(key string) bool { return o.Typed(key, "tf", "true or false").Kind() == 't' }

// Nested returns a copy of an object, so that keeping it does not keep the input.
func (o *Object) Nested(key string) json.RawMessage {
	return bytes.Clone(o.Typed(key, "{", "a JSON object"))
}

// OneOf reads a string from a short list. It is empty when absent or wrong.
func (o *Object) OneOf(key string, choices ...string) string {
	text := o.Text(key)
	if o.Get(key) != nil && !slices.Contains(choices, text) {
		o.failAt(key, "%q is %s: use one of %s", key, Quote(text), strings.Join(choices, ", "))
		return ""
	}
	return text
}

// At follows keys, each spelled exactly, and returns the first value there, or nil.
func (o *Object) At(key string, inner ...string) jsontext.Value {
	i := slices.IndexFunc(o.members, func(m member) bool { return m.key == key })
	switch {
	case i < 0:
		return nil
	case len(inner) == 0:
		return o.members[i].value
	}
	return Fields(o.members[i].value).At(inner[0], inner[1:]...)
}

// TextAt is At for a string. It returns "" for any other value.
func (o *Object) TextAt(key string, inner ...string) string {
	if value := o.At(key, inner...); value.Kind() == '"' {
		return Unquote(value)
	}
	return ""
}

// Len returns the number of fields.
func (o *Object) Len() int { return len(o.members) }

// All yields each key and its value.
func (o *Object) All() iter.Seq2[string, jsontext.Value] {
	return func(yield func(string, jsontext.Value) bool) {
		for _, m := range o.members {
			if !yield(m.key, m.value) {
				return
			}
		}
	}
}
