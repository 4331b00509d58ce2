// Package secret finds credentials and personal data in plain text.
//
// Each family has its own pass, which skips to a cheap anchor (a long run, a
// colon, a digit) and reads outwards from there. Cost is linear in the text.
// Disguises such as base64 are for the caller to undo.
package secret

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/secret/spans"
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
func Find(text string, classes Class) (matches []Match) {
	Each(text, classes, func(m Match) { matches = append(matches, m) })
	return matches
}

// Each reports what [Find] returns, without holding it all in memory. Hits that
// overlap are joined, so that no part of either stays unmasked, and named after
// the most specific.
func Each(text string, classes Class, report func(Match)) {
	s := search{text: text}
	if s.run(classes); s.hits.Empty() {
		return
	}
	s.hits.Join(func(a, b int) int { return min(a, b) }, func(hit spans.Span) {
		kind := kindID(hit.Tag).describe()
		report(Match{Start: hit.Start, End: hit.End, Kind: kind.ID, Class: kind.Class})
	})
}

// MaskAll masks whatever [Find] finds.
func MaskAll(text string, classes Class) string { return Mask(text, Find(text, classes)) }

// Mask replaces each match, as Find returned them, with "[masked KIND]".
func Mask(text string, matches []Match) string {
	if len(matches) == 0 {
		return text
	}
	const usualMask = len("[masked generic-secret]")
	var out strings.Builder
	out.Grow(len(text) + usualMask*len(matches))
	done := 0
	for _, m := range matches {
		out.WriteString(text[done:m.Start])
		out.WriteString("[masked " + m.Kind + "]")
		done = m.End
	}
	out.WriteString(text[done:])
	return out.String()
}

// search is the state of one call of Find or Pending.
type search struct {
	text      string
	hits      spans.List
	streaming bool      // collect ties in place of hits
	ties      []stretch // see tie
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
	if !s.streaming {
		s.hits.Add(spans.Span{Start: start, End: end, Tag: int(kind)})
	}
}

// at returns the byte at i, or 0 outside the text.
func (s *search) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}
