package phrase

import "slices"

const (
	// hashBase drives a polynomial hash, hash = (hash + letter) * hashBase, from
	// whose running values the hash of any stretch follows in one step. Words
	// are compared by hash alone: a forged collision can only add a match.
	hashBase = 0x9e3779b97f4a7c15

	maxWord   = 31 // letters in a word of a rule
	minStem   = 3
	maxEnding = 10 // letters that may follow a stem
	// markerLength is the shortest word whose ROT13 or reversed form is noticed.
	markerLength = 5

	filterBits = 19
	lengthBits = 14
)

var powers = func() (p [maxWord + 1]uint64) {
	p[0] = 1
	for i := 1; i < len(p); i++ {
		p[i] = p[i-1] * hashBase
	}
	return p
}()

func hashOf(letters []uint32) (hash uint64) {
	for _, letter := range letters {
		hash = (hash + uint64(letter)) * hashBase
	}
	return hash
}

type (
	termID  int32 // 0 is none
	classID int32
)

// term is a word, a stem, or a sequence of those.
type term struct {
	// classBits has bit id%64 set for each class: most tests end there.
	classBits uint64
	// The term's part of each of [termLists] starts here, and ends where the next term's starts.
	classes, keys, ends int32
	opens, continues    bool // is the first part, or the last word, of a sequence
}

// termLists holds the lists of all terms, one term after another.
type termLists struct {
	classes []classID
	// keys are the classes among those that some pattern waits for.
	keys []classID
	// ends numbers the triggers whose last element the term satisfies.
	ends []int32
}

func (m *Matcher) isIn(id termID, class classID) bool {
	t := &m.terms[id]
	return t.classBits&(1<<(class%64)) != 0 && slices.Contains(m.lists.classes[t.classes:m.terms[id+1].classes], class)
}

// entry is what the lexicon knows about one string of letters.
type entry struct {
	hash        uint64
	whole, stem termID
	// dotted is a two-letter word whose i may not be an l: "AI" is not "Al".
	dotted    termID
	scrambled Scramble
}

// lexicon is an open-addressed hash table behind a bit filter that is small
// enough to stay in the processor's cache.
type lexicon struct {
	filter  [1 << filterBits / 64]uint64
	entries []entry
	used    int
	// stemLengths, indexed by a word's first three or four letters, has a bit for
	// each length at which a stem may end. endLengths, indexed by three letters,
	// has one for the length of each entry that ends in them.
	stemLengths, endLengths [1 << lengthBits]uint32
}

func lengthSlot(hash uint64) uint64 { return hash >> (64 - lengthBits) }

func (l *lexicon) mayHold(hash uint64) bool {
	bit := hash >> (64 - filterBits)
	return l.filter[bit/64]&(1<<(bit%64)) != 0
}

func (l *lexicon) admit(hash uint64) {
	bit := hash >> (64 - filterBits)
	l.filter[bit/64] |= 1 << (bit % 64)
}

// slot returns the entry for hash, or the empty one where it would go.
func (l *lexicon) slot(hash uint64) *entry {
	mask := uint64(len(l.entries)) - 1
	for i := hash >> 32; ; i++ {
		if e := &l.entries[i&mask]; e.hash == hash || e.hash == 0 {
			return e
		}
	}
}

// insert returns the entry for hash, which is valid until the next insert.
func (l *lexicon) insert(hash uint64) *entry {
	if 2*l.used >= len(l.entries) {
		old := l.entries
		l.entries = make([]entry, max(4*len(old), 1<<11))
		for _, e := range old {
			if e.hash != 0 {
				*l.slot(e.hash) = e
			}
		}
	}
	e := l.slot(hash)
	if e.hash == 0 {
		e.hash = hash
		l.used++
		l.admit(hash)
	}
	return e
}

func (l *lexicon) insertWord(letters []uint32, stem bool) *entry {
	n := len(letters)
	if stem {
		l.stemLengths[lengthSlot(hashOf(letters[:min(n, minStem+1)]))] |= 1 << n
	}
	if n >= 3 {
		l.endLengths[lengthSlot(hashOf(letters[n-3:]))] |= 1 << n
	}
	return l.insert(hashOf(letters))
}

// sequenceHash is the key under which one term followed by another is stored.
func sequenceHash(first, second termID) uint64 {
	return (uint64(first)<<32 | uint64(second)) * 0xd6e8feb86659fd93
}
