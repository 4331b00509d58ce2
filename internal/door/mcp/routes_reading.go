package mcp

import (
	"bytes"
	"hash/maphash"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// minRepeat is the length from which a string that comes again is read once.
	minRepeat = 256
	// maxNameWords is the most words that a name has before it counts as prose.
	maxNameWords = 5
)

// reading is what one pass over a server's message finds.
type reading struct {
	route route
	// echo is a string that the client sent, and that is not tracked.
	echo string

	// all is the text to scan. The others are to be tracked.
	all, prose, asides lines
	// offered holds the URIs and completions that the server put forward.
	offered, templates []string

	// These are parts of a tool's result.
	data   jsontext.Value // structuredContent
	failed bool
	taskID string

	seen map[uint64]firstSight
	keys map[string]bool // of the data
	// serialized is a text block that may be the data again, written as JSON.
	serialized string
	// dataPieces counts the data's keys and values. wrapped is true if one of them
	// is a text block again.
	dataPieces int
	wrapped    bool
}

type firstSight struct {
	literal []byte
	use     use
}

// lines joins texts, and copies nothing while there is only one.
type lines struct {
	first  string
	joined strings.Builder
}

func (l *lines) add(text string) {
	switch {
	case text == "":
	case l.first == "":
		l.first = text
	default:
		if l.joined.Len() == 0 {
			l.joined.WriteString(l.first)
		}
		l.joined.WriteByte('\n')
		l.joined.WriteString(text)
	}
}

func (l *lines) String() string {
	if l.joined.Len() == 0 {
		return l.first
	}
	return l.joined.String()
}

func read(raw []byte, ro route, echo string) *reading {
	r := &reading{route: ro, echo: echo}
	walk(raw, r.take)
	switch {
	case !sameJSON(r.serialized, r.data):
		r.all.add(r.serialized)
	case r.prose.String() == r.serialized:
		r.prose = lines{}
	}
	return r
}

// onlyWraps reports whether the data is the only text block again, under one key.
func (r *reading) onlyWraps() bool {
	return r.wrapped && r.dataPieces == 2 && (r.keys["content"] || r.keys["result"]) && r.prose.joined.Len() == 0
}

// isNewKey lets each key of the data be scanned once.
func (r *reading) isNewKey(key string) bool {
	if r.keys == nil {
		r.keys = make(map[string]bool)
	}
	known := r.keys[key]
	if !known && len(r.keys) < maxMembers {
		r.keys[key] = true
	}
	return !known
}

func (r *reading) take(t token) {
	if r.route.answersCall && !t.isKey {
		r.takeStructure(t)
	}
	p := r.route.classify(t)
	if p.use == structured && r.data != nil && !bytes.Equal(r.data, p.value) {
		p.use = prose // of a second structuredContent, which the gate is not given
	}
	if p.use == structured {
		r.dataPieces++
	}
	switch {
	case p.use == unread, p.use == structured && (p.value.Kind() == '0' || p.isKey && !r.isNewKey(p.key())):
	case p.isKey:
		r.add(p.use, p.key())
	case p.value.Kind() == '0':
		r.add(p.use, string(p.value))
	case !r.repeats(p):
		r.takeString(p, unquote(p.value))
	}
}

func (r *reading) takeString(p piece, text string) {
	r.noteOffer(p, text)
	if r.route.answersCall && p.step(1) == "content" && p.key() == "text" && r.serialized == "" && strings.HasPrefix(text, "{") {
		r.serialized = text
		r.prose.add(text)
		return
	}
	if decoded, isBlob := p.blob(text); isBlob {
		if p.use == structured {
			r.asides.add(decoded) // the gate sees only the base64
		}
		if len(text) < minMedia && p.free || strings.Contains(text, " ") {
			r.add(p.use, text) // it may only happen to be base64
		}
		text = decoded
	}
	r.add(p.use, text)
}

// minMedia is the length from which free-form base64 is surely no word.
const minMedia = 256

// blob returns the text in a piece that is base64, which is "" for media.
func (p piece) blob(text string) (decoded string, ok bool) {
	if key := p.key(); p.isKey || p.value.Kind() != '"' || !strings.EqualFold(key, "blob") && !strings.EqualFold(key, "data") {
		return "", false
	}
	decoded = blobText(text)
	return decoded, decoded != text
}

func (r *reading) add(u use, text string) {
	r.all.add(text)
	if u == entry {
		u = useOfEntry(text)
	}
	switch {
	case text == r.echo:
	case u == prose:
		r.prose.add(text)
	case u == aside:
		r.asides.add(text)
	}
}

func useOfEntry(text string) use {
	switch {
	case strings.Count(text, " ") >= maxNameWords:
		return prose
	case strings.ContainsAny(text, `./\`) && !strings.Contains(text, "@") && !strings.Contains(text, "://"):
		return untracked // a file's name
	}
	return aside
}

// repeats reports whether the same string has been scanned already, and is
// tracked as it should be.
func (r *reading) repeats(p piece) bool {
	if len(p.value) < minRepeat || p.key() == "uri" {
		return false
	}
	key := maphash.Bytes(seed, p.value)
	if decodes := strings.EqualFold(p.key(), "blob") || strings.EqualFold(p.key(), "data"); decodes && !hasAny(p.value, " ") {
		key++
	}
	first, found := r.seen[key]
	if r.seen == nil {
		r.seen = make(map[uint64]firstSight)
	}
	if !found || !bytes.Equal(first.literal, p.value) {
		r.seen[key] = firstSight{p.value, p.use}
		return false
	}
	r.wrapped = r.wrapped || p.use == prose && first.use == structured || p.use == structured && first.use == prose
	if p.use == prose {
		// The gate may parse the text blocks, so none is left out.
		r.prose.add(p.text())
	}
	return p.use == prose || p.use == structured || p.use == first.use
}

func (p piece) text() string {
	text := unquote(p.value)
	if decoded, isBlob := p.blob(text); isBlob && !strings.Contains(text, " ") {
		return decoded
	}
	return text
}

func (r *reading) takeStructure(t token) {
	name, depth := t.member()
	switch {
	case t.step(0) == "error":
		r.failed = r.failed || t.value.Kind() != 'n'
	case name == "task" && len(t.path) == depth+2 && t.key() == "taskId":
		r.taskID = unquote(t.value)
	case len(t.path) != depth+1 || !t.whole:
	case name == "taskId":
		r.taskID = unquote(t.value)
	case name == "isError":
		r.failed = r.failed || t.value.Kind() == 't'
	case name == "structuredContent" && r.data == nil && t.value.Kind() != 'n':
		r.data = t.value
	}
}

func (r *reading) noteOffer(p piece, text string) {
	switch key := p.key(); {
	case p.free || p.step(0) == "error" || text == r.echo:
	case key == "uri", key == "values" && p.step(1) == "completion":
		r.offered = append(r.offered, text)
	case key == "uriTemplate":
		r.templates = append(r.templates, text)
	}
}
