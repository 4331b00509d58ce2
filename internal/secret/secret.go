// Package secret finds credentials and personal data in plain text.
//
// Each family has its own pass, which skips to a cheap anchor (a long run, a
// colon, a digit) and reads outwards from there. Cost is linear in the text.
// Disguises such as base64 are for the caller to undo.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// Class is a set of groups of sensitive data.
type Class uint8

// The classes.
const (
	Credential Class = 1 << iota
	Personal
)

// Match is one piece of sensitive data, at text[Start:End].
type Match struct {
	Start, End int
	Kind       string
	Class      Class
}

// Find returns the matches of the given classes in text, sorted and not
// overlapping. For clean text it returns nil and does not allocate.
func Find(text string, classes Class) []Match {
	s := search{text: text}
	s.run(classes)
	return merge(s.hits)
}

// Mask replaces each match, as Find returned them, with "[masked KIND]".
func Mask(text string, matches []Match) string {
	if len(matches) == 0 {
		return text
	}
	const open, shut = "[masked ", "]"
	size := len(text)
	for _, m := range matches {
		size += len(open) + len(m.Kind) + len(shut) - (m.End - m.Start)
	}
	var out strings.Builder
	out.Grow(size)
	done := 0
	for _, m := range matches {
		out.WriteString(text[done:m.Start])
		out.WriteString(open)
		out.WriteString(m.Kind)
		out.WriteString(shut)
		done = m.End
	}
	out.WriteString(text[done:])
	return out.String()
}

// search is the state of one call of Find or Pending.
type search struct {
	text      string
	hits      []hit
	streaming bool      // collect ties in place of hits
	ties      []stretch // see tie
}

type hit struct {
	stretch
	kind kindID
}

type stretch struct{ start, end int }

func (s *search) run(classes Class) {
	if classes&Credential != 0 {
		s.tokens()
		s.assignments(':')
		s.assignments('=')
		s.privateKeys()
	}
	if classes&Personal != 0 {
		s.numbers()
		s.emails()
	}
}

func (s *search) report(start, end int, kind kindID) {
	if s.streaming {
		return
	}
	if len(s.hits) == cap(s.hits) {
		// Doubling leaves less garbage than append on text full of matches.
		s.hits = slices.Grow(s.hits, len(s.hits)+1)
	}
	s.hits = append(s.hits, hit{stretch{start, end}, kind})
}

// at returns the byte at i, or 0 outside the text.
func (s *search) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

// merge joins overlapping hits, so that no part of either stays unmasked, and
// names the result after the most specific.
func merge(hits []hit) []Match {
	if len(hits) == 0 {
		return nil
	}
	slices.SortFunc(hits, func(a, b hit) int { return cmp.Compare(a.start, b.start) })
	joined := hits[:1]
	for _, h := range hits[1:] {
		if last := &joined[len(joined)-1]; h.start < last.end {
			last.end, last.kind = max(last.end, h.end), min(last.kind, h.kind)
		} else {
			joined = append(joined, h)
		}
	}
	matches := make([]Match, len(joined))
	for i, h := range joined {
		kind := h.kind.describe()
		matches[i] = Match{Start: h.start, End: h.end, Kind: kind.ID, Class: kind.Class}
	}
	return matches
}
