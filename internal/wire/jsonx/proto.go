package jsonx

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// This file is for the JSON form of protocol buffers, in which Google's APIs are written.

// CamelCase turns "function_call" into "functionCall". Either names the same field.
func CamelCase(key string) string {
	if !strings.Contains(key, "_") {
		return key
	}
	words := strings.Split(key, "_")
	for i, word := range words[1:] {
		if word == "" || word[0] < 'a' || word[0] > 'z' {
			return key
		}
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

// InCamelCase respells the object's own keys, and refuses a field that stands in both spellings.
func (o *Object) InCamelCase() *Object {
	seen := make(map[string]bool, len(o.members))
	for i, m := range o.members {
		key := CamelCase(m.key)
		if seen[key] {
			o.failAt(key, "the key %s is there in two spellings: send one", Quote(key))
		}
		seen[key], o.members[i].key = true, key
	}
	return o
}

// Repeated reads a list, of which a single element may stand without brackets.
func (o *Object) Repeated(key string) []jsontext.Value {
	if single := o.Get(key); single.Kind() == '{' {
		return []jsontext.Value{single}
	}
	return o.Items(key)
}
