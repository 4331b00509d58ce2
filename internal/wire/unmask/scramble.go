package unmask

import (
	"strings"
	"unicode/utf8"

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
		text := []byte(v.Text[s.Start:s.End])
		for i, c := range text {
			text[i] = fold.Rot13(c)
		}
		w.descend(v, string(text), inPlace{s.Start, Rot13})
	})
	w.around(v, hints.Reversed, func(s Span) {
		text := v.Text[s.Start:s.End]
		w.descend(v, string(appendReversed(make([]byte, 0, len(text)), text)), mirrored(s))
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

func appendReversed(b []byte, text string) []byte {
	for text != "" {
		if last := text[len(text)-1]; last < utf8.RuneSelf {
			b, text = append(b, last), text[:len(text)-1]
			continue
		}
		_, size := utf8.DecodeLastRuneInString(text)
		b, text = append(b, text[len(text)-size:]...), text[:len(text)-size]
	}
	return b
}

func reverseEachWord(text string) string {
	b := make([]byte, 0, len(text))
	start := 0
	for i := range len(text) {
		if text[i] <= ' ' {
			b, start = append(appendReversed(b, text[start:i]), text[i]), i+1
		}
	}
	return string(appendReversed(b, text[start:]))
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
