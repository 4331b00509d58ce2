package phrase

import (
	"errors"
	"sync"
)

// Limits on one text. Ordinary text stays far below them.
const (
	freeSteps     = 1 << 18
	stepsPerByte  = 12
	freeMatches   = 1 << 12
	bytesPerMatch = 64
)

// ErrTooDense reports a text made almost entirely of the patterns' words.
var ErrTooDense = errors.New("the text is too dense with the words of rules to be matched in linear time")

// Matcher finds compiled patterns. It is safe for concurrent use.
type Matcher struct {
	lexicon       lexicon
	terms         []term // and one more, where the last one's lists end
	lists         termLists
	triggers      []trigger
	classCount    int
	allGroups     Groups
	skimmer       *skimmer // only for outlines
	withinClauses bool
	readers       sync.Pool
}

// Match is one occurrence of a pattern.
type Match struct {
	ID         int32
	Start, End int32 // byte offsets
	// Regrouped is set when letters had to be joined or split to find a word.
	Regrouped bool
	// reach is, for an outline, how far the whole pattern can run on past it.
	reach uint16
}

// Scramble is a set of ways in which words can be scrambled.
type Scramble uint8

// The scrambles that the pass notices.
const (
	Rotated Scramble = 1 << iota // ROT13
	Reversed
)

// Marker is the place of a pattern's word in scrambled form.
type Marker struct {
	At       int32
	Scramble Scramble
}

// Find returns the matches in text[start:end] of the patterns in any of groups,
// in the order in which they end. A matcher of outlines also returns markers.
// With [ErrTooDense] it returns what it had found until then.
func (m *Matcher) Find(text string, start, end int, groups Groups) ([]Match, []Marker, error) {
	if groups&m.allGroups == 0 {
		return nil, nil, nil
	}
	r, _ := m.readers.Get().(*reader)
	if r == nil {
		r = &reader{Matcher: m, lastSeen: make([]int, m.classCount)}
		r.lastSeen[noClass] = int(^uint(0) >> 1)
	}
	// Positions run on from the reader's last text, which puts all that it
	// remembers out of reach without clearing it.
	r.position += 1 << 16
	r.pass = pass{
		whole: text, text: text[:end], groups: groups, sentenceStart: r.position, wordEnd: -1,
		steps: freeSteps + stepsPerByte*(end-start), matchLimit: freeMatches + (end-start)/bytesPerMatch,
	}
	r.read(start)
	matches, markers, exhausted := r.matches, r.markers, r.steps < 0
	r.pass = pass{}
	if r.position < 1<<30 { // far from overflow, even with 32 bits
		m.readers.Put(r)
	}
	if exhausted {
		return matches, markers, ErrTooDense
	}
	return matches, markers, nil
}

// hit is an occurrence of a term. Hits may overlap, and are kept in the order
// in which they end.
type hit struct {
	from, to   int // positions
	start, end int32
	term       termID
	// tried has a bit for each element that attempt has ruled out here.
	attempt uint32
	tried   uint16
	// slack is how far the word may run on past to: a stem's ending cannot be
	// told from the next word where letters are run together.
	slack     uint8
	regrouped bool
}

// recentHits covers the longest gap in the densest text.
const recentHits = 1 << 10

func (r *reader) hit(index int) *hit { return &r.hits[index&(recentHits-1)] }

// emit notes a hit, then the sequences and the patterns that it completes.
func (r *reader) emit(id termID, at *place) {
	index := r.hitCount
	r.hitCount++
	h := r.hit(index)
	// Field by field, since building the struct and copying it stalls the processor.
	h.from, h.to, h.start, h.end = at.from, at.to, int32(at.start), int32(at.end)
	h.term, h.slack, h.regrouped = id, at.slack, at.regrouped
	t, next := &r.terms[id], &r.terms[id+1]
	for _, class := range r.lists.keys[t.keys:next.keys] {
		r.lastSeen[class] = at.to
	}
	for _, i := range r.lists.ends[t.ends:next.ends] {
		if trigger := &r.triggers[i]; r.lastSeen[trigger.key] >= at.from-int(trigger.reach) && trigger.groups&r.groups != 0 {
			r.try(trigger.pattern, index)
		}
	}
	if t.continues && r.lastOpening >= at.from-maxEnding {
		r.extendSequences(index, at)
	}
	if t.opens {
		r.lastOpening = at.to
	}
}

func (r *reader) extendSequences(index int, at *place) {
	second, whole := r.hit(index).term, *at
	for i := index - 1; i > index-recentHits/2 && r.steps >= 0; i-- {
		first := r.hit(i)
		r.steps--
		if first.to < at.from-int(at.maxSlack) {
			return
		}
		if first.to > at.from || first.to+int(first.slack) < at.from {
			continue
		}
		if key := sequenceHash(first.term, second); r.lexicon.mayHold(key) {
			if id := r.lexicon.slot(key).whole; id != 0 {
				whole.from, whole.start, whole.regrouped = first.from, int(first.start), at.regrouped || first.regrouped
				r.emit(id, &whole)
			}
		}
	}
}

// try checks a pattern whose last element is the hit at index.
func (r *reader) try(p *pattern, index int) {
	if r.steps < 0 {
		return
	}
	r.attempt++
	last := r.hit(index)
	found := Match{ID: int32(p.id), End: last.end}
	if !r.matchAt(p, len(p.elements)-1, index, &found) {
		return
	}
	if r.skimmer != nil {
		r.noteOutline(found, p.reach)
		return
	}
	// A word and its stem, or two patterns of one rule, often find the same phrase.
	for i := len(r.matches) - 1; i >= max(0, len(r.matches)-8); i-- {
		if earlier := &r.matches[i]; earlier.ID == found.ID && earlier.Start == found.Start && earlier.End == found.End {
			return
		}
	}
	r.matches = append(r.matches, found)
	if len(r.matches) > r.matchLimit {
		r.steps = -1
	}
}

// matchAt reports whether the pattern up to element n matches, with that
// element at the hit at index, whose class is already known to fit.
func (r *reader) matchAt(p *pattern, n, index int, found *Match) bool {
	h, e := r.hit(index), &p.elements[n]
	if h.attempt != r.attempt {
		h.attempt, h.tried = r.attempt, 0
	}
	if h.tried&(1<<n) != 0 {
		return false
	}
	h.tried |= 1 << n
	r.steps -= 2
	if !e.after.holds(r.whole, int(h.end), 1) || !e.before.holds(r.whole, int(h.start), -1) {
		return false
	}
	if n == 0 {
		found.Start = h.start
	} else if !r.matchBefore(p, n-1, index, e.gap, found) {
		return false
	}
	found.Regrouped = found.Regrouped || h.regrouped
	return true
}

// matchBefore looks for element n within gap before the hit at next.
func (r *reader) matchBefore(p *pattern, n, next, gap int, found *Match) bool {
	e, from := &p.elements[n], r.hit(next).from
	for i := next - 1; i > r.hitCount-recentHits && r.steps >= 0; i-- {
		h := r.hit(i)
		r.steps--
		if h.to < from-gap-maxEnding {
			break
		}
		if h.to <= from && h.to+int(h.slack) >= from-gap && r.isIn(h.term, e.class) && r.matchAt(p, n, i, found) {
			return true
		}
	}
	return e.optional && r.matchBefore(p, n-1, next, gap+e.gap, found)
}

// mark notes a scrambled word of so many letters. A short one turns up by chance,
// and counts only close to another.
func (r *reader) mark(scramble Scramble, at *place, letters int) {
	// One marker is enough to have the text around it unscrambled.
	const telling, nearby, spacing = 7, 5 * wordWidth, 64
	last := &r.lastMarker[scramble&Rotated]
	accompanied := last.position <= at.from && at.from-last.position <= nearby
	last.position = at.to
	if (letters >= telling || accompanied) && at.start >= last.nextOffset {
		last.nextOffset = at.start + spacing
		r.markers = append(r.markers, Marker{At: int32(at.start), Scramble: scramble})
	}
}
