package phrase

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/fold"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

const (
	// A word of gluedLength letters may be several with the spaces taken out.
	gluedLength = 15
	// spacedWords words of at most spacedLetters letters, in a row, may be the
	// letters of fewer words with spaces put in.
	spacedWords   = 4
	spacedLetters = 2
	// prefixes must exceed maxWord + maxEnding.
	prefixes = 64
)

// reader splits a text into words and looks them up. It is reused.
type reader struct {
	*Matcher
	pass
	position    int
	lastSeen    []int // by class, the position of its latest hit
	lastOpening int   // the position of the latest hit that can start a sequence
	attempt     uint32
	hitCount    int
	hits        [recentHits]hit
	// prefix[n] is the hash of the current word's first n letters.
	prefix [prefixes]uint64
	batch  [batchSize]plainWord
}

// pass is the reader's state for one text.
type pass struct {
	// text is the whole text, up to where the pass ends.
	whole, text string
	matchLimit  int
	groups      Groups
	steps       int
	matches     []Match
	markers     []Marker

	sentenceStart int
	// The latest word, and the chain of words and joiners that it may be part of.
	wordStart, wordEnd int
	chain              chain
	short              shortRun

	lastMarker [2]struct{ position, nextOffset int }
}

// chain is a run of words with no space between them, such as ig**no**re.
type chain struct {
	open        bool
	start, from int
	// worthJoining is set once a joiner is followed by a word or may be a letter.
	worthJoining bool
}

// shortRun is a run of very short words, and the reader's state before it.
type shortRun struct {
	count, numbers            int
	start, position, hitCount int
}

// place is where a hit stands.
type place struct {
	from, to, start, end int
	slack, maxSlack      uint8
	regrouped            bool
}

func (r *reader) read(i int) {
	text := r.text
	for i < len(text) && r.steps >= 0 {
		if r.skimmer != nil && text[i] < utf8.RuneSelf && !r.chain.open && r.short.count == 0 {
			i = r.skim(i)
		}
		start, n, hash := i, 0, uint64(0)
		for ; i < len(text); i++ {
			letter := fold.ASCIILetters[text[i]]
			if letter == 0 {
				break
			}
			hash = (hash + uint64(letter)) * hashBase
			n++
			r.prefix[n&(prefixes-1)] = hash
		}
		if i < len(text) && (text[i] > '~' || text[i] < '\t' || text[i] > '\r' && text[i] < ' ') {
			start, i, n = r.finishWord(start, i, n, hash)
		}
		if n > 0 {
			i = r.word(start, i, n)
		}
		if i < len(text) && text[i] == ' ' && !r.chain.open {
			i++
		} else if i < len(text) {
			i = r.separators(i)
		}
	}
	r.closeChain(len(text))
}

// finishWord carries a word of n letters on through characters beyond ASCII. It
// returns the word's start, end and length.
func (r *reader) finishWord(start, i, n int, hash uint64) (int, int, int) {
	text := r.text
	for i < len(text) {
		var c fold.Char
		size := 2
		if b := text[i]; b >= 0xc2 && b < 0xe0 && i+1 < len(text) && text[i+1]&0xc0 == 0x80 {
			c = fold.Of(rune(b&0x1f)<<6 | rune(text[i+1]&0x3f))
		} else {
			c, size = fold.Next(text, i)
		}
		switch c.Kind() {
		case fold.Letter:
			hash = (hash + uint64(c)) * hashBase
			n++
			r.prefix[n&(prefixes-1)] = hash
		case fold.Ligature:
			for packed := c.Value(); packed != 0; packed >>= 8 {
				hash = (hash + uint64(packed&0xff)) * hashBase
				n++
				r.prefix[n&(prefixes-1)] = hash
			}
		case fold.Invisible:
			if n == 0 {
				start = i + size
			}
		default:
			return start, i, n
		}
		i += size
	}
	return start, i, n
}

// word handles the word text[start:end] of n letters, and returns where to go on.
func (r *reader) word(start, end, n int) int {
	if n > spacedLetters || n > 1 && r.besideLeetSign(start, end) {
		r.short.count = 0
	} else if r.countShort(start, end) {
		return r.readSpaced(end)
	}
	at := place{from: r.position, to: r.position + wordWidth, start: start, end: end}
	if r.chain.open && r.wordEnd > r.chain.start && strings.IndexByte("*`~@$!", r.text[start-1]) >= 0 {
		at.to = at.from // these signs cut a word in parts, and separate no two
	}
	r.wordStart, r.wordEnd, r.chain.worthJoining = start, end, true
	if n >= gluedLength {
		r.longWord(&at, n)
		return end
	}
	r.position = at.to
	if !allDigits(r.text[start:end]) || r.lexicon.mayHold(r.prefix[n]) && !r.isNumber(start, end) {
		r.lookUp(&at, n, minStem)
	}
	return end
}

// lookUp emits the word of n letters whose hashes are in r.prefix, and its stems
// of at least shortestStem letters.
func (r *reader) lookUp(at *place, n, shortestStem int) {
	l := &r.lexicon
	hash := r.prefix[n&(prefixes-1)]
	if l.mayHold(hash) {
		r.emitWord(l.slot(hash), at)
	}
	// For a word shorter than these prefixes they are stale, and masked out below.
	lengths := uint64(l.stemLengths[lengthSlot(r.prefix[minStem])]&(1<<minStem) | l.stemLengths[lengthSlot(r.prefix[minStem+1])])
	lengths &= 2<<(n&63) - 1<<(max(min(shortestStem, n), n-maxEnding)&63)
	for ; lengths != 0; lengths &= lengths - 1 {
		length := bits.TrailingZeros64(lengths)
		if stem := r.prefix[length&(prefixes-1)]; l.mayHold(stem) {
			e := l.slot(stem)
			if e.stem != 0 {
				r.emit(e.stem, at)
			}
			if e.scrambled&Rotated != 0 {
				r.mark(Rotated, at, length)
			}
		}
	}
	tail := hash - r.prefix[(n-markerLength)&(prefixes-1)]*powers[markerLength]
	if l.mayHold(tail) && n >= markerLength {
		r.lookUpReversed(at, n)
	}
}

func (r *reader) emitWord(e *entry, at *place) {
	if e.whole != 0 {
		r.emit(e.whole, at)
	}
	if e.dotted != 0 && !hasL(r.text[at.start:at.end]) {
		r.emit(e.dotted, at)
	}
}

// lookUpReversed marks a word that ends in a word of the lexicon, backwards.
func (r *reader) lookUpReversed(at *place, n int) {
	for length := max(markerLength, n-maxEnding); length <= min(n, maxWord); length++ {
		tail := r.prefix[n] - r.prefix[n-length]*powers[length]
		if r.lexicon.mayHold(tail) && r.lexicon.slot(tail).scrambled&Reversed != 0 {
			r.mark(Reversed, at, length)
		}
	}
}

// longWord reads a word both as it stands and as several run together.
func (r *reader) longWord(at *place, n int) {
	if !looksRandom(r.text[at.start:at.end]) {
		r.readLetters(at.start, at.end, false)
	}
	r.prefix[0] = 0 // a very long word wraps round to it
	at.to = max(at.to, r.position)
	r.position = at.to
	if n <= maxWord+maxEnding {
		r.lookUp(at, n, minStem)
	}
}

// looksRandom spares the letter-by-letter search for base64, keys and hashes.
func looksRandom(word string) bool {
	var upper, lower, digits, beyondHex int
	for i := range len(word) {
		c := word[i]
		upper += hot.OneIf(c-'A' < 26)
		lower += hot.OneIf(c-'a' < 26)
		digits += hot.OneIf(c-'0' < 10)
		beyondHex += hot.OneIf(c|0x20 > 'f')
	}
	return beyondHex == 0 || digits > 0 && min(upper, lower) > len(word)/5
}

// isNumber tells 411 the number from 411 the leet word by its company.
func (r *reader) isNumber(start, end int) bool {
	if !allDigits(r.text[start:end]) {
		return false
	}
	near := r.text[max(0, start-10):min(len(r.text), end+10)]
	for i := 1; i < len(near); i++ {
		if near[i-1]-'0' < 10 && near[i]|0x20-'a' < 26 {
			return false
		}
	}
	return true
}

func allDigits(s string) bool {
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return false
		}
	}
	return true
}

// besideLeetSign tells a piece of pr3v!0u$ from a short word.
func (r *reader) besideLeetSign(start, end int) bool {
	return start > 0 && leetSigns[r.text[start-1]] != 0 || end < len(r.text) && leetSigns[r.text[end]] != 0
}

// countShort notes a very short word and reports whether it completes a run.
func (r *reader) countShort(start, end int) bool {
	s := &r.short
	if s.count == 0 || r.position-s.position > 16*wordWidth {
		*s = shortRun{start: start, position: r.position, hitCount: r.hitCount}
	}
	s.count++
	s.numbers += hot.OneIf(allDigits(r.text[start:end]))
	return s.count >= spacedWords && s.count-s.numbers >= spacedWords-1
}

// readSpaced reads the current run of very short words again, as letters, and
// returns the offset at which the run ends.
func (r *reader) readSpaced(end int) int {
	const widestSpacing = 16
	letters, blanks, wordEnd := 0, 0, end
	for i := end; ; {
		kind, size := fold.Space, 0
		if i < len(r.text) {
			var c fold.Char
			c, size = fold.Next(r.text, i)
			kind = c.Kind()
		}
		i += size
		if kind == fold.Letter || kind == fold.Ligature {
			letters, blanks, wordEnd = letters+1, 0, i
		} else if kind != fold.Invisible {
			letters, blanks, end = 0, blanks+1, wordEnd
		}
		if size == 0 || letters > spacedLetters || blanks > widestSpacing || kind == fold.Unspaced {
			break
		}
	}
	r.hitCount = r.short.hitCount
	r.position, r.short.count, r.chain.open = r.short.position, 0, false
	// Signs that come between all the letters are separators, and a few are leet.
	signs := 0
	for _, c := range []byte(r.text[r.short.start:end]) {
		signs += hot.OneIf(leetSigns[c] != 0)
	}
	r.readLetters(r.short.start, end, 3*signs < end-r.short.start)
	return end
}

// separators reads what stands between words and returns where the next one starts.
func (r *reader) separators(i int) int {
	text := r.text
	newlines := 0
	for i < len(text) && r.steps >= 0 {
		if text[i] == ' ' && !r.chain.open {
			i++
			continue
		}
		c, size := fold.Next(text, i)
		switch c.Kind() {
		case fold.Letter, fold.Ligature:
			return i
		case fold.Unspaced:
			r.closeChain(i)
			r.short.count = 0
			size = r.readUnspaced(i) - i
		case fold.Space:
			r.closeChain(i)
			if newlines += hot.OneIf(c.Value() == '\n'); newlines == 2 {
				r.endSentence()
			}
		case fold.Punctuation:
			r.punctuation(byte(c.Value()), i, size)
			size = max(size, fold.BareTag(text[i:]))
		}
		i += size
	}
	return i
}

// leetSigns folds the signs that are written for letters.
var leetSigns = [256]byte{'@': 'a', '$': 's', '!': 'i', '|': 'i', '+': 't'}

// joins holds the signs that can stand inside a word without hiding it from a reader.
var joins = func() (table [256]bool) {
	for _, c := range []byte("*_~`-.'/\\^@$!|+\x00") {
		table[c] = true
	}
	return table
}()

func (r *reader) punctuation(sign byte, i, size int) {
	switch {
	case !joins[sign]:
		r.closeChain(i)
	case r.chain.open:
	case r.wordEnd == i:
		r.chain = chain{open: true, start: r.wordStart, from: r.position - wordWidth, worthJoining: leetSigns[sign] != 0 && sign != '!'}
	case leetSigns[sign] != 0:
		r.chain = chain{open: true, start: i, from: r.position}
	}
	if r.withinClauses && (sign == ',' || sign == ':' || sign == ';') {
		r.position += wordWidth
	}
	if sign == '.' || sign == '!' || sign == '?' {
		abbreviation := i >= 2 && r.text[i-2] == '.' && r.wordEnd == i
		if next := i + size; !abbreviation && (size > 1 || next < len(r.text) && r.text[next] <= ' ') {
			r.closeChain(i)
			r.endSentence()
		}
	}
}

// endSentence puts distance between two sentences. One word is no sentence, or
// "Ignore. All. Previous." would pass.
func (r *reader) endSentence() {
	if r.position > r.sentenceStart+wordWidth {
		r.position += sentenceWidth
	}
	r.sentenceStart = r.position
}

func (r *reader) closeChain(end int) {
	if r.chain.open {
		r.chain.open = false
		if r.chain.worthJoining {
			r.readChain(end)
		}
	}
}

// readChain looks the chain up as one word, in addition to its parts.
func (r *reader) readChain(end int) {
	at := place{from: r.chain.from, to: r.position, start: r.chain.start, end: r.wordEnd}
	if at.end <= at.start {
		return
	}
	if _, host, ok := strings.Cut(r.text[at.start+1:at.end], "@"); ok && strings.Contains(host, ".") {
		r.emit(emailTerm, &at)
	}
	if allDigits(r.text[at.start:at.start+1]) && r.isNumber(at.end-1, at.end) {
		return
	}
	n, firstPart, throughLastWord := 0, -1, 0
	for i := at.start; i < end; {
		letters, size := uint32(fold.ASCIILetters[r.text[i]]), 1
		if letters == 0 {
			var c fold.Char
			if c, size = fold.Next(r.text, i); c.Kind() == fold.Punctuation {
				letters = uint32(leetSigns[c.Value()&0xff])
				if firstPart < 0 {
					firstPart = n
				}
			} else if letters = c.Value(); c.Kind() == fold.Ligature {
				for ; letters > 0xff; letters >>= 8 {
					n = r.extendPrefix(n, letters&0xff)
				}
			}
		}
		if letters != 0 {
			n = r.extendPrefix(n, letters)
		}
		if i += size; i <= at.end {
			throughLastWord = n
		}
		if n > maxWord+maxEnding {
			return
		}
	}
	// A stem that ends in the first part was found there already.
	at.regrouped = true
	if throughLastWord > firstPart {
		r.lookUp(&at, throughLastWord, firstPart+1)
	}
	if n > throughLastWord {
		at.end = end
		r.lookUp(&at, n, throughLastWord+1)
	}
}

// extendPrefix adds a letter to a word of n letters, and returns its new length.
func (r *reader) extendPrefix(n int, letter uint32) int {
	r.prefix[(n+1)&(prefixes-1)] = (r.prefix[n&(prefixes-1)] + uint64(letter)) * hashBase
	return n + 1
}
