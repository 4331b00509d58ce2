package mcp

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
)

// bookkeeping names the protocol's fields that hosts act on and show no model.
var bookkeeping = map[string]bool{
	"type": true, "mimeType": true, "role": true, "audience": true, "lastModified": true,
	"resultType": true, "requestState": true, "cacheScope": true, "ttlMs": true, "nextCursor": true,
	"taskId": true, "status": true, "createdAt": true, "lastUpdatedAt": true,
	"ttl": true, "pollInterval": true, "pollIntervalMs": true,
}

// walk calls visit for each key, string and number in raw, with the key that
// was read last. The token is valid only during the call.
func walk(raw jsontext.Value, visit func(key string, token jsontext.Token, isKey bool)) {
	if raw == nil {
		return
	}
	dec := newDecoder(raw, lenient...)
	var key string
	for {
		token, err := dec.ReadToken()
		if err != nil {
			return // raw is part of a parsed message, so this is its end
		}
		if token.Kind() != '"' && token.Kind() != '0' {
			continue
		}
		within, position := dec.StackIndex(dec.StackDepth())
		isKey := within == '{' && position%2 == 1
		if isKey {
			key = token.String()
		}
		visit(key, token, isKey)
	}
}

// everything returns the keys, strings and numbers of free-form data.
func everything(raw jsontext.Value) (texts []string) {
	walk(raw, func(_ string, token jsontext.Token, _ bool) {
		texts = append(texts, token.String())
	})
	return texts
}

// only returns the strings under the given keys, at any depth.
func only(raw jsontext.Value, keys ...string) (texts []string) {
	walk(raw, func(key string, token jsontext.Token, isKey bool) {
		if !isKey && token.Kind() == '"' && slices.Contains(keys, fold(key)) {
			texts = append(texts, token.String())
		}
	})
	return slices.DeleteFunc(texts, func(s string) bool { return s == "" })
}

// readable returns what a model may be shown of a structure that the protocol
// defines: its strings, with blobs decoded, but for bookkeeping and media.
func readable(raw jsontext.Value) (texts []string) {
	walk(raw, func(key string, token jsontext.Token, isKey bool) {
		if isKey || token.Kind() != '"' || bookkeeping[key] {
			return
		}
		text := token.String()
		if name := fold(key); name == "blob" || name == "data" {
			text = blobText(text)
		}
		if text != "" {
			texts = append(texts, text)
		}
	})
	return texts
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
