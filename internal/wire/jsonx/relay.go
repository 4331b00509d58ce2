package jsonx

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// This file is for a relay, which looks into a message and passes its bytes on as they are.

// ParseWith reads an object of at most so many members. Without options, it refuses
// invalid UTF-8 and a repeated key at any depth. After an error it holds nothing.
func ParseWith(data []byte, most int, options ...jsontext.Options) *Object {
	members, err := readMembersWith(data, most, options...)
	if err == nil && !bytes.HasSuffix(bytes.TrimRight(data, " \t\r\n"), []byte("}")) {
		err = ErrNotObject // what follows it is white space only outside JSON
	}
	if err != nil {
		return &Object{Err: explainSyntax(err)}
	}
	return &Object{members: members}
}

// Fields reads an object leniently. Any other value has no members.
func Fields(data []byte) *Object { return ParseWith(data, maxMembers, Lenient...) }

// ParseList reads a list of at most so many elements, leniently.
func ParseList(data []byte, most int) ([]jsontext.Value, error) {
	elements := firstElements(data, most+1)
	if len(elements) > most || jsontext.Value(data).Kind() != '[' || !Valid(data) {
		return nil, fmt.Errorf("it is not a JSON list of at most %d members", most)
	}
	return elements, nil
}

// At follows keys, each spelled exactly, and returns the first value there, or nil.
func (o *Object) At(key string, inner ...string) jsontext.Value {
	i := slices.IndexFunc(o.members, func(m member) bool { return m.key == key })
	switch {
	case i < 0:
		return nil
	case len(inner) == 0:
		return o.members[i].value
	}
	return Fields(o.members[i].value).At(inner[0], inner[1:]...)
}

// TextAt is At for a string. It returns "" for any other value.
func (o *Object) TextAt(key string, inner ...string) string {
	if value := o.At(key, inner...); value.Kind() == '"' {
		return Unquote(value)
	}
	return ""
}

// With returns a copy that ends in this member or, if value is nil, lacks it.
func (o *Object) With(key string, value []byte) *Object {
	other := (&Object{members: slices.Clone(o.members)}).Delete(key)
	if value == nil {
		return other
	}
	return other.Set(key, value)
}

// Replace returns a valid object with another value for a key, and otherwise byte for byte.
func Replace(object []byte, key string, value []byte) []byte {
	replaced := object
	Walk(object, func(t Token) {
		isMember := len(t.Path) == 1 && t.Whole && !t.IsKey
		if isMember && t.Key() == key && !bytes.Equal(t.Value, value) {
			replaced = slices.Concat(object[:t.Start()], value, object[t.End:])
		}
	})
	return replaced
}

// EditList returns a valid list with each element as edit returns it, or without it for nil.
// The spacing stays.
func EditList(list []byte, edit func(jsontext.Value) []byte) []byte {
	afterBracket := list[bytes.IndexByte(list, '[')+1:]
	opening := len(list) - len(bytes.TrimLeft(afterBracket, " \t\r\n"))
	edited, end := slices.Clone(list[:opening]), opening
	for _, element := range Elements(list) {
		separator := list[end : len(list)-len(bytes.TrimLeft(list[end:], ", \t\r\n"))]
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

// Spellings holds the keys that matter in some object, by their folded form.
type Spellings map[string][]string

// Spell returns the spellings of keys.
func Spell(keys ...string) Spellings {
	s := make(Spellings, len(keys))
	for _, key := range keys {
		s[Fold(key)] = append(s[Fold(key)], key)
	}
	return s
}

// Fold ignores case. It also maps the long s and the Kelvin sign, as Go's decoders do.
func Fold(key string) string { return strings.ToLower(strings.ToUpper(key)) }

// Check returns the object's own error, or refuses it if one of the keys is repeated or
// written in another case, since parsers disagree about which value then counts.
func (s Spellings) Check(o *Object) error {
	seen := make(map[string]bool)
	for _, m := range o.members {
		exact := s[Fold(m.key)]
		switch {
		case exact == nil:
			continue
		case !slices.Contains(exact, m.key):
			return fmt.Errorf("the key %q is written in another case", exact[0])
		case seen[m.key]:
			return repeated(m.key)
		}
		seen[m.key] = true
	}
	return o.Err
}
