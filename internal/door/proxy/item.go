package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/toolcall"
)

// item is one message, or the like, of a conversation. It does not change once it is screened.
type item struct {
	// events are for the gate, and passages for the scanner.
	events   []event
	passages []passage
	byModel  bool
	// tools are those that it adds to the request's. Of them, the provider would run providerTools.
	tools         []vouchgate.Tool
	providerTools []providerTool
	// pieces counts towards maxPieces.
	pieces int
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
	*Config
	api api
}

// maxPieces bounds the parts, strings and calls in a request's messages, and in what a provider's
// tool returned. Each is checked alone, which costs far more than its few bytes suggest.
const maxPieces = 1 << 17

var errTooManyPieces = fmt.Errorf("it has over %d parts, strings and calls", maxPieces)

// hasRoom counts one more piece, and reports whether reading may go on.
func (r *itemReader) hasRoom() bool {
	if r.pieces++; r.pieces > maxPieces {
		r.fail(errTooManyPieces)
	}
	return r.failed == nil
}

func (r *itemReader) finish(size int) (*item, error) {
	var parts []string
	for _, e := range r.events {
		parts = append(parts, fmt.Sprint(e.kind, e.failed), e.text, e.call.ID, e.call.Server, e.call.Tool, string(e.call.Args))
	}
	for _, tool := range r.tools {
		parts = append(parts, "tool", tool.Server, tool.Name, tool.Description, string(tool.InputSchema), string(tool.Annotations))
	}
	const overhead = 512
	r.meaning, r.size = digestOf(parts...), int64(2*size+overhead*(1+len(r.passages)+len(r.tools)))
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
func (r *itemReader) speech(kind eventKind, content value, at place, other func(*jsonx.Object, place) bool) {
	var texts []located
	switch content.Kind() {
	case 0:
	case '"':
		r.pieces++
		texts = []located{{jsonx.Unquote(content), at}}
	case '[':
		for i, raw := range r.elements(content) {
			if !r.hasRoom() {
				return
			}
			if part := r.open(raw); slices.Contains(textTypes, part.Name("type")) {
				r.ownFields(part, partFields)
				texts = append(texts, located{part.Text("text"), at.then(i, "text")})
			} else if other == nil || !other(part, at.then(i)) {
				r.document(raw, at.then(i))
			}
		}
	default:
		r.fail(fmt.Errorf("%v must be a string or a list", at))
	}
	for i, marked := range findMarked(texts, r.UntrustedTags) {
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
	r.pieces++
	r.events = append(r.events, event{kind: eventCall, call: call})
}
