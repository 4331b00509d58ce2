package events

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

	"github.com/vouchgate/vouchgate/internal/printable"
	"github.com/vouchgate/vouchgate/internal/secret"
)

// maxName bounds ids and the names of sessions, tools, servers and agents.
const maxName = 1024

type member struct {
	key   string
	value jsontext.Value
}

// object is a JSON object whose fields are read one by one. It keeps the first
// error, and a null counts as an absent field.
type object struct {
	members []member
	err     error
}

// parseObject refuses a repeated key at any depth, which two readers could take
// differently. With an error, it still holds the members that could be read.
func parseObject(data []byte) *object {
	members, err := readMembers(data, false)
	if errors.Is(err, jsontext.ErrDuplicateName) {
		members, _ = readMembers(data, true) // the first error is the one to report
	}
	return &object{members: members, err: explainSyntax(err)}
}

func readMembers(data []byte, allowRepeats bool) ([]member, error) {
	// Text cut inside a character is common, and is to be scanned like any other.
	in := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(allowRepeats))
	if token, err := in.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, errors.New("not a JSON object: write one object a line")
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
		key := token.String()
		value, err := in.ReadValue()
		if err != nil {
			return members, err
		}
		end := int(in.InputOffset())
		members = append(members, member{key, data[end-len(value) : end]})
	}
	if len(bytes.TrimSpace(data[in.InputOffset():])) > 0 {
		return members, errors.New("more follows the JSON object: write one object a line")
	}
	return members, nil
}

// explainSyntax words the decoder's errors, which can quote much of the input.
func explainSyntax(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON object is cut short: write it whole on one line")
	case !ok:
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("the key %s is repeated: send it once", quote(syntax.JSONPointer.LastToken()))
	}
	return fmt.Errorf("not valid JSON at byte %d: %s", syntax.ByteOffset+1, printable.Shorten(syntax.Err.Error(), 80))
}

// quote shows a piece of input in a message that will be recorded.
func quote(text string) string {
	text = secret.Mask(text, secret.Find(text, secret.Credential|secret.Personal))
	return strconv.Quote(printable.Shorten(text, 60))
}

func (o *object) fail(format string, args ...any) {
	if o.err == nil {
		o.err = fmt.Errorf(format, args...)
	}
}

// get returns a field of any type, or nil.
func (o *object) get(key string) jsontext.Value {
	var value jsontext.Value
	for _, m := range o.members {
		if m.key == key && m.value.Kind() != 'n' {
			value = m.value
		} else if m.key != key && strings.EqualFold(m.key, key) {
			o.fail("the key %s must be written %q", quote(m.key), key)
		}
	}
	return value
}

// typed returns a field that starts with one of the JSON kinds, or nil.
func (o *object) typed(key, kinds, wanted string) jsontext.Value {
	value := o.get(key)
	if value != nil && !strings.ContainsRune(kinds, rune(value.Kind())) {
		o.fail("%q must be %s", key, wanted)
		return nil
	}
	return value
}

func (o *object) require(key string) {
	if o.get(key) == nil {
		o.fail("%q is missing", key)
	}
}

// refuseOthers fails on any key but those given.
func (o *object) refuseOthers(advice string, known ...string) {
	for _, m := range o.members {
		if !slices.Contains(known, m.key) {
			o.fail("the key %s is not understood: %s", quote(m.key), advice)
		}
	}
}

func (o *object) text(key string) string { return plain(o.typed(key, `"`, "a string")) }

func (o *object) name(key string) string { return o.bounded(key, o.text(key)) }

// id reads a string, or a number as it is written.
func (o *object) id(key string) string {
	return o.bounded(key, plain(o.typed(key, `"0`, "a string or a number")))
}

func (o *object) bounded(key, text string) string {
	if len(text) > maxName {
		o.fail("%q is longer than %d bytes", key, maxName)
		return ""
	}
	return text
}

func (o *object) flag(key string) bool { return o.typed(key, "tf", "true or false").Kind() == 't' }

// nested returns a copy, so that keeping it does not keep the whole line.
func (o *object) nested(key string) json.RawMessage {
	return bytes.Clone(o.typed(key, "{", "a JSON object"))
}

// oneOf reads a string from a short list. It is empty when absent or wrong.
func (o *object) oneOf(key string, choices ...string) string {
	text := o.text(key)
	if o.get(key) != nil && !slices.Contains(choices, text) {
		o.fail("%q is %s: use one of %s", key, quote(text), strings.Join(choices, ", "))
		return ""
	}
	return text
}

func plain(value jsontext.Value) string {
	if value.Kind() != '"' {
		return string(value)
	}
	text, _ := jsontext.AppendUnquote(nil, value) // its only error is invalid UTF-8, which it replaces
	return string(text)
}
