package transcript

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/blob"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
	"github.com/vouchgate/vouchgate/scan"
)

// Unread stands for a picture or the like, so that the gate knows that outside content was seen.
const Unread = "[content that is not text]"

const maxDepth = 16

// TextIn returns what a model can read in something that a provider's tool returned.
func TextIn(raw jsontext.Value) (string, error) {
	r := reading{Reader: new(Reader)}
	return r.outside(raw).Text, r.Err()
}

func (r *reading) document(raw jsontext.Value) {
	if e := r.outside(raw); e.Text != "" {
		e.Kind, e.Source = Document, "document"
		r.add(e)
	}
}

// preamble reads a text that starts with one of the Preambles, and reports whether it does.
func (r *reading) preamble(text string) bool {
	if !wordlist.List(r.Preambles).Any(strings.HasPrefix, text) {
		return false
	}
	r.add(Event{Kind: Document, Text: text, Source: Attachment, Passages: []Passage{{whole: text, Text: text, with: asItIs}}})
	return true
}

func (r *reading) result(callID string, failed bool, raw jsontext.Value) {
	e := r.outside(raw)
	e.Kind, e.Call.ID, e.Failed = Result, callID, failed
	r.add(e)
}

// outside makes a passage of every string in a value, and one text of them all.
func (r *reading) outside(raw jsontext.Value) Event { return r.outsideIn(holder{}, raw) }

func (r *reading) outsideIn(in holder, raw jsontext.Value) (e Event) {
	var texts []scan.Document
	r.eachString(in, "", raw, 1, func(in holder, key, text string) {
		b, isBase64 := blob.Read(key, text)
		if file, passage, isFile := r.file(in, key, text, b); isFile {
			texts, e.Passages = append(texts, file), append(e.Passages, passage)
			return
		}
		readable, passage := readString(key, text, b, isBase64)
		for _, text := range readable {
			texts = append(texts, scan.Document{Text: text})
		}
		if passage.Text != "" {
			e.Passages = append(e.Passages, passage)
		}
	})
	whole := scan.Join(texts...)
	e.Text, e.Layout = whole.Text, whole.Layout
	return e
}

func (r *reading) eachString(in holder, key string, raw jsontext.Value, depth int, visit func(in holder, key, text string)) {
	switch kind := raw.Kind(); {
	case !r.hasRoom():
	case depth > maxDepth:
		r.Fail(fmt.Errorf("content is nested over %d deep", maxDepth))
	case kind == '"':
		visit(in, key, jsonx.Unquote(raw))
	case kind == '[':
		for _, element := range r.Elements(raw) {
			r.eachString(holder{}, key, element, depth+1, visit)
		}
	case kind == '{':
		o := r.Open(raw)
		isPart := o.Has("type")
		in = in.enter(r.Format, o, raw)
		for inner, member := range o.All() {
			if !isPart || !isStructure(inner, member) {
				r.eachString(in, usualKey(o, key, inner), member, depth+1, visit)
			}
		}
	}
}

// usualKey gives a member the key that says what it holds in any of the APIs.
func usualKey(o *jsonx.Object, parent, key string) string {
	switch {
	case key == "data" && jsonx.Unquote(o.Get("type")) == "text": // it is no base64
		return "text"
	case key == "url" && (parent == "image_url" || parent == "source"):
		return "image_url"
	}
	return key
}

// readString returns the texts in a string, and a passage without a Text if there is none to change.
func readString(key, text string, b blob.Blob, isBase64 bool) (readable []string, p Passage) {
	p = Passage{Key: key, whole: text, Text: text, with: asItIs}
	if key == "encrypted_content" && isToken(text) {
		return []string{Unread}, Passage{}
	}
	if key == "" { // a whole result, which the engine decodes as it does for any door
		return []string{text}, p
	}
	if b.Certain || b.Announced && b.Text != "" {
		p.Text, p.with = b.Text, b.With
	} else if key == "image_url" && !strings.ContainsFunc(text, unicode.IsSpace) {
		p.Text = "" // the provider fetches it, and would refuse a notice in its place
	}
	if !isBase64 {
		return []string{text}, p
	}
	if b.Certain {
		return []string{cmp.Or(b.Text, Unread)}, p
	}
	return []string{text, b.Text}, p
}

// isStructure tells a member of an API's own part from a tool's field of the same name.
func isStructure(key string, member jsontext.Value) bool {
	if member.Kind() != '{' {
		return lists().StructureKeys.Has(key) && holdsToken(member)
	}
	if !lists().StructureGroups.Has(key) {
		return false
	}
	for _, setting := range jsonx.Parse(member).All() {
		if !holdsToken(setting) {
			return false
		}
	}
	return true
}

func holdsToken(raw jsontext.Value) bool { return raw.Kind() == '"' && isToken(jsonx.Unquote(raw)) }

// isToken accepts an id, a media type or base64, and no sentence, address or link.
func isToken(text string) bool { return tokenBytes.Skip(text, 0) == len(text) }

var tokenBytes = ascii.SetOf(ascii.Alphanumeric + "_-+/=")

// Prose returns an answer or, if that is structured output, its strings, each on a line.
func Prose(answer string) string {
	if raw := jsontext.Value(answer); raw.Kind() != '{' || !raw.IsValid() {
		return answer
	}
	var lines []string
	jsonx.Walk([]byte(answer), func(t jsonx.Token) {
		if t.IsString() && !t.IsKey {
			lines = append(lines, jsonx.Unquote(t.Value))
		}
	})
	return strings.Join(lines, "\n")
}
