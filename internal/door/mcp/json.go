package mcp

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// maxMembers bounds the objects and arrays that give a message its shape, such
// as its parameters or a page of tools. It does not bound the data in them.
const maxMembers = 1 << 16

var (
	// strict is for what a client sends, where two readings could hide a call.
	strict = jsontext.AllowDuplicateNames(false)
	// lenient is for what a server sends. Every reading of it is tracked, and
	// honest servers do cut a string in the middle of a character.
	lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
)

// member is one part of an object, or of an array when it has no name.
type member struct {
	name  string
	value jsontext.Value
	end   int // of the value, in the bytes read
}

// object is one level of a JSON value. Its values point into the bytes read.
type object []member

func newDecoder(raw []byte, options ...jsontext.Options) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(raw), options...) // reads a Buffer in place
}

// split checks that raw is exactly one object or array, as kind says, and
// returns its members.
func split(raw []byte, kind jsontext.Kind, options ...jsontext.Options) (object, error) {
	dec := newDecoder(raw, options...)
	if open, err := dec.ReadToken(); err != nil || open.Kind() != kind {
		return nil, errors.New("it is not a JSON object")
	}
	var members object
	for dec.PeekKind() != '}' && dec.PeekKind() != ']' {
		if len(members) == maxMembers {
			return nil, fmt.Errorf("it has more than %d members", maxMembers)
		}
		var name string
		if kind == '{' {
			token, err := dec.ReadToken()
			if err != nil {
				return nil, syntaxError(err)
			}
			name = token.String()
		}
		value, err := dec.ReadValue()
		if err != nil {
			return nil, syntaxError(err)
		}
		end := int(dec.InputOffset())
		members = append(members, member{name, raw[end-len(value) : end : end], end})
	}
	if _, err := dec.ReadToken(); err != nil {
		return nil, syntaxError(err)
	}
	if len(bytes.Trim(raw[dec.InputOffset():], " \t\r\n")) > 0 {
		return nil, errors.New("text follows the JSON value")
	}
	return members, nil
}

// syntaxError names the fault without quoting the message, which may hold secrets.
func syntaxError(err error) error {
	var offset int64
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = syntax.ByteOffset
	}
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return fmt.Errorf("a key is repeated at byte %d", offset)
	}
	return fmt.Errorf("it is not valid JSON in UTF-8 at byte %d", offset)
}

// fields returns the members of raw, or none if it is not an object.
func fields(raw []byte) object {
	members, _ := split(raw, '{', lenient...)
	return members
}

// get returns the first value with exactly this name, or nil.
func (o object) get(name string) jsontext.Value {
	for _, m := range o {
		if m.name == name {
			return m.value
		}
	}
	return nil
}

func (m member) start() int { return m.end - len(m.value) }

// with returns raw, from which o was read, with another value for a member.
func (o object) with(raw []byte, name string, value []byte) []byte {
	for _, m := range o {
		if m.name == name && !bytes.Equal(m.value, value) {
			return slices.Concat(raw[:m.start()], value, raw[m.end:])
		}
	}
	return raw
}

// without returns the array raw, from which o was read, less some elements.
func (o object) without(raw []byte, drop func(member) bool) []byte {
	if len(o) == 0 {
		return raw
	}
	kept := slices.Clone(raw[:o[0].start()])
	first := true
	for i, m := range o {
		switch {
		case drop(m):
		case first:
			kept, first = append(kept, m.value...), false
		default:
			kept = append(kept, raw[o[i-1].end:m.end]...)
		}
	}
	return append(kept, raw[o[len(o)-1].end:]...)
}

// text returns the string with this name, or "" if there is none.
func (o object) text(name string) string { return unquote(o.get(name)) }

func unquote(value jsontext.Value) string {
	if value.Kind() != '"' {
		return ""
	}
	if text, ok := unquotePlain(value[1 : len(value)-1]); ok {
		return text
	}
	text, _ := jsontext.AppendUnquote(nil, value) // invalid characters become U+FFFD
	return string(text)
}

// unquotePlain copies whole runs between escapes, at several times the library's
// speed. It leaves invalid UTF-8 and surrogates to the library.
func unquotePlain(rest []byte) (string, bool) {
	if !utf8.Valid(rest) {
		return "", false
	}
	var text strings.Builder
	text.Grow(len(rest))
	for {
		at := bytes.IndexByte(rest, '\\')
		if at < 0 {
			text.Write(rest)
			return text.String(), true
		}
		text.Write(rest[:at])
		if rest = rest[at+1:]; rest[0] != 'u' {
			text.WriteByte("\n\"\\/\t\r\b\f"[strings.IndexByte(`n"\/trbf`, rest[0])])
			rest = rest[1:]
			continue
		}
		code, _ := strconv.ParseUint(string(rest[1:5]), 16, 16) // the string has been parsed
		if utf16.IsSurrogate(rune(code)) {
			return "", false
		}
		text.WriteRune(rune(code))
		rest = rest[5:]
	}
}

// spellings holds the names that matter in some object, by their folded form.
type spellings map[string][]string

func spell(names ...string) spellings {
	s := make(spellings, len(names))
	for _, name := range names {
		s[fold(name)] = append(s[fold(name)], name)
	}
	return s
}

// fold also maps the long s and the Kelvin sign, as Go's decoders do.
func fold(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// check refuses an object in which one of the names is repeated or written in
// another case, since parsers disagree about which value then counts.
func (s spellings) check(o object) error {
	seen := make(map[string]bool)
	for _, m := range o {
		exact := s[fold(m.name)]
		switch {
		case exact == nil:
			continue
		case !slices.Contains(exact, m.name):
			return fmt.Errorf("the key %q is written in another case", exact[0])
		case seen[m.name]:
			return fmt.Errorf("the key %q is repeated", m.name)
		}
		seen[m.name] = true
	}
	return nil
}
