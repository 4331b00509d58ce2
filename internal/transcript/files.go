package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/blob"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/scan"
)

// holder is the part of a message in which a file stands.
type holder struct {
	// part is nil for a file in a tool's own data, which is a string like any other.
	part      jsontext.Value
	mediaType string
	// textPart writes a part that the provider takes in the same place.
	textPart func(text string) []byte
}

// enter returns the holder of what is in an object.
func (h holder) enter(format Format, o *jsonx.Object, raw jsontext.Value) holder {
	h.mediaType = cmp.Or(jsonx.Unquote(o.Get("media_type")), h.mediaType)
	if h.part != nil || format == Gemini || !lists().FileParts.Has(jsonx.Unquote(o.Get("type"))) {
		return h
	}
	kind := "text"
	if format == Responses {
		kind = "input_text"
	}
	h.part, h.textPart = raw, func(text string) []byte { return jsonx.Compose(jsonx.Map{"type": kind, "text": text}) }
	return h
}

func geminiText(text string) []byte { return jsonx.Compose(jsonx.Map{"text": text}) }

// geminiTextFile is for a function's response, whose parts can only be files.
func geminiTextFile(text string) []byte {
	return jsonx.Compose(jsonx.Map{"inlineData": jsonx.Map{"mimeType": "text/plain", "data": blob.Blob{}.With(text)}})
}

// attached is a PDF, a mail or the like in a message. It cannot be edited, only replaced by text.
type attached struct {
	holder
	// source is the file as plain text, if a provider may give it to the model so.
	source string
}

// file reads a string that holds such a file, and reports whether it does.
func (r *reading) file(in holder, key, text string, b blob.Blob) (doc scan.Document, p Passage, isFile bool) {
	if doc, isFile = r.files.Read(b.Data); !isFile {
		return doc, p, false
	}
	doc.Text = cmp.Or(doc.Text, Unread)
	p = Passage{Key: key, Text: doc.Text, whole: text, file: &attached{holder: in}}
	declared := strings.ToLower(cmp.Or(b.MediaType(), in.mediaType))
	if onlyAsPDF := strings.HasPrefix(b.Text, "%PDF-") && (declared == "" || declared == "application/pdf"); !onlyAsPDF {
		p.file.source = b.Text
	}
	if !b.Certain {
		p.file.source += "\n" + text
	}
	if p.file.source != "" {
		doc = scan.Join(doc, scan.Document{Text: p.file.source})
	}
	return doc, p, true
}

// IsFile reports whether the passage's text came out of a PDF or the like.
func (p Passage) IsFile() bool { return p.file != nil }

// Mask puts a passage through a mask. A file stays as it is unless the mask finds something in it.
func (e Edits) Mask(p Passage, mask func(key, text string) string) {
	if !p.IsFile() {
		e.Set(p, mask(p.Key, p.Text))
	} else if text, changed := p.masked(mask); changed {
		e.replaceFile(p, text)
	}
}

func (p Passage) masked(mask func(key, text string) string) (text string, changed bool) {
	if mask == nil {
		return p.Text, false
	}
	text = mask("", p.Text)
	return text, text != p.Text || mask("", p.file.source) != p.file.source
}

// Warn puts a text before a file. The mask may be nil.
func (e Edits) Warn(p Passage, warning string, mask func(key, text string) string) {
	switch text, changed := p.masked(mask); {
	case changed:
		e.replaceFile(p, warning+"\n\n"+text)
	case p.file.part == nil:
		e.replaceFile(p, warning+"\n\n"+p.whole)
	default:
		e[partKey(p.file.part)] = string(p.file.textPart(warning)) + "," + string(p.file.part)
	}
}

func (e Edits) replaceFile(p Passage, text string) {
	e[editKey(p.Key, p.whole)] = text // which also reaches a copy that is in no part
	if p.file.part == nil {
		return
	}
	part := p.file.textPart(text)
	if marker := jsonx.Parse(p.file.part).Get("cache_control"); marker != nil {
		part = jsonx.Parse(part).Set("cache_control", marker).Bytes()
	}
	e[partKey(p.file.part)] = string(part)
}

func partKey(part jsontext.Value) [2]string { return [2]string{"[", string(part)} }

// editedPart returns what stands in the place of a file's part, or nil.
func (e Edits) editedPart(t jsonx.Token) []byte {
	if t.Value.Kind() != '{' || len(t.Path) > maxDepth {
		return nil
	}
	edited, found := e[partKey(t.Value)]
	if !found {
		return nil
	} else if t.Whole { // it stood alone, where a list may stand too
		return slices.Concat([]byte("["), []byte(edited), []byte("]"))
	}
	return []byte(edited)
}
