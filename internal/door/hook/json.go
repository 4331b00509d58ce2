package hook

import (
	"bytes"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// object is a JSON object that is being written.
type object = map[string]any

// lenient reads what a tool may well return: half a character, or a key twice.
var lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // only plain data is encoded, and Run turns a panic into a block
	}
	return data
}

func isString(raw []byte) bool { return len(raw) > 0 && raw[0] == '"' }

// jsonString is a string within a JSON value.
type jsonString struct {
	// field is the latest key before a value.
	field, text string
	isKey       bool
	start, end  int
}

// eachString visits the strings of a valid JSON value.
func eachString(raw []byte, visit func(jsonString)) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(raw), lenient...)
	for field := ""; ; {
		if decoder.PeekKind() != '"' {
			if _, err := decoder.ReadToken(); err != nil {
				return
			}
			continue
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return
		}
		end := int(decoder.InputOffset())
		s := jsonString{field: field, text: jsonx.Unquote(value), start: end - len(value), end: end}
		if within, read := decoder.StackIndex(decoder.StackDepth()); within == '{' && read%2 == 1 {
			field, s.field, s.isKey = s.text, "", true
		}
		visit(s)
	}
}

// rewrite changes the strings of a JSON value, and keeps its keys and its shape.
func rewrite(raw []byte, change func(field, text string) string) []byte {
	var changed []byte
	copied := 0
	eachString(raw, func(s jsonString) {
		if s.isKey {
			return
		}
		if text := change(s.field, s.text); text != s.text {
			changed, copied = append(append(changed, raw[copied:s.start]...), encode(text)...), s.end
		}
	})
	if copied == 0 {
		return raw
	}
	return append(changed, raw[copied:]...)
}
