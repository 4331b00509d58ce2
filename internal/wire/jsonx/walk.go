package jsonx

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Lenient reads what a tool may well return: half a character, or a key twice.
var Lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

const whiteSpace = " \t\r\n"

// Valid reports whether raw is one JSON value, read leniently.
func Valid(raw []byte) bool { return jsontext.Value(raw).IsValid(Lenient...) }

// Map is a JSON object that is being written.
type Map = map[string]any

// Encode writes plain data: strings, numbers, valid JSON, and lists, maps and structs of those.
func Encode(value any) jsontext.Value {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err) // it was not plain data
	}
	return encoded
}

// Compose is [Encode] for what is passed on: the strings of any JSON in it keep their spelling.
func Compose(value any) jsontext.Value {
	composed, _ := jsonv2.Marshal(value, jsonv2.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true)) // what has parsed can be written
	return composed
}

// Canonical spells a value the same however it was ordered, spaced or escaped. Numbers stay
// as written, so that no two are taken for one. What is not valid JSON stays as it is.
func Canonical(raw []byte) []byte {
	value := jsontext.Value(slices.Clone(raw))
	if value.Format(jsontext.ReorderRawObjects(true)) != nil {
		return raw
	}
	return value
}

// Token is a key or a value in a JSON text.
type Token struct {
	// Path holds the keys that lead to it, its own too. It passes through lists.
	Path  []string
	Value jsontext.Value
	End   int
	IsKey bool
	// Whole is false for an element of a list.
	Whole bool
}

// Start returns the token's offset.
func (t Token) Start() int { return t.End - len(t.Value) }

// IsString reports whether the token is a key or a string.
func (t Token) IsString() bool { return t.Value[0] == '"' }

// Key returns the nearest key, or "".
func (t Token) Key() string { return t.Step(len(t.Path) - 1) }

// Step returns one key of the path, or "".
func (t Token) Step(i int) string {
	if i < 0 || i >= len(t.Path) {
		return ""
	}
	return t.Path[i]
}

// Walk visits each key and value of raw, an object or list after its members.
// Raw must be valid or empty: not checking it again lets Walk leap over strings.
func Walk(raw []byte, visit func(Token)) {
	var path []string
	var open []int
	wantKey := false
	for at := 0; at < len(raw); {
		start, c := at, raw[at]
		at++
		switch c {
		case ' ', '\t', '\r', '\n', ':':
			continue
		case ',':
			wantKey = raw[open[len(open)-1]] == '{'
			continue
		case '{', '[':
			open, wantKey = append(open, start), c == '{'
			if wantKey {
				path = append(path, "")
			}
			continue
		case '}', ']':
			start, open, wantKey = open[len(open)-1], open[:len(open)-1], false
			if c == '}' {
				path = path[:len(path)-1]
			}
		case '"':
			at = stringEnd(raw, at)
			if wantKey {
				path[len(path)-1] = Unquote(raw[start:at])
			}
		default:
			at = start + len(Leading(raw[start:]))
		}
		visit(Token{path, raw[start:at:at], at, wantKey, len(open) == 0 || raw[open[len(open)-1]] == '{'})
		wantKey = false
	}
}

// Leading returns the value at the very start of rest, which is the end of some valid JSON.
func Leading(rest []byte) jsontext.Value {
	for at, depth := 0, 0; at < len(rest); at++ {
		switch c := rest[at]; {
		case c == '"':
			at = stringEnd(rest, at+1) - 1
		case c == '{' || c == '[':
			depth++
		case depth == 0 && strings.IndexByte(",]}"+whiteSpace, c) >= 0:
			return rest[:at:at]
		case c == '}' || c == ']':
			depth--
		}
	}
	return rest
}

// stringEnd returns the offset after the quote that closes a string.
func stringEnd(raw []byte, at int) int {
	for {
		at += bytes.IndexByte(raw[at:], '"') + 1
		slashes := 0
		for raw[at-2-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return at
		}
	}
}

// Strings returns the keys and strings of a valid value.
func Strings(raw []byte) (texts []string) {
	Walk(raw, func(t Token) {
		if t.IsString() {
			texts = append(texts, Unquote(t.Value))
		}
	})
	return texts
}
