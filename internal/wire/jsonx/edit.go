package jsonx

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Set replaces or adds a field, whose value is valid JSON. Nil removes it.
func (o *Object) Set(key string, value []byte) *Object {
	if value == nil {
		return o.Delete(key)
	} else if i := slices.IndexFunc(o.members, func(m member) bool { return m.key == key }); i >= 0 {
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

// Edit returns a valid value with what change returns in the place of each token, and otherwise byte
// for byte. Nil keeps a token, and what holds a changed one stays. It returns raw itself if all stay.
func Edit(raw []byte, change func(Token) []byte) []byte {
	var edited []byte
	copied := 0
	Walk(raw, func(t Token) {
		if other := change(t); other != nil && t.Start() >= copied {
			edited, copied = append(append(edited, raw[copied:t.Start()]...), other...), t.End
		}
	})
	if copied == 0 {
		return raw
	}
	return append(edited, raw[copied:]...)
}

// Rewrite is [Edit] for the strings that are no keys. Key is the nearest one.
func Rewrite(raw []byte, change func(key, text string) string) []byte {
	return Edit(raw, func(t Token) []byte {
		if t.IsKey || !t.IsString() {
			return nil
		}
		text := Unquote(t.Value)
		if other := change(t.Key(), text); other != text {
			return Encode(other)
		}
		return nil
	})
}

// Replace is [Edit] for the value of one of an object's own keys.
func Replace(object []byte, key string, value []byte) []byte {
	return Edit(object, func(t Token) []byte {
		if isMember := len(t.Path) == 1 && t.Whole && !t.IsKey; isMember && t.Key() == key {
			return value
		}
		return nil
	})
}
