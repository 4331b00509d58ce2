package phrase

import (
	"math/bits"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/fold"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// window holds the latest letters of text whose words have no known edges, so
// that every word that ends at the current letter can be looked up.
type window struct {
	count int
	hash  [maxWord + 1]uint64 // of all the letters before this one
	start [maxWord + 1]int    // this letter's offset
}

func (w *window) push(letter uint32, offset int) {
	w.start[w.count&maxWord] = offset
	next := (w.hash[w.count&maxWord] + uint64(letter)) * hashBase
	w.count++
	w.hash[w.count&maxWord] = next
}

// last returns the hash of the last n letters.
func (w *window) last(n int) uint64 {
	return w.hash[w.count&maxWord] - w.hash[(w.count-n)&maxWord]*powers[n&maxWord]
}

// readLetters finds words in text[start:end] wherever they begin, as if it had
// no spaces or punctuation. With leet, signs such as @ and $ are letters.
func (r *reader) readLetters(start, end int, leet bool) {
	var w window
	for i := start; i < end && r.steps >= 0; {
		c, size := fold.Next(r.text, i)
		packed := c.Value()
		switch c.Kind() {
		case fold.Letter:
			w.push(packed, i)
			r.lookUpEndings(&w, i+size, letterWidth)
		case fold.Punctuation:
			if letter := leetSigns[packed&0xff]; leet && letter != 0 {
				w.push(uint32(letter), i)
				r.lookUpEndings(&w, i+size, letterWidth)
			}
		case fold.Ligature:
			for ; packed != 0; packed >>= 8 {
				w.push(packed&0xff, i)
				r.lookUpEndings(&w, i+size, letterWidth)
			}
		}
		i += size
	}
}

// readUnspaced reads a run in a script without spaces and returns its end.
// Spaces and markup inside the run do not count.
func (r *reader) readUnspaced(i int) int {
	var w window
	end, newlines := i, 0
	for i < len(r.text) && r.steps >= 0 {
		c, size := fold.Next(r.text, i)
		switch kind := c.Kind(); {
		case kind == fold.Unspaced:
			w.push(c.Value(), i)
			end, newlines = i+size, 0
			r.lookUpEndings(&w, end, unspacedWidth)
		case kind == fold.Invisible:
		case i-end < 8 && (kind == fold.Space || kind == fold.Punctuation && splitsCharacters(c.Value(), r.text[i:], w.count)):
			if newlines += hot.OneIf(c.Value() == '\n'); newlines == 2 {
				return end
			}
		default:
			return end
		}
		i += size
	}
	return end
}

// splitsCharacters reports whether the sign at the start of rest, which follows
// so many characters, may have been put inside a word and ends no sentence.
func splitsCharacters(sign uint32, rest string, count int) bool {
	endsSentence := rest[0] >= utf8.RuneSelf || count > 1 && len(rest) > 1 && rest[1] <= ' '
	return joins[sign&0xff] && (sign != '.' && sign != '!' || !endsSentence)
}

// lookUpEndings emits every word that ends with the window's latest letter.
func (r *reader) lookUpEndings(w *window, end, width int) {
	r.position += width
	l, unspaced := &r.lexicon, width == unspacedWidth
	lengths := uint64(l.endLengths[lengthSlot(w.last(3))]) | 1<<2
	if unspaced || r.skimmer == nil { // an outline can do without "a" and "I"
		lengths |= 1 << 1
	}
	lengths &= 2<<min(w.count, maxWord) - 1
	for ; lengths != 0; lengths &= lengths - 1 {
		n := bits.TrailingZeros64(lengths)
		hash := w.last(n)
		if !l.mayHold(hash) {
			continue
		}
		e := l.slot(hash)
		at := place{from: r.position - n*width, to: r.position, start: w.start[(w.count-n)&maxWord], end: end}
		if !unspaced {
			at.regrouped, at.maxSlack = true, maxEnding
		}
		r.emitWord(e, &at)
		if e.stem != 0 {
			at.slack = maxEnding
			r.emit(e.stem, &at)
		}
		if e.scrambled&Reversed != 0 {
			r.mark(Reversed, &at, n)
		}
		if e.scrambled&Rotated != 0 {
			r.mark(Rotated, &at, n)
		}
	}
}
