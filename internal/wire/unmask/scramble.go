package unmask

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/fold"
)

// unscramble makes views of the text around each hint. Each of these is its own
// inverse, so none is applied to a view that one of them made.
func (w *walker) unscramble(v *View, hints Hints) {
	switch v.mapping.(type) {
	case inPlace, mirrored:
		return
	}
	w.around(v, hints.Rotated, func(s Span) {
		w.descend(v, fold.Rot13(v.Text[s.Start:s.End]), inPlace{s.Start, Rot13})
	})
	w.around(v, hints.Reversed, func(s Span) {
		text := v.Text[s.Start:s.End]
		w.descend(v, fold.Reverse(text), mirrored(s))
		if strings.Contains(text, " ") {
			w.descend(v, reverseEachWord(text), inPlace{s.Start, Reversal})
		}
	})
}

// around calls undo with the stretches of text around the offsets.
func (w *walker) around(v *View, offsets []int, undo func(Span)) {
	var s Span
	for _, at := range offsets {
		if !v.Reveals(Span{at, min(len(v.Text), at+shortestRun)}) {
			continue
		}
		if s.End > 0 && (at-context > s.End || s.End-s.Start > pieceSize) {
			undo(s)
			s.End = 0
		}
		if s.End == 0 {
			s.Start = reachBack(v.Text, at)
		}
		s.End = max(s.End, reachOn(v.Text, at))
	}
	if s.End > 0 {
		undo(s)
	}
}

func reverseEachWord(text string) string {
	b := make([]byte, 0, len(text))
	start := 0
	for i := range len(text) {
		if text[i] <= ' ' {
			b, start = append(append(b, fold.Reverse(text[start:i])...), text[i]), i+1
		}
	}
	return string(append(b, fold.Reverse(text[start:])...))
}

// inPlace maps a view whose words stand where they stood.
type inPlace struct {
	start    int
	disguise Disguise
}

func (m inPlace) source(s Span) (Span, Disguise) {
	return Span{m.start + s.Start, m.start + s.End}, m.disguise
}

// mirrored maps a view that is a span of its parent, backwards.
type mirrored Span

func (m mirrored) source(s Span) (Span, Disguise) {
	return Span{m.End - s.End, m.End - s.Start}, Reversal
}
