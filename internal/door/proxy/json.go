package proxy

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

type (
	object = map[string]any
	digest = [sha256.Size]byte
	value  = jsontext.Value
)

func encode(v any) value {
	encoded, _ := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true)) // what has parsed can be written
	return encoded
}

func list(elements ...value) value { return enclose('[', elements, ']') }

func enclose(opening byte, elements []value, closing byte) value {
	b := []byte{opening}
	for i, element := range elements {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(b, element...)
	}
	return append(b, closing)
}

func digestOf(parts ...string) digest {
	hash := sha256.New()
	for _, part := range parts {
		_ = binary.Write(hash, binary.BigEndian, int64(len(part))) // a hash does not fail
		_, _ = io.WriteString(hash, part)
	}
	return digest(hash.Sum(nil))
}

// parser remembers the objects that it has opened, so that one check finds a fault in any.
type parser struct {
	opened []*jsonx.Object
	failed error
}

// root refuses a repeated key at any depth, which client and proxy could read differently.
func (p *parser) root(data []byte) *jsonx.Object {
	p.opened = append(p.opened, jsonx.Parse(data))
	return p.opened[len(p.opened)-1]
}

// open reads an object within a root. An absent one is empty.
func (p *parser) open(data value) *jsonx.Object {
	if data == nil {
		return new(jsonx.Object)
	}
	return p.root(data)
}

// elements reads a list of bounded length. Anything else has none.
func (p *parser) elements(raw value) []value {
	if raw.Kind() != '[' {
		return nil
	}
	holder := new(jsonx.Object).Set("content", raw)
	elements := holder.Items("content")
	p.fail(holder.Err)
	return elements
}

func (p *parser) fail(err error) { p.failed = cmp.Or(p.failed, err) }

// err returns the first fault. Ask once the objects so far have been read: they are no
// longer watched.
func (p *parser) err() error {
	for _, o := range p.opened {
		p.failed = cmp.Or(p.failed, o.Err)
	}
	p.opened = p.opened[:0]
	return p.failed
}

// place is the keys and indexes that lead to a value.
type place []any

func (p place) then(steps ...any) place { return append(p[:len(p):len(p)], steps...) }

// edit puts a value at a place that exists.
type edit struct {
	at   place
	with value
}

// edited reads each level once, however many edits there are. Of two at one place, the later counts.
func edited(raw value, edits []edit) value {
	below := map[any][]edit{}
	for _, e := range edits {
		if len(e.at) == 0 {
			raw = e.with
		} else {
			below[e.at[0]] = append(below[e.at[0]], edit{e.at[1:], e.with})
		}
	}
	switch {
	case len(below) == 0:
		return raw
	case raw.Kind() == '[':
		elements := jsonx.Elements(raw)
		for i := range elements {
			elements[i] = edited(elements[i], below[i])
		}
		return list(elements...)
	}
	var members []value
	for key, member := range jsonx.Parse(raw).All() {
		members = append(members, slices.Concat(encode(key), value(":"), edited(member, below[key])))
	}
	return enclose('{', members, '}')
}

// lenient reads JSON whose faults are for others to find.
var lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

// eachString yields the keys and strings of a value.
func eachString(raw []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		in := jsontext.NewDecoder(bytes.NewBuffer(raw), lenient...)
		for {
			token, err := in.ReadToken()
			if err != nil || token.Kind() == '"' && !yield(token.String()) {
				return
			}
		}
	}
}

// stringsIn returns the keys and strings of a value, each on a line.
func stringsIn(raw []byte) string {
	var lines strings.Builder
	for text := range eachString(raw) {
		lines.WriteString(text + "\n")
	}
	return lines.String()
}

// sameJSON sees through the spacing and order that an SDK changes.
func sameJSON(a, b value) bool {
	if bytes.Equal(a, b) {
		return true
	}
	a, b = a.Clone(), b.Clone()
	exact := jsontext.CanonicalizeRawInts(false)
	return a.Canonicalize(exact) == nil && b.Canonicalize(exact) == nil && bytes.Equal(a, b)
}
