package phrase

import (
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/fold"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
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

	fiveBytes = 1<<40 - 1

	// A word's first eight letters are packed as they are. These bits mark the
	// first five letters of a stem, and the last five of a word.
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
	if !stem {
		s.add(letters[:min(len(letters), 8)], 0)
		return
	}
	s.add(letters[:min(len(letters), markerLength)], stemMark)
	if len(letters) < markerLength && slices.Max(letters) < utf8.RuneSelf {
		var buffer [markerLength]uint32
		longer := buffer[:copy(buffer[:], letters)+1]
		for next := uint32('a'); next <= 'z'; next++ {
			longer[len(letters)] = next
			s.stopAt(longer, true)
		}
	}
}

// stopAtEnding adds each spelling of a word's last letters, from index i on,
// which spares folding them in every word.
func (s *skimmer) stopAtEnding(letters []uint32, i int) {
	for ; i < len(letters); i++ {
		if letters[i] == 'i' {
			letters[i] = 'l'
			s.stopAtEnding(letters, i+1)
			letters[i] = 'i'
		}
	}
	s.add(letters, endingMark)
}

// foldLetters folds eight ASCII letters that are in lower case: l becomes i.
func foldLetters(block uint64) uint64 {
	isL := ^((block ^ 'l'*lowBits) + 0x7f*lowBits) & highBits
	return block ^ isL>>7*('l'^'i')
}

// chunkSize is how many bytes are classified at once, one bit each.
const chunkSize = 64

// classify returns a bit for each ASCII letter in a chunk, and one for each space.
func classify(chunk string) (letters, spaces uint64) {
	// Multiplying by gather collects the high bit of each byte in the top byte.
	const gather, sevenBits = 0x0002040810204081, 0x7f * lowBits
	_ = chunk[chunkSize-1]
	for i := 0; i <= chunkSize-8; i += 8 {
		block := hot.EightBytes(chunk[i : i+8])
		lower := block&sevenBits | lowerCase
		isLetter := (lower + (0x80-'a')*lowBits) &^ ((lower + (0x7f-'z')*lowBits) | block) & highBits
		isSpace := ^(((block&sevenBits ^ lowerCase) + sevenBits) | block) & highBits
		letters = letters>>8 | isLetter*gather&(0xff<<56)
		spaces = spaces>>8 | isSpace*gather&(0xff<<56)
	}
	return letters, spaces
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
	// mayKnow reads a little past each word.
	for short := 0; i+chunkSize+24 <= len(text); {
		chunk := text[i : i+chunkSize]
		letters, spaces := classify(chunk)
		limit, letters := plainLimit(text[i:], letters, ^(letters | spaces))
		starts, ends := letters&^(letters<<1), ^letters&(letters<<1)&(1<<limit-1)
		for ; ends != 0; starts, ends = starts&(starts-1), ends&(ends-1) {
			start := bits.TrailingZeros64(starts)
			n := bits.TrailingZeros64(ends) - start
			short = (short + 1) & ((n - spacedLetters - 1) >> 63)
			if n >= gluedLength || short >= spacedWords || count == batchSize {
				return i + start, count
			}
			batch[count&(batchSize-1)] = plainWord{int32(i + start), int32(n)}
			count++
		}
		// Go on from the word that the limit cuts, if there is one.
		next := min(int(limit), bits.TrailingZeros64(starts))
		if i += next; limit < chunkSize || next == 0 {
			break
		}
	}
	return i, count
}

// plainLimit returns the offset in a chunk of the first of the other bytes that
// does more than separate words, or chunkSize, and the letters that are not those
// of a tag. Full stops and numbers add distance, which an outline can do without.
func plainLimit(text string, letters, others uint64) (limit uint, wordLetters uint64) {
	for others != 0 {
		at, size := uint(bits.TrailingZeros64(others)), 1
		place := uint8(betweenWords) >> (letters << 1 >> at & 1)
		switch c := text[at]; {
		case c == '<':
			size = max(1, fold.BareTag(text[at:]))
		case separates[c]&place != 0, c == '.' && text[at+1] <= ' ':
		case c-'0' < 10 && place == betweenWords:
			for size < gluedLength && text[at+uint(size)]-'0' < 10 {
				size++
			}
			if size == 1 || separates[text[at+uint(size)]] == 0 {
				return at, letters
			}
		default:
			return at, letters
		}
		if at+uint(size) > chunkSize {
			return at, letters
		}
		passed := uint64(1<<size-1) << at
		letters, others = letters&^passed, others&^passed
	}
	return chunkSize, letters
}

// mayKnow returns a bit for each word that may be in the lexicon.
func (s *skimmer) mayKnow(text string, words []plainWord) (known uint64) {
	for k := len(words) - 1; k >= 0; k-- {
		block, n := text[words[k].start:][:24], words[k].length&15
		head := foldLetters(hot.EightBytes(block)|lowerCase) & firstBytes[n]
		tail := hot.EightBytes(block[max(n-markerLength, 0):]) | lowerCase
		known = known<<1 | 1&(s.has(head)|s.has(tail&fiveBytes|endingMark)|s.has(head&fiveBytes|stemMark))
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
