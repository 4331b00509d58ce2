package mcp

import (
	"bytes"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
)

// token is a key or a value in a JSON text.
type token struct {
	// path holds the keys that lead to it, its own too. It passes through arrays.
	path  []string
	value jsontext.Value
	end   int
	isKey bool
	// whole is false for an element of an array.
	whole bool
}

func (t token) start() int { return t.end - len(t.value) }

// key returns the nearest key, or "".
func (t token) key() string { return t.step(len(t.path) - 1) }

func (t token) step(i int) string {
	if i < 0 || i >= len(t.path) {
		return ""
	}
	return t.path[i]
}

// walk visits each key and value of raw, an object or array after its members.
// Raw must have been parsed: not checking it again lets walk leap over strings.
func walk(raw []byte, visit func(token)) {
	var path []string
	var open []int
	wantKey := false
	for at := 0; at < len(raw); {
		start, c := at, raw[at]
		at++
		switch c {
		case ' ', '\t', '\r', '\n', ':':
			continue
		case ',':
			wantKey = raw[open[len(open)-1]] == '{'
			continue
		case '{', '[':
			if open, wantKey = append(open, start), c == '{'; wantKey {
				path = append(path, "")
			}
			continue
		case '}', ']':
			if start, open, wantKey = open[len(open)-1], open[:len(open)-1], false; c == '}' {
				path = path[:len(path)-1]
			}
		case '"':
			if at = stringEnd(raw, at); wantKey {
				path[len(path)-1] = unquote(raw[start:at])
			}
		default:
			for at < len(raw) && strings.IndexByte(",]} \t\r\n", raw[at]) < 0 {
				at++
			}
		}
		visit(token{path, raw[start:at:at], at, wantKey, len(open) == 0 || raw[open[len(open)-1]] == '{'})
		wantKey = false
	}
}

// stringEnd returns the offset after the quote that closes a string.
func stringEnd(raw []byte, at int) int {
	for {
		at += bytes.IndexByte(raw[at:], '"') + 1
		slashes := 0
		for raw[at-2-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return at
		}
	}
}

// everything returns the keys and strings of free-form data.
func everything(raw jsontext.Value) (texts []string) {
	walk(raw, func(t token) {
		if t.value.Kind() == '"' {
			texts = append(texts, unquote(t.value))
		}
	})
	return texts
}

// sameJSON reports whether text is data again, apart from its layout.
func sameJSON(text string, data []byte) bool {
	if len(data) == 0 || !strings.HasPrefix(text, string(data[:1])) {
		return false
	}
	a, b := jsontext.Value(text), jsontext.Value(data)
	if bytes.Equal(a, b) {
		return true
	}
	b = b.Clone()
	return a.Compact() == nil && b.Compact() == nil && bytes.Equal(a, b)
}

var standardAlphabet = strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "")

// blobText returns the text in a base64 blob, "" if it is binary, and the blob
// itself if it is not base64. It goes by the bytes, as servers guess MIME types.
func blobText(blob string) string {
	data, err := base64.StdEncoding.DecodeString(blob)
	if err != nil {
		if data, err = base64.RawStdEncoding.DecodeString(standardAlphabet.Replace(blob)); err != nil {
			return blob
		}
	}
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		if decoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	if !utf8.Valid(data) && !mostlyText(data) {
		return ""
	}
	return string(bytes.ToValidUTF8(data, []byte("\ufffd")))
}

// mostlyText tells text with stray bytes, or in Latin-1, from compressed data,
// of which about half is not text.
func mostlyText(data []byte) bool {
	stray := 0
	for rest := data; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		if r < '\t' || r == utf8.RuneError {
			stray++
		}
		rest = rest[size:]
	}
	return stray <= len(data)/4
}
