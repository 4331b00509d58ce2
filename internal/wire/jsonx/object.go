// Package jsonx reads the fields of a JSON object one by one, and refuses
// what two readers could take differently.
package jsonx

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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

// Parse refuses a repeated key at any depth, which two readers could take
// differently. With an error, it still holds the members that could be read.
func Parse(data []byte) *Object {
	if hasTooManyKeys(data) {
		members, _ := readMembers(data, true) // the size is the error to report
		return &Object{members: members, Err: fmt.Errorf("an object has more than %d keys: send less at a time", maxKeys)}
	}
	members, err := readMembers(data, false)
	if errors.Is(err, jsontext.ErrDuplicateName) {
		members, _ = readMembers(data, true) // the first error is the one to report
	}
	return &Object{members: members, Err: explainSyntax(err)}
}

func hasTooManyKeys(data []byte) bool {
	if len(data) <= maxKeys || bytes.Count(data, []byte(":")) <= maxKeys {
		return false
	}
	in := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for {
		if _, err := in.ReadToken(); err != nil {
			return false
		}
		if kind, tokens := in.StackIndex(in.StackDepth()); kind == '{' && tokens > 2*maxKeys {
			return true
		}
	}
}

// ParseShallow refuses a repeated key in the object itself, and leaves those in
// its values to whoever reads them.
func ParseShallow(data []byte) *Object {
	members, err := readMembers(data, true)
	o := &Object{members: members, Err: explainSyntax(err)}
	seen := make(map[string]bool, len(members))
	for _, m := range members {
		if seen[m.key] && o.Err == nil {
			o.Err = repeated(m.key)
		}
		seen[m.key] = true
	}
	return o
}

// Has reports whether a field is there, even as null.
func (o *Object) Has(key string) bool {
	return slices.ContainsFunc(o.members, func(m member) bool { return m.key == key })
}

func repeated(key string) error {
	return fmt.Errorf("the key %s is repeated: send it once", Quote(key))
}

func readMembers(data []byte, allowRepeats bool) ([]member, error) {
	// Text cut inside a character is common, and is to be scanned like any other.
	return readMembersWith(data, maxMembers, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(allowRepeats))
}

func readMembersWith(data []byte, most int, options ...jsontext.Options) ([]member, error) {
	if bytes.IndexByte(data[:min(len(data), 2)], 0) >= 0 {
		return nil, fmt.Errorf("%w, since it is binary, UTF-32, or UTF-16 without a byte-order mark: send UTF-8", ErrNotObject)
	}
	in := jsontext.NewDecoder(bytes.NewBuffer(data), options...)
	if token, err := in.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, ErrNotObject
	}
	var members []member
	for {
		token, err := in.ReadToken()
		if err != nil {
			return members, err
		}
		if token.Kind() == '}' {
			break
		}
		if len(members) == most {
			return members, fmt.Errorf("an object has more than %d members: send less at a time", most)
		}
		key := token.String()
		value, err := in.ReadValue()
		if err != nil {
			return members, err
		}
		end := int(in.InputOffset())
		members = append(members, member{key, data[end-len(value) : end]})
	}
	if len(bytes.TrimSpace(data[in.InputOffset():])) > 0 {
		return members, fmt.Errorf("%w, since more follows the JSON object", ErrNotObject)
	}
	return members, nil
}

// explainSyntax words the decoder's errors, which can quote much of the input.
func explainSyntax(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON object is cut short: send it whole")
	case !ok:
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return repeated(syntax.JSONPointer.LastToken())
	}
	return fmt.Errorf("not valid JSON at byte %d: %s", syntax.ByteOffset+1, printable.Shorten(syntax.Err.Error(), 80))
}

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

// List returns the elements of a list.
func (o *Object) List(key string) []json.RawMessage {
	var elements []json.RawMessage
	for _, element := range o.Items(key) {
		elements = append(elements, json.RawMessage(element))
	}
	return elements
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
