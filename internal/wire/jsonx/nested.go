package jsonx

import (
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Nest takes nested objects apart and remembers them, so that one check finds a fault in any.
type Nest struct {
	opened []*Object
	failed error
}

// Open is [Parse], for which an absent object is an empty one.
func (n *Nest) Open(data []byte) *Object {
	if data == nil {
		return new(Object)
	}
	n.opened = append(n.opened, Parse(data))
	return n.opened[len(n.opened)-1]
}

// OpenShallow is Open with [ParseShallow].
func (n *Nest) OpenShallow(data []byte) *Object {
	n.opened = append(n.opened, ParseShallow(data))
	return n.opened[len(n.opened)-1]
}

// Elements reads a list of bounded length. Anything else has none.
func (n *Nest) Elements(raw jsontext.Value) []jsontext.Value {
	if raw.Kind() != '[' {
		return nil
	}
	holder := new(Object).Set("content", raw)
	elements := holder.Items("content")
	n.Fail(holder.Err)
	return elements
}

// Fail notes an error, unless it is nil or there is one already.
func (n *Nest) Fail(err error) { n.failed = cmp.Or(n.failed, err) }

// Failed reports whether a fault is known. It does not look into the objects.
func (n *Nest) Failed() bool { return n.failed != nil }

// Err returns the first fault. Ask once the objects so far have been read: that ends the watch on them.
func (n *Nest) Err() error {
	for _, o := range n.opened {
		n.Fail(o.Err)
	}
	n.opened = n.opened[:0]
	return n.failed
}

// Compose is [Encode] for what is passed on: the strings of any JSON in it keep their spelling.
func Compose(value any) jsontext.Value {
	composed, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true)) // what has parsed can be written
	return composed
}

// ListOf writes a list of values as they are spelled.
func ListOf(elements ...jsontext.Value) jsontext.Value {
	list := []byte{'['}
	for i, element := range elements {
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, element...)
	}
	return append(list, ']')
}
