package phrase

import (
	"math/bits"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/fold"
)

// skimmer tells from a plain ASCII word's first and last letters that it is not
// in the lexicon. It needs no loop over the word, and so no branch that depends
// on its length. It is one bit filter over letters packed into integers.
type skimmer [1 << skimFilterBits / 64]uint64

const (
	skimFilterBits = 20

	lowBits   = 0x0101010101010101
	highBits  = 0x80 * lowBits
	lowerCase = 0x20 * lowBits

	fourBytes = 1<<32 - 1
	fiveBytes = 1<<40 - 1

	// A word's first eight letters are packed as they are. These bits mark the
	// first four or five letters of a stem, and the last five of a word.
	stemMark   = 1 << 63
	endingMark = 1 << 55
)

// has returns a number whose lowest bit says whether packed may have been added.
func (s *skimmer) has(packed uint64) uint64 {
	bit := packed * hashBase >> (64 - skimFilterBits)
	return s[bit/64] >> (bit % 64)
}

func (s *skimmer) add(letters []uint32, mark uint64) {
	for i, letter := range letters {
		if letter >= utf8.RuneSelf {
			return
		}
		mark |= uint64(letter) << (8 * i)
	}
	bit := mark * hashBase >> (64 - skimFilterBits)
	s[bit/64] |= 1 << (bit % 64)
}

func (s *skimmer) stopAt(letters []uint32, stem bool) {
	switch {
	case !stem:
		s.add(letters[:min(len(letters), 8)], 0)
	case len(letters) > minStem:
		s.add(letters[:min(len(letters), markerLength)], stemMark)
	default:
		s.add(letters, stemMark)
		for next := uint32('a'); next <= 'z'; next++ {
			s.add([]uint32{letters[0], letters[1], letters[2], next}, stemMark)
		}
	}
}

// foldLetters folds eight ASCII letters that are in lower case: l becomes i.
func foldLetters(block uint64) uint64 {
	isL := ^((block ^ 'l'*lowBits) + 0x7f*lowBits) & highBits
	return block ^ isL>>7*('l'^'i')
}

func eightBytes(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// leadingLetters counts the ASCII letters at the start of eight bytes in lower case.
func leadingLetters(block uint64) int {
	others := ^(block + (0x80-'a')*lowBits) | (block + (0x7f-'z')*lowBits) | block
	return bits.TrailingZeros64(others&highBits) / 8
}

// Places where a character only separates words, and joins none.
const (
	afterWord = 1 << iota
	betweenWords
)

var separates = func() (table [256]uint8) {
	for b := range rune(utf8.RuneSelf) {
		switch kind := fold.Of(b).Kind(); {
		case kind == fold.Space, kind == fold.Punctuation && !joins[b]:
			table[b] = afterWord | betweenWords
		case kind == fold.Punctuation && leetSigns[b] == 0:
			table[b] = betweenWords
		}
	}
	return table
}()

// firstBytes[n] keeps the first n bytes of eight.
var firstBytes = func() (masks [32]uint64) {
	for n := range masks {
		masks[n] = 1<<(8*n) - 1
	}
	return masks
}()

// batchSize is how many words are split off before any is looked up. Keeping
// the two apart keeps an unpredictable branch out of the splitting loop.
const batchSize = 64

// plainWord is a word of ASCII letters with a separator after it.
type plainWord struct{ start, length int32 }

// skim reads plain words, looking up only those that may be in the lexicon. It
// returns the offset of the first thing that needs a closer look.
func (r *reader) skim(i int) int {
	for full := true; full && r.steps >= 0; {
		var count int
		i, count = splitPlain(r.text, i, &r.batch)
		full = count == batchSize
		// The reader must see very short words itself if they may start a run.
		for (full || i < len(r.text) && !startsLongWord(r.text[i:])) && count > 0 && r.batch[count-1].length <= spacedLetters {
			count--
			i = int(r.batch[count].start)
		}
		for known := r.skimmer.mayKnow(r.text, r.batch[:count]); known != 0; known &= known - 1 {
			index := bits.TrailingZeros64(known)
			r.lookUpPlain(r.batch[index], r.position+index*wordWidth)
		}
		r.position += count * wordWidth
	}
	return i
}

func startsLongWord(s string) bool {
	return len(s) > spacedLetters && fold.ASCIILetters[s[0]] != 0 && fold.ASCIILetters[s[1]] != 0 && fold.ASCIILetters[s[2]] != 0
}

// splitPlain fills batch with the plain words from text[i:] on.
func splitPlain(text string, i int, batch *[batchSize]plainWord) (end, count int) {
	for short := 0; count < batchSize && i+24 <= len(text); {
		block := text[i : i+24]
		n := leadingLetters(eightBytes(block) | lowerCase)
		n += leadingLetters(eightBytes(block[8:])|lowerCase) & -(n >> 3)
		if n == 0 {
			blank := 0
			for blank < len(block) && separates[block[blank]]&betweenWords != 0 {
				blank++
			}
			if i += blank; blank > 0 {
				continue
			}
			// A number is a word like any other, unless it is short enough for leet.
			for n < gluedLength && block[n]-'0' < 10 {
				n++
			}
			if n <= spacedLetters+1 {
				break
			}
		}
		short = (short + 1) & ((n - spacedLetters - 1) >> 63)
		// A full stop would add distance, which an outline can do without.
		if n >= gluedLength || short >= spacedWords || separates[block[n]]&afterWord == 0 && (block[n] != '.' || block[n+1] > ' ') {
			break
		}
		batch[count&(batchSize-1)] = plainWord{int32(i), int32(n)}
		count++
		// A comma and its space are taken in one step.
		i += n + 1 + oneIf(block[n+1] == ' ')
	}
	return i, count
}

// mayKnow returns a bit for each word that may be in the lexicon.
func (s *skimmer) mayKnow(text string, words []plainWord) (known uint64) {
	for k := len(words) - 1; k >= 0; k-- {
		block, n := text[words[k].start:][:24], words[k].length&15
		head := foldLetters(eightBytes(block)|lowerCase) & firstBytes[n]
		tail := foldLetters(eightBytes(block[max(n-markerLength, 0):]) | lowerCase)
		known = known<<1 | 1&(s.has(head)|s.has(tail&fiveBytes|endingMark)|s.has(head&fourBytes|stemMark)|s.has(head&fiveBytes|stemMark))
	}
	return known
}

func (r *reader) lookUpPlain(w plainWord, position int) {
	at := place{from: position, to: position + wordWidth, start: int(w.start), end: int(w.start + w.length)}
	hash := uint64(0)
	for k, c := range []byte(r.text[at.start:at.end]) {
		hash = (hash + uint64(fold.ASCIILetters[c])) * hashBase
		r.prefix[(k+1)&(prefixes-1)] = hash
	}
	r.lookUp(&at, int(w.length), minStem)
}
