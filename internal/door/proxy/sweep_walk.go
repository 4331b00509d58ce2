package proxy

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"strings"

	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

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

// ofSubject reports a member of the event itself, or of a choice.
func (p position) ofSubject() bool {
	return p.depth == 1 || p.depth == 2 && lists().ChoiceKeys.Has(p.parent)
}

func (p position) mayBeChecked() bool {
	isTextOrArguments := lists().TextKeys.Has(p.key) || lists().ArgumentKeys.Has(p.key)
	return isTextOrArguments && (p.complete || p.depth == 1 || lists().CheckedParents.Has(p.parent))
}

// walker reads an answer or an event once, however deep it is, and holds what it has found.
type walker struct {
	*answer
	data []byte
	// skipTo is the end of arguments that have been cleared.
	skipTo int

	replacements []replacement
	// runs are the strings that a later event may continue.
	runs  []*run
	byKey map[runKey]*run
	// kind is the event's type.
	kind string
	// subjects has the event itself, and then each of its choices.
	subjects []subject
}

// sweep checks each string alone, and joins those that may be pieces of one text. It checks the
// joined texts too, but for those of an event that a later one may continue.
func (a *answer) sweep(data []byte, isEvent bool) walker {
	w := walker{answer: a, data: data, byKey: map[runKey]*run{}, subjects: make([]subject, 1, 2)}
	a.positions = append(a.positions[:0], position{complete: !isEvent})
	if jsonx.Valid(data) {
		jsonx.Walk(data, w.take)
	} else {
		a.Fail(errors.New("it is not valid JSON"))
	}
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
	return w
}

func (w *walker) take(t jsonx.Token) {
	switch depth, kind := len(t.Path), t.Value.Kind(); {
	case t.End <= w.skipTo, w.Failed(), kind == '[', kind == '{':
	case t.IsKey:
		w.positions = append(w.positions[:depth], w.member(t, w.positions[depth-1]))
	default:
		w.scalar(t, w.positions[depth])
	}
}

// member checks a key, and returns the position of its value.
func (w *walker) member(t jsonx.Token, at position) position {
	key := t.Key()
	if !at.echoed || !w.isEcho(key) {
		if notice := w.noticeFor(key); notice != "" {
			w.replacements = append(w.replacements, replacement{spanOf(t), jsonx.Compose(fmt.Sprint(notice, t.Start()))}) // keys must differ
		}
	}
	if at.depth == 1 && lists().ChoiceKeys.Has(at.key) {
		at.subject = w.choiceOf(t)
	}
	inResponse := at.depth == 0 && at.complete || at.depth == 1 && at.key == "response"
	at.echoed = at.echoed || inResponse && lists().EchoedKeys.Has(key)
	at.path = maphash.Comparable(pathSeed, [2]uint64{at.path, maphash.String(pathSeed, key)})
	at.key, at.parent, at.depth = key, at.key, at.depth+1
	at.inDelta = at.inDelta || key == "delta"
	if rest := value(bytes.TrimLeft(w.data[t.End:], ": \t\r\n")); rest[0] == '{' || rest[0] == '[' {
		return w.container(len(w.data)-len(rest), at)
	}
	return at
}

// choiceOf returns the subject of a choice's key. The first key begins a new one.
func (w *walker) choiceOf(key jsonx.Token) int {
	if bytes.HasSuffix(bytes.TrimSpace(w.data[:key.Start()]), []byte("{")) {
		w.subjects = append(w.subjects, subject{index: "0"})
	}
	return len(w.subjects) - 1
}

// container returns the position of what is in the object or list at an offset.
func (w *walker) container(start int, at position) position {
	// A call's arguments stand no deeper, and looking for them reads a value twice.
	const deepestArguments, geminiArguments = 3, 5
	switch {
	case lists().TokenKeys.Has(at.key) && at.tokens == nil:
		at.tokens = &replacement{span{start, start + len(jsonx.Leading(w.data[start:]))}, value("null")}
		if w.data[start] == '[' {
			at.tokens.with = jsonx.ListOf()
		}
	case lists().ArgumentKeys.Has(at.key) && (at.depth <= deepestArguments || at.depth == geminiArguments && jsonx.CamelCase(at.parent) == functionCall):
		if raw := jsonx.Leading(w.data[start:]); w.wholes[string(raw)] {
			w.skipTo = start + len(raw)
		}
		at.key = "" // a string in a list is not the arguments
	}
	at.complete = at.complete || lists().CompleteKeys.Has(at.key)
	return at
}

func spanOf(t jsonx.Token) span { return span{t.Start(), t.End} }

func (w *walker) scalar(t jsonx.Token, at position) {
	raw, about := t.Value, &w.subjects[at.subject]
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
	about.ends = about.ends || at.ofSubject() && lists().FinishKeys.Has(at.key) && text != ""
	switch {
	case text == "":
	case at.mayBeChecked() && w.isCleared(text):
		about.speaks = true
	case at.echoed && w.isEcho(text), w.isBinary(text):
	default:
		w.check(text, spanOf(t), at)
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
