package transcript

import (
	"slices"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// Passage is a string of a message, or the part of one that is outside text.
type Passage struct {
	// Text is what an event has of the whole string, which stands under Key.
	Key, Text, whole string
	// with returns the string with another text in the place of Text.
	with func(text string) string
	// isObject is set if whole, and what with returns, is the JSON of a response to one of Gemini's calls.
	isObject bool
	// file is nil unless Text came out of a PDF or the like.
	file *attached
}

// Whole returns all of the string.
func (p Passage) Whole() string { return p.whole }

func asItIs(text string) string { return text }

// Edits holds what is to stand in the place of a message's strings. A string is known by its
// text, so every copy of it changes.
type Edits map[[2]string]string

// editKey keeps an id or a type from changing because some text happens to equal it.
func editKey(key, whole string) [2]string {
	if !lists().StructureKeys.Has(key) && key != "role" && key != "tool_call_id" {
		key = ""
	}
	return [2]string{key, whole}
}

func objectKey(whole string) [2]string { return [2]string{"{", whole} }

// Set puts another text in a passage's place. Of two for one string, the later counts.
func (e Edits) Set(p Passage, text string) {
	switch {
	case p.IsFile():
		e.replaceFile(p, text)
	case text == p.Text:
	case p.isObject:
		e[objectKey(p.whole)] = p.with(text)
	default:
		e[editKey(p.Key, p.whole)] = p.with(text)
	}
}

// responseDepth is that of parts, functionResponse, response.
const responseDepth = 3

// Apply returns a message with the edits, or nil if there are none.
func (e Edits) Apply(message []byte) []byte {
	if len(e) == 0 {
		return nil
	}
	message = jsonx.Edit(message, func(t jsonx.Token) []byte {
		if edited := e.editedPart(t); edited != nil {
			return edited
		} else if len(t.Path) != responseDepth || t.Key() != "response" || t.Value.Kind() != '{' {
			return nil
		} else if edited, found := e[objectKey(string(t.Value))]; found {
			return []byte(edited)
		}
		return nil
	})
	return slices.Clone(jsonx.Rewrite(message, func(key, text string) string {
		if edited, found := e[editKey(key, text)]; found {
			return edited
		}
		return text
	}))
}
