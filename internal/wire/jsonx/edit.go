package jsonx

import (
	"bytes"
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Elements returns the parts of a list that has been parsed, without copying them.
func Elements(list []byte) []jsontext.Value { return firstElements(list, len(list)) }

func firstElements(list []byte, most int) (elements []jsontext.Value) {
	in := jsontext.NewDecoder(bytes.NewBuffer(list), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if token, err := in.ReadToken(); err != nil || token.Kind() != '[' {
		return nil
	}
	for in.PeekKind() != ']' && len(elements) < most {
		value, err := in.ReadValue()
		if err != nil {
			break
		}
		end := int(in.InputOffset())
		elements = append(elements, list[end-len(value):end:end])
	}
	return elements
}

// Items reads a list, without copying its elements.
func (o *Object) Items(key string) []jsontext.Value {
	elements := firstElements(o.Typed(key, "[", "a list"), maxMembers+1)
	if len(elements) > maxMembers {
		o.failAt(key, "%q has more than %d members: send less at a time", key, maxMembers)
		return nil
	}
	return elements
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

// Set replaces or adds a field, whose value is JSON.
func (o *Object) Set(key string, value []byte) *Object {
	if i := slices.IndexFunc(o.members, func(m member) bool { return m.key == key }); i >= 0 {
		o.members[i].value = value
	} else {
		o.members = append(o.members, member{key, value})
	}
	return o
}

// Delete removes a field.
func (o *Object) Delete(key string) *Object {
	o.members = slices.DeleteFunc(o.members, func(m member) bool { return m.key == key })
	return o
}

// Bytes writes the object, with its keys in order and its values as they were spelled.
func (o *Object) Bytes() jsontext.Value {
	size := len("{}")
	for _, m := range o.members {
		size += len(m.key) + len(m.value) + len(`"":,`)
	}
	b := append(make([]byte, 0, size), '{')
	for i, m := range o.members {
		if i > 0 {
			b = append(b, ',')
		}
		b, _ = jsontext.AppendQuote(b, m.key) // its only error is invalid UTF-8, which it replaces
		b = append(append(b, ':'), m.value...)
	}
	return append(b, '}')
}
