// Package spans keeps any number of marked stretches of a text in about three
// bytes each, so that a text made of nothing but hits fits in memory.
package spans

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"slices"
)

// runLength is how many spans are packed together.
const runLength = 2048

// Span is a range of byte offsets, with a small number that the caller chooses.
type Span struct{ Start, End, Tag int }

// List takes spans in any order and yields them by their start. Those with the
// same start keep their order. The zero value is empty.
type List struct {
	runs    []run
	loose   []Span
	mixed   bool // loose is out of order
	scratch []byte
}

// run is sorted spans as varints: distance from the last start, length and tag.
type run struct {
	packed     []byte
	start, end int
}

// Empty reports whether nothing was added.
func (l *List) Empty() bool { return len(l.loose) == 0 }

// Add adds a span.
func (l *List) Add(s Span) {
	if len(l.loose) == runLength {
		l.pack()
	}
	l.mixed = l.mixed || len(l.loose) > 0 && s.Start < l.loose[len(l.loose)-1].Start
	l.loose = append(l.loose, s)
}

func (l *List) sortLoose() {
	if l.mixed {
		slices.SortStableFunc(l.loose, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
		l.mixed = false
	}
}

func (l *List) pack() {
	l.sortLoose()
	r := run{start: l.loose[0].Start}
	packed, last := l.scratch[:0], r.start
	for _, s := range l.loose {
		for _, n := range [...]int{s.Start - last, s.End - s.Start, s.Tag} {
			packed = binary.AppendUvarint(packed, uint64(n))
		}
		last, r.end = s.Start, max(r.end, s.End)
	}
	r.packed = slices.Clone(packed)
	l.runs, l.loose, l.scratch = append(l.runs, r), l.loose[:0], packed
}

// All yields every span.
func (l *List) All() iter.Seq[Span] { return l.Overlapping(-1, math.MaxInt) }

// Overlapping yields the spans that end after start and start before end.
func (l *List) Overlapping(start, end int) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		l.sortLoose()
		loose, packed := l.loose, l.open(start, end)
		for len(loose) > 0 || len(packed) > 0 {
			var s Span
			if len(packed) == 0 || len(loose) > 0 && loose[0].Start < packed[0].Start {
				s, loose = loose[0], loose[1:]
			} else {
				s, packed = packed.take()
			}
			if s.Start >= end || s.End > start && !yield(s) {
				return
			}
		}
	}
}

// Join reports the spans in order, with those that overlap as one. choose picks its tag.
func (l *List) Join(choose func(earlier, later int) int, report func(Span)) {
	var joined Span
	for next := range l.All() {
		if next.Start < joined.End {
			joined.End, joined.Tag = max(joined.End, next.End), choose(joined.Tag, next.Tag)
			continue
		}
		if joined.End > 0 {
			report(joined)
		}
		joined = next
	}
	if joined.End > 0 {
		report(joined)
	}
}

// open returns a cursor on each run that reaches into a range.
func (l *List) open(start, end int) cursors {
	var all cursors
	for i, r := range l.runs {
		if r.start < end && r.end > start {
			c := cursor{Span: Span{Start: r.start}, rest: r.packed, run: i}
			c.advance()
			all = append(all, c)
		}
	}
	slices.SortStableFunc(all, func(a, b cursor) int { return cmp.Compare(a.Start, b.Start) })
	return all
}

type cursor struct {
	Span
	rest []byte
	run  int
}

func (c *cursor) advance() {
	c.Start += c.number()
	c.End = c.Start + c.number()
	c.Tag = c.number()
}

func (c *cursor) number() int {
	n, size := binary.Uvarint(c.rest)
	c.rest = c.rest[size:]
	return int(n)
}

func (c *cursor) before(other *cursor) bool {
	return c.Start < other.Start || c.Start == other.Start && c.run < other.run
}

// cursors are in order, earliest first.
type cursors []cursor

// take returns the earliest span and the cursors that are left. Each pass over a text adds
// its spans nearly in order, so few runs overlap, and a cursor moves past few others.
func (all cursors) take() (Span, cursors) {
	s := all[0].Span
	if len(all[0].rest) == 0 {
		return s, all[1:]
	}
	all[0].advance()
	for i := 1; i < len(all) && all[i].before(&all[i-1]); i++ {
		all[i], all[i-1] = all[i-1], all[i]
	}
	return s, all
}
