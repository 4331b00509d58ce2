package index

import (
	"math/bits"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
)

// In enough text, every common word and small number has stood somewhere as a value. So in a session
// that has no end, the mark of such a word counts only while its text is recent. The marks of a rare
// word, of a price, of a word that opens something up, and of a text that a scanner suspects all last.

const (
	// Marks are recent for one or two spans of text. A text counts for no more than a host shows of it.
	lapseSpan, maxCountedText = 384 << 10, 64 << 10
	// maxRecentMarks ends a span early.
	maxRecentMarks = 1 << 20
	// A word is common once it has had neighbours enough to set so many bits of its pairs.
	commonPairs = 16
)

// recentMarks holds the marks of the present span and the one before, each with its latest source.
type recentMarks struct {
	on                bool
	present, previous table
	counted           int
}

// LetMarksLapse switches that on or off. It must be on from the first text.
func (x *Index) LetMarksLapse(on bool) { x.recent.on = on }

// count starts a text.
func (r *recentMarks) count(textBytes int) {
	if !r.on {
		return
	}
	if r.counted > lapseSpan || r.present.used > maxRecentMarks {
		r.present, r.previous, r.counted = table{noted: r.present.noted}, r.present, 0
	}
	r.counted += min(textBytes, maxCountedText)
}

func (r *recentMarks) store(keys []looseKey, verbs Verbs, id SourceID) {
	if !r.on {
		return
	}
	r.present.prepare(keys)
	r.present.noted++ // the source is in use
	for _, k := range keys {
		s := r.present.place(k)
		s.set(k.kept() | looseKey(id))
		s.addPair(uint32(verbs))
	}
}

// KeepMarksOf makes the recent marks last that come from some sources.
func (x *Index) KeepMarksOf(wanted func(Source) bool) {
	asked := map[SourceID]bool{}
	for _, t := range []*table{&x.recent.present, &x.recent.previous} {
		for s := range t.slots() {
			id := s.source()
			if _, known := asked[id]; !known {
				asked[id] = wanted(x.sources[id])
			}
			if asked[id] {
				kept := x.suspects.insert(s.keyAndSource().kept().then(lasting))
				x.suspects.note(kept, id)
				kept.addPair(s.pairs())
			}
		}
	}
}

// isMarkedStill is [table.hasMark] for a mark that may have lapsed.
func (x *Index) isMarkedStill(value string, k looseKey, verbs Verbs) bool {
	if marked := x.suspects.hasMark(k, verbs); !marked || !x.recent.on {
		return marked
	}
	return x.recent.present.hasMark(k, verbs) || x.recent.previous.hasMark(k, verbs) ||
		x.suspects.hasMark(k.kept().then(lasting), verbs) || !x.isEveryday(value)
}

func (x *Index) isEveryday(value string) bool {
	words, common := 0, true
	ident.Scan(value, func(form ident.Form, token string) {
		if form == ident.Name {
			words++
			common = common && !roles.Widens(token) && x.suspects.countPairs(x.hash.word(token).key) >= commonPairs
		}
	})
	return words > 0 && common
}

// countPairs does not ask the traces, which may show pairs by chance.
func (t *table) countPairs(k looseKey) int {
	if s := t.lookup(k); s != nil {
		return bits.OnesCount32(s.pairs())
	}
	return 0
}

func (r *recentMarks) snapshot(c *fields.Codec, sources SourceID) {
	fields.Bool(c, &r.on)
	fields.Number(c, &r.counted)
	r.present.snapshot(c, sources)
	r.previous.snapshot(c, sources)
}
