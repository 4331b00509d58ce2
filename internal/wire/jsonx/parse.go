package jsonx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// Parse refuses a repeated key at any depth, which two readers could take
// differently. With an error, it still holds the members that could be read.
func Parse(data []byte) *Object {
	if hasTooManyKeys(data) {
		return &Object{members: ParseShallow(data).members, Err: fmt.Errorf("an object has more than %d keys: send less at a time", maxKeys)}
	}
	// Text cut inside a character is common, and is to be scanned like any other.
	members, err := readMembers(data, maxMembers, jsontext.AllowInvalidUTF8(true))
	if errors.Is(err, jsontext.ErrDuplicateName) {
		members = ParseShallow(data).members
	}
	return &Object{members: members, Err: explainSyntax(err)}
}

// ParseShallow refuses a repeated key in the object itself, and leaves those in
// its values to whoever reads them.
func ParseShallow(data []byte) *Object {
	members, err := readMembers(data, maxMembers, Lenient...)
	o := &Object{members: members, Err: explainSyntax(err)}
	seen := make(map[string]bool, len(members))
	for _, m := range members {
		if seen[m.key] && o.Err == nil {
			o.Err = repeated(m.key)
		}
		seen[m.key] = true
	}
	return o
}

// ParseWith reads an object of at most so many members. Without options, it refuses
// invalid UTF-8 and a repeated key at any depth. After an error it holds nothing.
func ParseWith(data []byte, most int, options ...jsontext.Options) *Object {
	members, err := readMembers(data, most, options...)
	if err == nil && !bytes.HasSuffix(bytes.TrimRight(data, whiteSpace), []byte("}")) {
		err = ErrNotObject // what follows it is white space only outside JSON
	}
	if err != nil {
		return &Object{Err: explainSyntax(err)}
	}
	return &Object{members: members}
}

// Fields reads an object leniently. Any other value has no members.
func Fields(data []byte) *Object { return ParseWith(data, maxMembers, Lenient...) }

func readMembers(data []byte, most int, options ...jsontext.Options) ([]member, error) {
	if bytes.IndexByte(data[:min(len(data), 2)], 0) >= 0 {
		return nil, fmt.Errorf("%w, since it is binary, UTF-32, or UTF-16 without a byte-order mark: send UTF-8", ErrNotObject)
	}
	in := jsontext.NewDecoder(bytes.NewBuffer(data), options...)
	if token, err := in.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, ErrNotObject
	}
	members := make([]member, 0, 8) // most objects have no more
	for {
		token, err := in.ReadToken()
		if err != nil {
			return members, err
		}
		if token.Kind() == '}' {
			break
		}
		if len(members) == most {
			return members, fmt.Errorf("an object has more than %d members: send less at a time", most)
		}
		key := token.String()
		value, err := in.ReadValue()
		if err != nil {
			return members, err
		}
		end := int(in.InputOffset())
		members = append(members, member{key, data[end-len(value) : end]})
	}
	if len(bytes.TrimSpace(data[in.InputOffset():])) > 0 {
		return members, fmt.Errorf("%w, since more follows the JSON object", ErrNotObject)
	}
	return members, nil
}

func hasTooManyKeys(data []byte) bool {
	if len(data) <= maxKeys || bytes.Count(data, []byte(":")) <= maxKeys {
		return false
	}
	in := jsontext.NewDecoder(bytes.NewBuffer(data), Lenient...)
	for {
		if _, err := in.ReadToken(); err != nil {
			return false
		}
		if kind, tokens := in.StackIndex(in.StackDepth()); kind == '{' && tokens > 2*maxKeys {
			return true
		}
	}
}

func repeated(key string) error {
	return fmt.Errorf("the key %s is repeated: send it once", Quote(key))
}

// explainSyntax words the decoder's errors, which can quote much of the input.
func explainSyntax(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON object is cut short: send it whole")
	case !ok:
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return repeated(syntax.JSONPointer.LastToken())
	}
	return fmt.Errorf("not valid JSON at byte %d: %s", syntax.ByteOffset+1, printable.Shorten(syntax.Err.Error(), 80))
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
