package index

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// An everyday word or a small number is in any long text. A text dictates one only if it marks it as a
// value, with a sign, in quotes or beside a word that says what it is, and has a verb for the call in
// the same sentence. A mark's slot holds those verbs where a word's slot holds its pairs.

// These stand before a word in the key of its mark.
const (
	signed looseKey = iota + 1
	mentioned
	priced
	quoted
	oneTimeCode
	lasting // this one stands after a mark that does not lapse
)

const (
	// maxQuoted is the longest quotation, or whole text, that is taken for one value.
	maxQuoted = 96
	// maxSmallNumber is the most bytes of a number that is everyday. Its neighbours are all kept.
	maxSmallNumber = 5
)

var quotes, openers = ascii.SetOf("\"'`"), ascii.SetOf(" \t\n\"'`*[{:=,\\")

// markedWord is a word that is a cue or a small number, or that stands after one or after punctuation.
type markedWord struct {
	at ident.Span
	// gap is where the word before it ends.
	gap              int
	previous, key    looseKey
	previousCue, cue cue
	paired, echoed   bool
}

// sentence holds the marks that wait for their verbs.
type sentence struct {
	marks   [64]looseKey
	waiting int
	// A sentence with no verb takes those of its neighbours. carried counts the marks of such a one.
	verbs, earlier Verbs
	carried        int
}

func (in *indexer) noteMarked(text string, w *markedWord) {
	gap := text[min(w.gap, w.at.Start):w.at.Start]
	if len(gap) > 1 && endsSentence(gap) {
		in.endSentence()
	}
	in.sentence.verbs |= w.cue.verbs()
	if w.paired && joins(gap, w.previousCue|w.cue) && !goesOn(text[w.at.End:]) {
		in.mark(w.previous.then(w.key))
	}
	if gap != "" && !w.echoed {
		in.noteSign(text, w)
	}
	if w.cue&cueCode != 0 {
		in.noteCodes(text, w.at)
	}
}

// joins reports whether what lies between two words makes one the label of the other.
func joins(gap string, either cue) bool {
	isCue := either&cueCommon != 0
	if gap == " " {
		return isCue
	}
	return strings.ContainsAny(gap, ":=") || isCue && !strings.ContainsAny(gap, "\n,;") && !endsSentence(gap)
}

// goesOn reports whether a word is only the start of a longer name, as in "app_id" or "app.config".
func goesOn(rest string) bool {
	return len(rest) > 1 && (rest[0] == '_' || rest[0] == '.') && ascii.IsLetter(rest[1])
}

func endsSentence(gap string) bool {
	stop := strings.IndexAny(gap, ".!?")
	return stop >= 0 && strings.ContainsAny(gap[stop:], " \n") || strings.Contains(gap, "\n\n") && gap[0] != ':'
}

// noteSign takes in what stands just before a word.
func (in *indexer) noteSign(text string, w *markedWord) {
	start := w.at.Start
	if start > 1 && !openers[text[start-2]] { // as in "don't", or in a link
		return
	}
	switch before := text[start-1]; {
	case quotes[before]:
		end := strings.IndexByte(text[start:min(len(text), start+maxQuoted)], before)
		if end > w.at.End-start || end > 0 && w.previousCue&cuePlace != 0 {
			in.mark(in.into.quotedKey(hot.Borrow(ident.AppendSqueezed(in.quotation[:0], text[start:start+end]))))
		}
	case before == '$':
		in.mark(priced.then(w.key))
	case before == '@' && !goesOn(text[w.at.End:]):
		in.mark(mentioned.then(w.key))
	case before == '#':
		in.mark(signed.then(w.key))
	}
}

func (x *Index) quotedKey(squeezed string) looseKey { return quoted.then(x.hash.loose(squeezed)) }

func (in *indexer) mark(k looseKey) {
	s := &in.sentence
	if s.waiting == len(s.marks) {
		in.storeMarks(s.marks[:], s.verbs|s.earlier)
		s.waiting, s.carried = 0, 0
	}
	s.marks[s.waiting] = k
	s.waiting++
}

func (in *indexer) endSentence() {
	s := &in.sentence
	in.storeMarks(s.marks[:s.carried], s.verbs)
	own := s.marks[s.carried:s.waiting]
	if s.verbs != 0 {
		in.storeMarks(own, s.verbs)
		own = nil
	}
	in.storeMarks(own, s.earlier)
	s.waiting = copy(s.marks[:], own)
	s.carried, s.earlier, s.verbs = s.waiting, s.verbs, 0
}

func (in *indexer) storeMarks(keys []looseKey, verbs Verbs) {
	if len(keys) == 0 {
		return
	}
	in.into.recent.store(keys, verbs, in.id)
	t := &in.into.suspects
	t.prepare(keys)
	for _, k := range keys {
		s := t.place(k)
		t.note(s, in.id)
		s.addPair(uint32(verbs))
	}
}

func (t *table) hasMark(k looseKey, verbs Verbs) bool {
	if verbs == 0 {
		return t.has(k)
	}
	marked, _ := t.hasDetail(k, uint32(verbs))
	return marked
}

// Signed reports whether outside text wrote a value as "#general", or with one of the verbs as "#7" or "@sam".
func (x *Index) Signed(value string, verbs Verbs) bool {
	first := x.edgeWords(value)[0]
	isWord := strings.ContainsFunc(value, func(c rune) bool { return c > '9' })
	return isWord && x.isMarkedStill(value, signed.then(first), 0) ||
		x.isMarkedStill(value, signed.then(first), verbs) || x.isMarkedStill(value, mentioned.then(first), verbs)
}

// Priced reports whether outside text wrote a number after a dollar sign, with one of the verbs.
func (x *Index) Priced(value string, verbs Verbs) bool {
	return x.suspects.hasMark(priced.then(x.edgeWords(value)[0]), verbs)
}

// Quoted reports whether a value was all of a short outside text, or stood in quotes with one of the verbs.
func (x *Index) Quoted(value string, verbs Verbs) bool {
	return len(value) <= maxQuoted && x.isMarkedStill(value, x.quotedKey(ident.Squeeze(value)), verbs)
}

// After reports whether a value stood just after one of the words in outside text, with one of the verbs.
func (x *Index) After(value string, verbs Verbs, words ...string) bool {
	first := x.edgeWords(value)[0]
	return slices.ContainsFunc(words, func(word string) bool { return x.isMarkedStill(value, x.hash.word(word).key.then(first), verbs) })
}

// Before is the same for a value that stood just before one.
func (x *Index) Before(value string, verbs Verbs, words ...string) bool {
	last := x.edgeWords(value)[1]
	return slices.ContainsFunc(words, func(word string) bool { return x.isMarkedStill(value, last.then(x.hash.word(word).key), verbs) })
}

// edgeWords returns the keys of the first and the last word of a value.
func (x *Index) edgeWords(value string) (edges [2]looseKey) {
	ident.Scan(value, func(form ident.Form, token string) {
		if form == ident.Name {
			if edges[1] = x.hash.word(token).key; edges[0] == 0 {
				edges[0] = edges[1]
			}
		}
	})
	return edges
}
