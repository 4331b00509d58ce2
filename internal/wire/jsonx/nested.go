package jsonx

import (
	"cmp"
	"fmt"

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
	return n.Watch(Parse(data))
}

// Watch adds an object, however it was read.
func (n *Nest) Watch(o *Object) *Object {
	n.opened = append(n.opened, o)
	return o
}

// Elements reads a valid list of bounded length. Anything else has none.
func (n *Nest) Elements(raw jsontext.Value) []jsontext.Value {
	elements, fits := split(raw, maxMembers)
	if !fits {
		n.Fail(fmt.Errorf("a list has more than %d members: send less at a time", maxMembers))
	}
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
