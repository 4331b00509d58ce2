package proxy

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// unread stands for an image or the like, so that the gate knows that outside content was seen.
const unread = "[content that is not text]"

// structureKeys hold nothing that a model reads.
var structureKeys = []string{"type", "id", "call_id", "tool_use_id", "status", "media_type", "detail", "format", "signature", "encrypted_index"}

// isStructure tells a member of an API's own part from a tool's field of the same name.
func isStructure(key string, member value) bool {
	switch {
	case (key == "cache_control" || key == "caller") && member.Kind() == '{':
		for _, setting := range jsonx.Parse(member).All() {
			if !isToken(setting) {
				return false
			}
		}
		return true
	default:
		return slices.Contains(structureKeys, key) && isToken(member)
	}
}

// isToken accepts an id, a media type or base64, and no sentence, address or link.
func isToken(raw value) bool {
	return raw.Kind() == '"' && !strings.ContainsFunc(jsonx.Unquote(raw), func(c rune) bool {
		return c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_-+/=", c)
	})
}

const maxDepth = 16

// outside makes a passage of every string in a value, and returns them as one text.
func (r *itemReader) outside(like passage, raw value, at place) string {
	var texts []string
	var walk func(value, place, string)
	walk = func(raw value, at place, mediaType string) {
		switch kind := raw.Kind(); {
		case !r.hasRoom():
		case len(at) > maxDepth:
			r.fail(fmt.Errorf("content is nested over %d deep", maxDepth))
		case kind == '"':
			like.at = at
			if like.text, like.rewrite = r.readable(jsonx.Unquote(raw), mediaType); like.rewrite != nil && like.text != "" {
				r.passages = append(r.passages, like)
			}
			texts = append(texts, like.text)
		case kind == '[':
			for i, element := range r.elements(raw) {
				if r.failed == nil {
					walk(element, at.then(i), "")
				}
			}
		case kind == '{':
			o := r.open(raw)
			isPart := o.Has("type")
			for key, member := range o.All() {
				if !isPart || !isStructure(key, member) {
					walk(member, at.then(key), mediaTypeOf(o, key))
				}
			}
		}
	}
	walk(raw, at, "")
	return strings.Join(texts, "\n")
}

const (
	opaque  = "application/octet-stream"
	dataURL = "in the URL"
)

// mediaTypeOf says what a member holds if it is in base64, and is empty for plain text.
func mediaTypeOf(o *jsonx.Object, key string) string {
	switch {
	case key == "data" && jsonx.Unquote(o.Get("type")) == "base64":
		return cmp.Or(jsonx.Unquote(o.Get("media_type")), opaque)
	case key == "data" && o.Get("format") != nil, key == "encrypted_content":
		return opaque
	case key == "url" || key == "image_url" || key == "file_data":
		return dataURL
	}
	return ""
}

// readable returns the text in a string, and no way to rewrite it if there is none.
func (r *itemReader) readable(text, mediaType string) (string, func(string) string) {
	lead := ""
	if mediaType == dataURL {
		const marker = ";base64,"
		header, data, found := strings.Cut(text, marker)
		if mediaType, _ = strings.CutPrefix(header, "data:"); !found || mediaType == header {
			return text, asItIs
		}
		lead, text = header+marker, data
	}
	if mediaType == "" {
		return text, asItIs
	}
	if strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "json") {
		decoded, err := base64.StdEncoding.DecodeString(text)
		if err == nil {
			return string(decoded), func(other string) string { return lead + base64.StdEncoding.EncodeToString([]byte(other)) }
		}
		r.fail(fmt.Errorf("a text file cannot be read (%w): send it in standard base64, with padding", err))
	}
	return unread, nil
}
