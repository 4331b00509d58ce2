package classifier

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/fold"
)

// A table of concepts has two entries in each bucket. An entry is 10 bits of a
// key's hash and a concept's number, which is never 0.
const (
	bucketBits  = 15
	bucketSize  = 4
	conceptBits = 6
	conceptMask = 1<<conceptBits - 1
	bucketsSize = bucketSize << bucketBits
	// After the buckets comes a filter that spares most words the search.
	filterBits = 16
	tableSize  = bucketsSize + 1<<filterBits/8

	// Concepts meet within reach. A word is wordWidth wide, and a character one.
	reach           = 20
	wordWidth       = 2
	conceptFeatures = 128
)

var (
	errNoEntry = errors.New("is no word, pair of words or stem of 5 or 7 letters")
	noConcepts = sync.OnceValue(func() Concepts { return Concepts(make([]byte, tableSize)) })
)

// Concepts maps words that mean alike, in any language, to one number.
type Concepts string

func locate(key uint64) (offset int, check uint32) {
	key = (key ^ key>>31) * conceptMix
	return int(key>>(64-bucketBits)) * bucketSize, uint32(key>>32) & 0xffff &^ conceptMask
}

// find returns the number of a key's concept, or 0.
func (c Concepts) find(key uint64) uint32 {
	offset, check := locate(key)
	b := c[offset:][:bucketSize]
	first, second := (uint32(b[0])|uint32(b[1])<<8)^check, (uint32(b[2])|uint32(b[3])<<8)^check
	if first > conceptMask {
		first = 0
	}
	if second > conceptMask {
		second = 0
	}
	return max(first, second)
}

// mayEnd reports whether a word with this stem may be the last of an entry.
func (c Concepts) mayEnd(stem uint64) bool {
	bit := stem >> (64 - filterBits)
	return c[bucketsSize+bit/8]>>(bit%8)&1 != 0
}

// meetings turns the concepts of a sentence into features: one for each concept,
// for each two that stand close together, and for each two close to the first concept.
type meetings struct {
	// near has a bit for each concept that was met within reach.
	near     uint64
	lastMet  [conceptMask + 1]int
	count    int
	features [conceptFeatures]uint32
}

func (m *meetings) meet(concepts uint64, position int) {
	const first = 1 << 1
	for rest := m.near; rest != 0; rest &= rest - 1 {
		if position-m.lastMet[bits.TrailingZeros64(rest)&conceptMask] > reach {
			m.near &^= rest & -rest
		}
	}
	for rest := concepts &^ 1; rest != 0; rest &= rest - 1 {
		one := rest & -rest
		m.lastMet[bits.TrailingZeros64(one)&conceptMask] = position
		if m.near&one != 0 {
			continue
		}
		m.add(one)
		for others := m.near; others != 0; others &= others - 1 {
			pair := one | others&-others
			if m.add(pair); m.near&^pair&first != 0 {
				m.add(pair | first)
			}
			for thirds := others & (others - 1); one == first && thirds != 0; thirds &= thirds - 1 {
				m.add(pair | thirds&-thirds)
			}
		}
		m.near |= one
	}
}

func (m *meetings) add(set uint64) {
	if m.count < len(m.features) {
		set *= letterMix
		m.features[m.count] = index(set^set>>32, conceptMix)
		m.count++
	}
}

// CompileConcepts reads lines of the form "name: entry, entry".
func CompileConcepts(source string) (Concepts, error) {
	table, numbers := make([]byte, tableSize), map[string]uint32{}
	for line := range strings.Lines(source) {
		name, entries, ok := strings.Cut(line, ": ")
		if !ok || strings.HasPrefix(name, "#") {
			continue
		}
		if numbers[name] == 0 {
			numbers[name] = uint32(len(numbers) + 1)
		}
		for entry := range strings.SplitSeq(strings.TrimSpace(entries), ", ") {
			key, stem, err := keyOf(entry)
			if err != nil {
				return "", fmt.Errorf("concept %s: %q %w", name, entry, err)
			}
			offset, check := locate(key)
			if table[offset] != 0 {
				offset += 2
			}
			if table[offset] != 0 || numbers[name] > conceptMask {
				return "", fmt.Errorf("concept %s: there is no room for %q", name, entry)
			}
			table[offset], table[offset+1] = byte(check|numbers[name]), byte(check>>8)
			bit := stem >> (64 - filterBits)
			table[bucketsSize+bit/8] |= 1 << (bit % 8)
		}
	}
	return Concepts(table), nil
}

// keyOf returns the key under which the reader looks an entry up, and its last stem.
func keyOf(entry string) (key, stem uint64, err error) {
	text, isStem := strings.CutSuffix(entry, "*")
	r := reader{text: text, concepts: noConcepts()}
	s, _ := r.next()
	last, _ := fold.Previous(text, len(text))
	switch letters := utf8.RuneCountInString(text); {
	case isStem && s.Words == 1 && (letters == stemLetters || letters == longStemLetters):
		return r.runs[0] + stemMix, r.previous, nil
	case !isStem && s.Words > 0 && (s.Words <= 2 || last.Kind() != fold.Letter):
		return r.runs[min(s.Words, len(r.runs))-1], r.previous, nil
	}
	return 0, 0, errNoEntry
}
