package mcp

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

const maxOutline = 16 << 10

// outline keeps the top level of a message that is too large or too broken to
// parse, so that whoever waits for it can be told. Several SDKs write the id
// last, so the beginning of the message would not do.
type outline struct {
	kept              []byte
	depth             int
	stringStart       int
	inString, escaped bool
}

func outlineOf(raw []byte) *outline {
	o := &outline{}
	o.add(raw)
	return o
}

// add takes the next bytes. Nested values and long strings are kept as {}.
func (o *outline) add(chunk []byte) {
	for _, c := range chunk {
		keep := o.depth <= 1
		switch {
		case o.inString:
			o.inString = o.escaped || c != '"'
			o.escaped = !o.escaped && c == '\\'
			if keep && len(o.kept)-o.stringStart >= maxID {
				keep = false
				if !o.inString {
					o.kept = append(o.kept[:o.stringStart], "{}"...)
				}
			}
		case c == '"':
			o.inString, o.stringStart = true, len(o.kept)
		case c == '{' || c == '[':
			o.depth++
		case c == '}' || c == ']':
			o.depth--
			keep = o.depth <= 1
		}
		if keep && len(o.kept) < maxOutline {
			o.kept = append(o.kept, c)
		}
	}
}

// identify returns the message's id, if it has exactly one, and whether it
// looks like a response.
func (o *outline) identify() (id jsontext.Value, isResponse bool) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(o.kept), jsonx.Lenient...)
	if open, err := dec.ReadToken(); err != nil || open.Kind() != '{' {
		return nil, false
	}
	seen := make(map[string]int)
	for dec.PeekKind() == '"' {
		token, err := dec.ReadToken()
		if err != nil {
			break
		}
		name := token.String()
		seen[jsonx.Fold(name)]++
		value, err := dec.ReadValue()
		if err != nil {
			break
		}
		if name == "id" && validID(value) {
			id = value.Clone()
		}
	}
	if seen["id"] != 1 {
		id = nil
	}
	return id, seen["method"] == 0 && seen["result"]+seen["error"] > 0
}
