package jsonx

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// ParseList reads a list of at most so many elements, leniently.
func ParseList(data []byte, most int) ([]jsontext.Value, error) {
	if jsontext.Value(data).Kind() == '[' && Valid(data) {
		if elements, fits := split(data, most); fits {
			return elements, nil
		}
	}
	return nil, fmt.Errorf("it is not a JSON list of at most %d members", most)
}

// split returns the elements of a valid list without copying them, unless there are too many. Any other value has none.
func split(list jsontext.Value, most int) (elements []jsontext.Value, fits bool) {
	if list.Kind() != '[' {
		return nil, true
	}
	for rest := list[bytes.IndexByte(list, '[')+1:]; len(elements) <= most; {
		rest = bytes.TrimLeft(rest, ","+whiteSpace)
		if rest[0] == ']' {
			return elements, true
		}
		element := Leading(rest)
		elements, rest = append(elements, element), rest[len(element):]
	}
	return nil, false
}

// Elements returns the parts of a list that has been parsed. Any other value has none.
func Elements(list []byte) []jsontext.Value {
	elements, _ := split(list, len(list))
	return elements
}

// Items reads a field that is a list.
func (o *Object) Items(key string) []jsontext.Value {
	elements, fits := split(o.Typed(key, "[", "a list"), maxMembers)
	if !fits {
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
