package engine

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/blob"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// reading is what a model can read in a result.
type reading struct {
	// texts are to be scanned. Of them, decoded were in base64, where the gate does not look.
	texts, decoded []string
	// ofText is how many of the texts came from the result's text. Those of its data follow.
	ofText int
	// data is the result's, without pictures and the like.
	data json.RawMessage
	// added holds each key and each long string of the data, so that it is scanned once.
	added map[string]bool
}

// minRepeat is the length from which a text that comes again is read once.
const minRepeat = 256

func readResult(result gate.Result) *reading {
	r := &reading{data: result.Data}
	r.addString("", result.Text)
	r.ofText = len(r.texts)
	if !jsonx.Valid(result.Data) {
		r.add(string(result.Data))
		return r
	}
	r.added = map[string]bool{}
	for _, text := range r.texts { // the data often repeats the text
		r.added[text] = true
	}
	hasMedia := false
	jsonx.Walk(result.Data, func(t jsonx.Token) {
		switch {
		case t.IsKey:
			r.addOnce(t.Key())
		case t.IsString():
			hasMedia = r.addString(t.Key(), jsonx.Unquote(t.Value)) || hasMedia
		}
	})
	if hasMedia {
		r.data = jsonx.Rewrite(result.Data, withoutMedia)
	}
	return r
}

// withoutMedia leaves a mark where there was text, so that the gate still says whether that is outside text.
func withoutMedia(key, text string) string {
	switch b, _ := blob.Read(key, text); {
	case !b.Certain:
		return text
	case b.Text != "":
		return "(a text)"
	}
	return ""
}

// addString reports whether the string is only a container.
func (r *reading) addString(key, text string) (isMedia bool) {
	b, _ := blob.Read(key, text)
	if !b.Certain {
		r.add(text)
	}
	if b.Text != "" {
		r.add(b.Text)
		r.decoded = append(r.decoded, b.Text)
	} else if !b.Certain {
		r.decoded = append(r.decoded, blob.Within(text)...) // the scanner finds these by itself
	}
	return b.Certain
}

func (r *reading) add(text string) {
	if r.added != nil && len(text) >= minRepeat {
		r.addOnce(text)
	} else if text != "" {
		r.texts = append(r.texts, text)
	}
}

func (r *reading) addOnce(text string) {
	if text != "" && !r.added[text] {
		r.texts, r.added[text] = append(r.texts, text), true
	}
}

func (r *reading) document(call gate.Call, whole Document) Document {
	texts := r.texts
	if whole.Text != "" {
		texts = append([]string{whole.Text}, texts[r.ofText:]...)
	}
	return Document{Text: strings.Join(texts, "\n"), Source: cmp.Or(whole.Source, "tool:"+call.Tool), Layout: whole.Layout}
}
