package proxy

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// swept is what the sweep found in an answer or an event.
type swept struct {
	replacements []replacement
	// runs are the strings that a later event may continue.
	runs []*run
	// kind is the event's type.
	kind string
	// subjects has the event itself, and then each of its choices.
	subjects []subject
}

// subject is the choice, block or item that an event is about.
type subject struct {
	index string
	// speaks is set by a text or a call, and ends by a reason for finishing.
	speaks, ends bool
}

// run is the strings at one path, joined as a client may join them.
type run struct {
	runKey
	text strings.Builder
	// blanks take the strings out, and count is how many there are.
	blanks []replacement
	count  int
	// leaks is set if one of them was withheld alone.
	leaks                      bool
	isProse, inDelta, complete bool
}

type runKey struct {
	path    uint64
	subject int
}

// withhold returns the replacements that take a run out, with a notice in the place of its first string.
func (r *run) withhold(notice string) []replacement {
	if len(r.blanks) > 0 && r.blanks[0].with.Kind() == '"' {
		r.blanks[0].with = jsonx.Compose(notice)
	}
	return r.blanks
}

// position is where the walk stands. Lists leave no trace in it.
type position struct {
	runKey
	key, parent               string
	depth                     int
	inDelta, complete, echoed bool
	// tokens takes out the log probabilities that the position is in.
	tokens *replacement
}

var pathSeed = maphash.MakeSeed()

func (p position) under(key string) position {
	p.path = maphash.Comparable(pathSeed, [2]uint64{p.path, maphash.String(pathSeed, key)})
	p.key, p.parent, p.depth = key, p.key, p.depth+1
	p.inDelta = p.inDelta || key == "delta"
	return p
}

func (p position) isChoice() bool { return p.depth == 1 && p.key == "choices" }

// ofSubject reports a member of the event itself, or of a choice.
func (p position) ofSubject() bool { return p.depth == 1 || p.depth == 2 && p.parent == "choices" }

func (p position) mayBeChecked() bool {
	isTextOrArguments := lists().TextKeys.Has(p.key) || lists().ArgumentKeys.Has(p.key)
	return isTextOrArguments && (p.complete || p.depth == 1 || lists().CheckedParents.Has(p.parent))
}

// walker reads JSON once, however deep it is.
type walker struct {
	*answer
	swept
	byKey map[runKey]*run
}

// source is a decoder of the JSON that starts at an offset of what is swept.
type source struct {
	*jsontext.Decoder
	offset int
}

func sourceOf(data []byte, offset int) source {
	return source{jsontext.NewDecoder(bytes.NewBuffer(data), jsonx.Lenient...), offset}
}

// sweep checks each string alone, and joins those that may be pieces of one text. It checks the
// joined texts too, but for those of an event that a later one may continue.
func (a *answer) sweep(data []byte, isEvent bool) swept {
	w := walker{answer: a, swept: swept{subjects: make([]subject, 1, 2)}}
	a.decoder.Reset(bytes.NewBuffer(data), jsonx.Lenient...)
	w.value(source{&a.decoder, 0}, position{complete: !isEvent})
	var open []*run
	for _, r := range w.runs {
		if isEvent && (!r.complete || strings.HasSuffix(w.kind, "delta")) {
			open = append(open, r)
		} else if r.isProse && r.count > 1 {
			if notice := a.noticeFor(r.text.String()); notice != "" {
				w.replacements = append(w.replacements, r.withhold(notice)...)
			}
		}
	}
	w.runs = open
	return w.swept
}

func (w *walker) read(in source) (value, span) {
	raw, err := in.ReadValue()
	w.Fail(err)
	end := in.offset + int(in.InputOffset())
	return raw, span{end - len(raw), end}
}

func (w *walker) skipBracket(in source) {
	_, err := in.ReadToken()
	w.Fail(err)
}

func (w *walker) value(in source, at position) {
	// A call's arguments stand no deeper, and looking for them reads a value twice.
	const deepestArguments = 3
	switch kind := in.PeekKind(); {
	case kind != '{' && kind != '[':
		w.scalar(in, at)
	case lists().TokenKeys.Has(at.key) && at.tokens == nil:
		raw, place := w.read(in)
		at.tokens = &replacement{place, value("null")}
		if kind == '[' {
			at.tokens.with = jsonx.ListOf()
		}
		w.container(sourceOf(raw, place.start), at)
	case lists().ArgumentKeys.Has(at.key) && at.depth <= deepestArguments:
		if raw, place := w.read(in); !w.wholes[string(raw)] {
			at.key = "" // or each list within would be read twice too
			w.container(sourceOf(raw, place.start), at)
		}
	default:
		w.container(in, at)
	}
}

func (w *walker) container(in source, at position) {
	at.complete = at.complete || lists().CompleteKeys.Has(at.key)
	isList := in.PeekKind() == '['
	if !isList && at.isChoice() {
		at.subject, w.subjects = len(w.subjects), append(w.subjects, subject{index: "0"})
	}
	for w.skipBracket(in); !w.Failed() && in.PeekKind() != ']' && in.PeekKind() != '}'; {
		if isList {
			w.value(in, at)
		} else {
			w.member(in, at)
		}
	}
	w.skipBracket(in)
}

func (w *walker) member(in source, at position) {
	raw, place := w.read(in)
	key := jsonx.Unquote(raw)
	if !at.echoed || !w.isEcho(key) {
		if notice := w.noticeFor(key); notice != "" {
			w.replacements = append(w.replacements, replacement{place, jsonx.Compose(fmt.Sprint(notice, place.start))}) // keys must differ
		}
	}
	inResponse := at.depth == 0 && at.complete || at.depth == 1 && at.key == "response"
	at.echoed = at.echoed || inResponse && lists().EchoedKeys.Has(key)
	w.value(in, at.under(key))
}

func (w *walker) scalar(in source, at position) {
	raw, place := w.read(in)
	about := &w.subjects[at.subject]
	if at.ofSubject() && (at.key == "index" || at.key == "output_index") {
		about.index = string(raw)
	}
	if raw.Kind() != '"' {
		return
	}
	text := jsonx.Unquote(raw)
	if at.depth == 1 && at.key == "type" {
		w.kind = text
	}
	about.ends = about.ends || at.ofSubject() && at.key == "finish_reason" && text != ""
	switch {
	case text == "":
	case at.mayBeChecked() && w.isCleared(text):
		about.speaks = true
	case at.echoed && w.isEcho(text), w.isBinary(text):
	default:
		w.check(text, place, at)
	}
}

func (w *walker) check(text string, place span, at position) {
	notice := w.noticeFor(text)
	if notice != "" && at.tokens != nil {
		w.replacements = append(w.replacements, *at.tokens)
	} else if notice != "" {
		w.replacements = append(w.replacements, replacement{place, jsonx.Compose(notice)})
	}
	if lists().LabelKeys.Has(at.key) {
		return
	}
	r := w.runAt(at)
	if notice != "" {
		r.leaks = true
		return
	}
	r.text.WriteString(text)
	r.count++
	if at.tokens == nil {
		r.blanks = append(r.blanks, replacement{place, emptyString})
	} else if len(r.blanks) == 0 || r.blanks[len(r.blanks)-1].span != at.tokens.span {
		r.blanks = append(r.blanks, *at.tokens)
	}
	if r.count > transcript.MaxPieces && at.tokens == nil {
		w.Fail(errTooManyInField)
	}
}

var (
	emptyString       = value(`""`)
	errTooManyInField = fmt.Errorf("it has over %d fields, or strings in one field", transcript.MaxPieces)
)

func (w *walker) runAt(at position) *run {
	if w.byKey == nil {
		w.byKey = map[runKey]*run{}
	}
	r := w.byKey[at.runKey]
	if r == nil {
		r = &run{runKey: at.runKey, isProse: lists().ProseKeys.Has(at.key), inDelta: at.inDelta, complete: at.complete}
		w.byKey[at.runKey], w.runs = r, append(w.runs, r)
		if len(w.runs) > transcript.MaxPieces {
			w.Fail(errTooManyInField)
		}
	}
	return r
}
