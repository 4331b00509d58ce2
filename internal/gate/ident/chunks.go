package ident

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// Span is where a word stands in a text.
type Span struct{ Start, End int }

// BatchSize is the most words that a [Batcher] hands over at once.
const BatchSize = 128

// Sink takes what a [Batcher] finds. It must keep none of the strings: their
// memory is used again.
type Sink interface {
	// Words gets the next words, as spans of a folded text.
	Words(text string, words []Span)
	// Token gets everything else.
	Token(form Form, token string)
}

// Batcher finds what [Scan] does, without a call for each word. It is for one
// text at a time.
type Batcher struct {
	spans          [BatchSize]Span
	waiting        int
	sink           Sink
	folded, joined []byte
}

// Scan reports a text to sink.
func (b *Batcher) Scan(text string, sink Sink) {
	b.sink, b.waiting = sink, 0
	s := scanner{batch: b}
	b.folded = appendFoldedText(slices.Grow(b.folded[:0], len(text)), withoutEntities(text))
	s.scanWhole(hot.Borrow(b.folded))
}

func (s *scanner) emit(form Form, token string) {
	if s.batch != nil {
		s.batch.sink.Token(form, token)
	} else {
		s.each(form, token)
	}
}

func (s *scanner) word(start, end int) {
	b := s.batch
	if b == nil {
		s.each(Name, s.text[start:end])
		return
	}
	b.spans[b.waiting%BatchSize] = Span{start, end}
	if b.waiting++; b.waiting == BatchSize {
		s.flushWords()
	}
}

func (s *scanner) flushWords() {
	if b := s.batch; b != nil && b.waiting > 0 {
		b.sink.Words(s.text, b.spans[:b.waiting])
		b.waiting = 0
	}
}

// emitJoined reports a token that is no part of the text.
func (s *scanner) emitJoined(form Form, first, second string) {
	if b := s.batch; b != nil {
		b.joined = append(append(b.joined[:0], first...), second...)
		b.sink.Token(form, hot.Borrow(b.joined))
	} else {
		s.each(form, strings.Clone(first+second))
	}
}

// window is how many bytes are classified at once, one bit each. The end of a
// word is a branch that the processor cannot predict byte by byte.
const window = 64

// windowBits has bit 0 for a byte of a chunk, and bit 32 if that is no letter.
var windowBits = func() (table [256]uint64) {
	for c, class := range classes {
		if class == classLetter || class == classWide && c < 0xe0 { // unspaced scripts take three bytes
			table[c] = 1
		} else if class != 0 {
			table[c] = 1<<32 | 1
		}
	}
	return table
}()

func eightBits(s string) uint64 {
	t := &windowBits
	return t[s[7]]<<7 | t[s[6]]<<6 | t[s[5]]<<5 | t[s[4]]<<4 | t[s[3]]<<3 | t[s[2]]<<2 | t[s[1]]<<1 | t[s[0]]
}

// classify marks the bytes at the start of a text that belong to a chunk, and
// those of them that are no letters.
func classify(text string) (inside, marks uint64) {
	var halves [2]uint64
	i, size := 0, min(len(text), window)
	for ; i+8 <= size; i += 8 {
		halves[i>>5&1] |= eightBits(text[i:i+8]) << (i & 31)
	}
	for ; i < size; i++ {
		halves[i>>5&1] |= windowBits[text[i]] << (i & 31)
	}
	return halves[0]&(1<<32-1) | halves[1]<<32, halves[0]>>32 | halves[1]>>32<<32
}

func (s *scanner) scan(text string) {
	s.text = text
	for base := 0; base < len(text); {
		inside, marks := classify(text[base:])
		starts, ends := inside&^(inside<<1), ^inside&(inside<<1)
		// One letter alone may start a word that is spelled out, unless a word follows.
		letters := inside &^ marks
		special := marks | starts&(ends>>1)&^(letters>>2&(letters>>3))
		for ends != 0 {
			if s.batch != nil && s.idle() {
				if starts, ends = s.skim(base, starts, ends, special); ends == 0 {
					break
				}
			}
			s.chunk(base+bits.TrailingZeros64(starts), base+bits.TrailingZeros64(ends))
			starts, ends = starts&(starts-1), ends&(ends-1)
		}
		// Go on from the chunk that the window cuts, if there is one.
		if base += bits.TrailingZeros64(starts); starts == 1 {
			end := anyClass.skip(text, base) // it is longer than a window
			s.chunk(base, end)
			base = end
		}
	}
	s.endLetters()
	s.flushWords()
}

// skim takes ordinary words from a window, and returns the bounds of the chunks
// that are left.
func (s *scanner) skim(base int, starts, ends, special uint64) (startsLeft, endsLeft uint64) {
	b := s.batch
	if b.waiting >= BatchSize-window/2 {
		s.flushWords()
	}
	text, n := s.text, b.waiting
	special &= -(starts & -starts)
	for ; ends != 0; starts, ends = starts&(starts-1), ends&(ends-1) {
		start, end := base+bits.TrailingZeros64(starts), base+bits.TrailingZeros64(ends)
		if special&((ends^(ends-1))>>1) != 0 || mayBeCue[cueKey(text[start:end])] {
			break
		}
		b.spans[n&(BatchSize-1)] = Span{start, end}
		n++
	}
	if n > b.waiting {
		last := b.spans[(n-1)&(BatchSize-1)]
		s.previous, b.waiting = text[last.Start:last.End], n
	}
	return starts, ends
}

func classesIn(chunk string) (seen class) {
	for i := range len(chunk) {
		seen |= classes[chunk[i]]
	}
	return seen
}

func (s *scanner) chunk(start, end int) {
	text := s.text
	chunk := text[start:end]
	seen := classesIn(chunk)
	switch {
	case chunk == ":": // once for every member in JSON
		if s.idle() && startsWord(text[end:]) {
			s.previous = chunk
		} else {
			s.spell(chunk)
		}
		return
	case seen == classLetter:
		s.word(start, end)
		s.plainWord(chunk, start > 0 && end < len(text) && isQuote(text[start-1]) && isQuote(text[end]))
		s.spell(chunk)
		return
	case s.idle():
		if word := ordinaryWord(chunk, seen); word != "" {
			s.word(start, start+len(word))
			s.previous = chunk
			return
		}
	}
	if seen&classAt != 0 {
		s.rejoin(text[max(0, start-maxAddress):start], chunk)
	}
	s.words(start, end, seen)
	s.compound(chunk, seen)
}

// startsWord reports whether a text opens a quoted word of several characters.
func startsWord(text string) bool {
	return len(text) > 3 && text[:2] == ` "` && ascii.IsAlphanumeric(text[2]) && ascii.IsAlphanumeric(text[3])
}

// words reports runs of letters and digits, and each character of a script that
// has no spaces.
func (s *scanner) words(start, end int, seen class) {
	if seen&^(classLetter|classDigit) == 0 {
		s.word(start, end)
		return
	}
	text := s.text[:end]
	for i := start; i < len(text); i++ {
		if !wordBytes.has(text[i]) {
			s.wordIfAny(start, i)
			start = i + 1
		} else if text[i] >= 0xe0 {
			if size := unspacedSize(text[i:]); size > 0 {
				s.wordIfAny(start, i)
				s.word(i, i+size)
				start = i + size
			}
		}
	}
	s.wordIfAny(start, end)
}

func (s *scanner) wordIfAny(start, end int) {
	if end > start {
		s.word(start, end)
	}
}
