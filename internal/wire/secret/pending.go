package secret

import (
	"cmp"
	"slices"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

// Pending returns the offset from which text could still become, extend or
// change a match if more bytes were appended, with the context that such a match
// needs; it returns len(text) if there is none. Whatever is appended, searching
// the two sides of that offset apart finds what searching the whole does.
//
// An unfinished word is always pending, since it could become a name or an
// address. The cost is that of Find on the same text.
func Pending(text string, classes Class) int {
	if classes&(Credential|Personal) == 0 {
		return len(text)
	}
	s := search{text: text, streaming: true}
	s.run(classes)
	slices.SortFunc(s.ties, func(a, b stretch) int { return cmp.Compare(b.start, a.start) })
	unfinished := s.cutBefore(len(text))
	return s.cutBefore(s.contextBefore(unfinished, classes))
}

// tie notes that a judgement read text[start:end] as one piece, so that it may
// not be cut. An end past the text means that more bytes could change it.
func (s *search) tie(start, end int) {
	if !s.streaming {
		return
	}
	if n := len(s.ties); n > 0 && s.ties[n-1].start <= start && start < s.ties[n-1].end {
		s.ties[n-1].end = max(s.ties[n-1].end, end)
		return
	}
	s.ties = append(s.ties, stretch{start, end})
}

// wordStart returns the start of the word that ends at i. Every pass treats
// the byte before a word like the edge of the text, unless it makes a tie.
func (s *search) wordStart(i int) int { return joiner.skipBackLatin(s.text, i) }

// cutBefore returns the last offset up to i that is inside no word and no tie.
func (s *search) cutBefore(i int) int {
	i = s.wordStart(i)
	for _, t := range s.ties {
		if t.start < i && i < t.end {
			i = s.wordStart(t.start)
		}
	}
	return i
}

// contextBefore returns the start of the words before i that could give
// meaning to a value at i or later.
func (s *search) contextBefore(i int, classes Class) int {
	start := i
	if classes&Credential != 0 {
		if end, role := s.nameBefore(i); role != noRole {
			start = end - 1
		}
		if s.at(i-1) == ' ' && ascii.HasSuffixFold(s.text[:i-1], "bearer") {
			start = i - 2
		}
		start = min(start, s.awsBefore(s.secretBefore(i)))
	}
	if classes&Personal != 0 {
		at, _ := s.cueBefore(i)
		start = min(start, at)
	}
	return start
}
