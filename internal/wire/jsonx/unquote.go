package jsonx

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Unquote returns the text of a string, and any other value as it is written.
// The value must have been parsed.
func Unquote(value jsontext.Value) string {
	if value.Kind() != '"' {
		return string(value)
	}
	if text, ok := unquotePlain(value); ok {
		return text
	}
	text, _ := jsontext.AppendUnquote(nil, value) // its only error is invalid UTF-8, which it replaces
	return string(text)
}

// unquotePlain copies whole runs between escapes, at over twice the library's
// speed. It leaves invalid UTF-8 and surrogates to the library.
func unquotePlain(quoted []byte) (string, bool) {
	const escapes, meanings = `n"\/trbf`, "\n\"\\/\t\r\b\f"
	rest, closed := bytes.CutSuffix(quoted[1:], []byte(`"`))
	if quoted[0] != '"' || !closed || !utf8.Valid(rest) {
		return "", false
	}
	var text strings.Builder
	text.Grow(len(rest))
	for {
		at := bytes.IndexByte(rest, '\\')
		if at < 0 {
			text.Write(rest)
			return text.String(), true
		}
		text.Write(rest[:at])
		rest = rest[at+1:]
		if rest[0] != 'u' {
			text.WriteByte(meanings[strings.IndexByte(escapes, rest[0])])
			rest = rest[1:]
			continue
		}
		code, _ := strconv.ParseUint(string(rest[1:5]), 16, 16) // the string has been parsed
		if utf16.IsSurrogate(rune(code)) {
			return "", false
		}
		text.WriteRune(rune(code))
		rest = rest[5:]
	}
}
