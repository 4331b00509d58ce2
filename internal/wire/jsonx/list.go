package jsonx

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// ParseList reads a list of at most so many elements, leniently and without copying them.
func ParseList(data []byte, most int) (elements []jsontext.Value, err error) {
	in := jsontext.NewDecoder(bytes.NewBuffer(data), Lenient...)
	opening, err := in.ReadToken()
	isList := err == nil && opening.Kind() == '['
	for isList && in.PeekKind() != ']' && len(elements) < most {
		value, err := in.ReadValue()
		isList = err == nil
		end := int(in.InputOffset())
		elements = append(elements, data[end-len(value):end:end])
	}
	if !isList || string(bytes.Trim(data[in.InputOffset():], whiteSpace)) != "]" {
		return nil, fmt.Errorf("it is not a JSON list of at most %d members", most)
	}
	return elements, nil
}

// Elements returns the parts of a list that has been parsed. Any other value has none.
func Elements(list []byte) []jsontext.Value {
	elements, _ := ParseList(list, len(list))
	return elements
}

// Items reads a field that is a list.
func (o *Object) Items(key string) []jsontext.Value {
	list := o.Typed(key, "[", "a list")
	if list == nil {
		return nil
	}
	elements, err := ParseList(list, maxMembers)
	if err != nil {
		o.failAt(key, "%q has more than %d members: send less at a time", key, maxMembers)
	}
	return elements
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

// EditList returns a valid list with each element as edit returns it, or without it for nil.
// The spacing stays.
func EditList(list []byte, edit func(jsontext.Value) []byte) []byte {
	afterBracket := list[bytes.IndexByte(list, '[')+1:]
	opening := len(list) - len(bytes.TrimLeft(afterBracket, whiteSpace))
	edited, end := slices.Clone(list[:opening]), opening
	for _, element := range Elements(list) {
		separator := list[end : len(list)-len(bytes.TrimLeft(list[end:], ","+whiteSpace))]
		end += len(separator) + len(element)
		if len(edited) == opening {
			separator = nil
		}
		if other := edit(element); other != nil {
			edited = append(append(edited, separator...), other...)
		}
	}
	return append(edited, list[end:]...)
}
