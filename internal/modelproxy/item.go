package modelproxy

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/jsonobject"
	"github.com/vouchgate/vouchgate/toolcall"
)

// item is one message, or the like, of a conversation. It does not change once it is screened.
type item struct {
	// events are for the gate, and passages for the scanner.
	events   []event
	passages []passage
	byModel  bool
	// meaning is the digest of the events, which a moved cache marker leaves alone.
	meaning digest
	size    int64
	// forward is what the upstream gets in its place, or nil.
	forward value
}

type eventKind byte

const (
	eventTrust eventKind = iota
	eventRequest
	eventContext
	eventCall
	eventResult
)

type event struct {
	kind   eventKind
	text   string
	failed bool           // a result
	call   vouchgate.Call // for a result, only its ID
	// passage is the index of a request's own passage.
	passage int
}

type passageKind byte

const (
	prompt passageKind = iota
	document
	result
)

// passage is a string of an item, or the marked part of one.
type passage struct {
	kind         passageKind
	text, callID string
	at           place
	// rewrite returns the whole string with other text in this passage's place.
	rewrite func(string) string
	// blockedBy is the rule that keeps it from the model.
	blockedBy string
}

func asItIs(text string) string { return text }

// itemReader gathers an item. Each API has its own way through the JSON.
type itemReader struct {
	parser
	item
	tags []string
}

func (r *itemReader) finish(size int) (*item, error) {
	var parts []string
	for _, e := range r.events {
		parts = append(parts, fmt.Sprint(e.kind, e.failed), e.text, e.call.ID, e.call.Server, e.call.Tool, string(e.call.Args))
	}
	const overhead = 512
	r.meaning, r.size = digestOf(parts...), int64(2*size+overhead*(1+len(r.passages)))
	return new(r.item), r.err()
}

// located is a string and its place.
type located struct {
	text string
	at   place
}

// textTypes are the parts that hold text under "text", in any of the APIs.
var textTypes = []string{"text", "input_text", "output_text"}

// speech reads what the operator or the user says: a string or a list of parts. Parts that
// are not text go to other, or else are documents.
func (r *itemReader) speech(kind eventKind, content value, at place, other func(*jsonobject.Object, place) bool) {
	var texts []located
	switch content.Kind() {
	case 0:
	case '"':
		texts = []located{{jsonobject.Unquote(content), at}}
	case '[':
		for i, raw := range jsonobject.Elements(content) {
			if part := r.open(raw); slices.Contains(textTypes, part.Name("type")) {
				texts = append(texts, located{part.Text("text"), at.then(i, "text")})
			} else if other == nil || !other(part, at.then(i)) {
				r.document(raw, at.then(i))
			}
		}
	default:
		r.fail(fmt.Errorf("%v must be a string or a list", at))
	}
	for i, marked := range findMarked(texts, r.tags) {
		r.said(kind, texts[i], marked)
	}
}

func (r *itemReader) said(kind eventKind, whole located, marked span) {
	before, outside, after := whole.text[:marked.start], whole.text[marked.start:marked.end], whole.text[marked.end:]
	own := whole.text
	if outside != "" {
		own = before + "\n" + after
		r.events = append(r.events, event{kind: eventContext, text: outside})
		r.passages = append(r.passages, passage{kind: document, text: outside, at: whole.at, rewrite: func(text string) string { return before + text + after }})
	}
	if strings.TrimSpace(own) == "" {
		return
	}
	if r.events = append(r.events, event{kind: kind, text: own, passage: len(r.passages)}); kind == eventRequest {
		r.passages = append(r.passages, passage{kind: prompt, text: own, at: whole.at, rewrite: asItIs})
	}
}

func (r *itemReader) document(raw value, at place) {
	r.events = append(r.events, event{kind: eventContext, text: r.outside(passage{kind: document}, raw, at)})
}

func (r *itemReader) result(callID string, failed bool, raw value, at place) {
	text := r.outside(passage{kind: result, callID: callID}, raw, at)
	r.events = append(r.events, event{kind: eventResult, text: text, failed: failed, call: vouchgate.Call{ID: callID}})
}

// unread stands for an image or the like, so that the gate knows that outside content was seen.
const unread = "[content that is not text]"

// structureKeys hold nothing that a model reads.
var structureKeys = []string{"type", "id", "call_id", "tool_use_id", "status", "media_type", "detail", "format", "signature", "encrypted_index"}

// isStructure tells a member of an API's own part from a tool's field of the same name.
func isStructure(o *jsonobject.Object, key string) bool {
	if key == "cache_control" || key == "caller" {
		return o.Has("type") && o.Get(key).Kind() != '"'
	}
	return slices.Contains(structureKeys, key) && o.Has("type") && !strings.Contains(jsonobject.Unquote(o.Get(key)), " ")
}

const maxDepth = 16

// outside makes a passage of every string in a value, and returns them as one text.
func (r *itemReader) outside(like passage, raw value, at place) string {
	var texts []string
	var walk func(value, place, string)
	walk = func(raw value, at place, mediaType string) {
		switch kind := raw.Kind(); {
		case len(at) > maxDepth:
			r.fail(fmt.Errorf("content is nested over %d deep", maxDepth))
		case kind == '"':
			like.at = at
			if like.text, like.rewrite = r.readable(jsonobject.Unquote(raw), mediaType); like.rewrite != nil && like.text != "" {
				r.passages = append(r.passages, like)
			}
			texts = append(texts, like.text)
		case kind == '[':
			for i, element := range jsonobject.Elements(raw) {
				walk(element, at.then(i), "")
			}
		case kind == '{':
			o := r.open(raw)
			for key, member := range o.All() {
				if !isStructure(o, key) {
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
func mediaTypeOf(o *jsonobject.Object, key string) string {
	switch {
	case key == "data" && jsonobject.Unquote(o.Get("type")) == "base64":
		return cmp.Or(jsonobject.Unquote(o.Get("media_type")), opaque)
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

// readCall reads one call in any shape that package toolcall knows.
func (p *parser) readCall(raw value) vouchgate.Call {
	calls, err := toolcall.ReadCalls(raw)
	if err != nil || len(calls) != 1 {
		p.fail(cmp.Or(err, errors.New("a tool call is not understood")))
		return vouchgate.Call{}
	}
	return calls[0].Call
}

func (r *itemReader) called(call vouchgate.Call) {
	r.events = append(r.events, event{kind: eventCall, call: call})
}
