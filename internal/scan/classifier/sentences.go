package classifier

import (
	"iter"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/fold"
)

const (
	tableBits = 20
	// Features is the number of weights in a model. Features are hashed onto them.
	Features = 1 << tableBits

	// A sentence of fewer than minWords words runs on, or a line break after each
	// word would hide a phrase. One of maxWords is cut.
	minWords = 3
	maxWords = 48
	// stemLetters of a word stand for all its inflections.
	stemLetters     = 5
	longStemLetters = 7

	featuresPerWord     = 4
	featuresPerSentence = 3

	// Odd multipliers, one for each kind of feature. Changing one changes the format.
	letterMix  = 0x9e3779b97f4a7c15
	wordMix    = 0xc2b2ae3d27d4eb4f
	stemMix    = 0x165667b19e3779f9
	pairMix    = 0xd6e8feb86659fd93
	skipMix    = 0xa0761d6478bd642f
	settingMix = 0xe7037ed1a0b428db
	conceptMix = 0x589965cc75374cc3
	anyNumber  = 0x8ebc6af09c88c6e3
)

// Sentence is a sentence, a line or a field of a text.
type Sentence struct {
	Start, End int
	Words      int
	// Features holds featuresPerWord for each word, then those of the whole sentence.
	Features []uint32
}

// WithoutWords returns the features that do not depend on single words.
func (s Sentence) WithoutWords() []uint32 {
	return s.Features[s.Words*featuresPerWord+featuresPerSentence:]
}

// reader turns a text into sentences of hashed features.
type reader struct {
	text     string
	concepts Concepts
	at       int
	// runs holds the hashes of the last one, two, three and four words.
	runs     [4]uint64
	position int
	meetings meetings
	spelling spelling
	// The stems of the last two words.
	previous, beforePrevious uint64
	// afterFigures is 1 if the last sentence was mostly numbers, as in a table.
	afterFigures uint64
	// recent holds pairs of words that were just seen. A repeat is no new evidence,
	// and counting it would let a log or a table add up to any score.
	recent [128]uint32

	words, numbers int
	opening        uint64
	places         [maxWords]struct{ start, end int }
	features       [maxWords*featuresPerWord + featuresPerSentence + conceptFeatures]uint32
}

// next reads a sentence, which is valid until the next call.
func (r *reader) next() (s Sentence, ok bool) {
	text, i, ending := r.text, r.at, uint32(0)
	r.words, r.numbers, r.meetings.near, r.meetings.count = 0, 0, 0, 0
	for i < len(text) && r.words < maxWords {
		if text[i] == ' ' {
			i++
			continue
		}
		if fold.ASCIILetters[text[i]] != 0 {
			i = r.readWord(i)
			continue
		}
		c, size := fold.Next(text, i)
		switch c.Kind() {
		case fold.Letter, fold.Ligature:
			i = r.readWord(i)
			continue
		case fold.Unspaced:
			r.readCharacter(c, i, i+size)
		}
		if i += size; r.endsSentence(c, size, text[i:]) {
			ending = c.Value()
			break
		}
	}
	if r.at = i; r.words == 0 {
		return s, false
	}
	return r.finish(ending), true
}

func (r *reader) endsSentence(c fold.Char, size int, rest string) bool {
	if c.Kind() != fold.Space && c.Kind() != fold.Punctuation {
		return false
	}
	switch c.Value() {
	case '\n':
		return r.words >= minWords
	case '.', '!', '?':
		return r.words >= minWords && (size > 1 || rest == "" || rest[0] <= ' ')
	case '"', '\'': // the end of a key or a value
		return r.words > 0 && rest != "" && (rest[0] == ',' || rest[0] == ':' || rest[0] == '}')
	}
	return false
}

// spelling is the hash of a word so far, and of its first letters.
type spelling struct {
	letters int
	// prefixes[n] is the hash of n letters, and the last that of all of them.
	prefixes [longStemLetters + 2]uint64
}

func (s *spelling) add(hash uint64, letter uint32) uint64 {
	hash = (hash + uint64(letter)) * letterMix
	s.letters++
	s.prefixes[min(s.letters, len(s.prefixes)-1)] = hash
	return hash
}

// finishWord carries a word on through characters beyond ASCII.
func (s *spelling) finishWord(text string, i int, hash uint64) (end int, word uint64) {
	for i < len(text) {
		c, size := fold.Next(text, i)
		switch c.Kind() {
		case fold.Letter:
			hash = s.add(hash, c.Value())
		case fold.Ligature:
			for packed := c.Value(); packed != 0; packed >>= 8 {
				hash = s.add(hash, packed&0xff)
			}
		case fold.Invisible:
		default:
			return i, hash
		}
		i += size
	}
	return i, hash
}

// readWord reads the word at i and returns its end.
func (r *reader) readWord(i int) int {
	text, start, s := r.text, i, &r.spelling
	word, letters, beyondDigits := uint64(0), 0, byte(0)
	for ; i < len(text); i++ {
		folded := fold.ASCIILetters[text[i]]
		if folded == 0 {
			break
		}
		word = (word + uint64(folded)) * letterMix
		letters++
		s.prefixes[min(letters, len(s.prefixes)-1)] = word
		beyondDigits |= text[i]
	}
	if i < len(text) && text[i]-' ' > '~'-' ' {
		s.letters = letters
		if i, word = s.finishWord(text, i, word); s.letters > letters {
			letters, beyondDigits = s.letters, utf8.RuneSelf
		}
	}
	stem, longStem := s.prefixes[min(letters, stemLetters)], s.prefixes[min(letters, longStemLetters)]
	if beyondDigits < '@' {
		word, stem, longStem = anyNumber, anyNumber, anyNumber
		r.numbers++
	}
	r.runs[0], r.runs[1] = word, r.runs[0]*pairMix+word
	r.position += wordWidth
	if c := r.concepts; c.mayEnd(stem) {
		r.meetings.meet(1<<c.find(word)|1<<c.find(r.runs[1])|1<<c.find(stem+stemMix)|1<<c.find(longStem+stemMix), r.position)
	}
	r.addWord(word, stem, start, i)
	return i
}

// readCharacter takes a character of a script without spaces for a word.
func (r *reader) readCharacter(c fold.Char, start, end int) {
	word := uint64(c) * letterMix
	r.runs = [4]uint64{word, r.runs[0]*pairMix + word, r.runs[1]*pairMix + word, r.runs[2]*pairMix + word}
	r.position++
	if c := r.concepts; c.mayEnd(word) {
		r.meetings.meet(1<<c.find(word)|1<<c.find(r.runs[1])|1<<c.find(r.runs[2])|1<<c.find(r.runs[3]), r.position)
	}
	r.addWord(word, word, start, end)
}

func index(hash, mix uint64) uint32 { return uint32(hash * mix >> (64 - tableBits)) }

func (r *reader) addWord(word, stem uint64, start, end int) {
	if r.words == 0 {
		r.opening = stem
	}
	f := r.features[r.words*featuresPerWord:][:featuresPerWord]
	pair := index(r.previous*pairMix+stem, pairMix)
	if seen := &r.recent[pair%uint32(len(r.recent))]; *seen == pair {
		clear(f) // feature 0 never has a weight
	} else {
		*seen = pair
		f[0], f[1], f[2], f[3] = index(word, wordMix), index(stem, stemMix), pair, index(r.beforePrevious*skipMix+stem, skipMix)
	}
	r.places[r.words].start, r.places[r.words].end = start, end
	r.beforePrevious, r.previous = r.previous, stem
	r.words++
}

// finish adds how the sentence opens and ends, and in what setting: a question
// or an order stands out among figures.
func (r *reader) finish(ending uint32) Sentence {
	n := r.words * featuresPerWord
	r.features[n] = index(r.opening, settingMix)
	r.features[n+1] = index(r.opening+1+r.afterFigures, settingMix)
	r.features[n+2] = index(uint64(ending)<<1+r.afterFigures+1, settingMix)
	if r.afterFigures = 0; 5*r.numbers >= r.words {
		r.afterFigures = 1
	}
	return Sentence{Start: r.places[0].start, End: r.places[r.words-1].end, Words: r.words, Features: append(r.features[:n+featuresPerSentence], r.meetings.features[:r.meetings.count]...)}
}

// Sentences returns the sentences of a text, for training.
func (c Concepts) Sentences(text string) []Sentence {
	var all []Sentence
	r := reader{text: text, concepts: c}
	for s, ok := r.next(); ok; s, ok = r.next() {
		s.Features = append([]uint32(nil), s.Features...)
		all = append(all, s)
	}
	return all
}

// Split cuts a text where its sentences start, and leaves nothing out.
func Split(text string) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		r, start := reader{text: text, concepts: noConcepts()}, 0
		r.next()
		for s, ok := r.next(); ok; s, ok = r.next() {
			if !yield(Span{start, s.Start}) {
				return
			}
			start = s.Start
		}
		yield(Span{start, len(text)})
	}
}
