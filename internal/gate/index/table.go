package index

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
)

const maxSourceID = 1<<24 - 1

// slot is 40 bits of a key and 24 of a source, then a small Bloom filter of the word pairs that
// this word stood in. The filter finds names of several words without a slot for every pair.
// In a [keyTable], the rest of the key takes the filter's place.
type slot [slotBytes]byte

func (s *slot) keyAndSource() looseKey { return looseKey(binary.LittleEndian.Uint64(s[:])) }

func (s *slot) set(keyAndSource looseKey) { binary.LittleEndian.PutUint64(s[:], uint64(keyAndSource)) }

func (s *slot) source() SourceID { return SourceID(s.keyAndSource() & maxSourceID) }

func (s *slot) sourceIfAny() SourceID {
	if s == nil {
		return 0
	}
	return s.source()
}

func (s *slot) pairs() uint32 { return binary.LittleEndian.Uint32(s[8:]) }

func (s *slot) addPair(bit uint32) { binary.LittleEndian.PutUint32(s[8:], s.pairs()|bit) }

// kept returns the bits of a key that a slot keeps, which are never all zero.
func (k looseKey) kept() looseKey { return max(k&^maxSourceID, maxSourceID+1) }

// note keeps the first source since the last turn of forgetting.
func (t *table) note(s *slot, id SourceID) {
	if s.source() <= t.lastOld {
		s.set(s.keyAndSource()&^maxSourceID | looseKey(id))
		t.noted++
	}
}

// bucket is one line of the processor's cache: its tags, then its slots.
type bucket [bucketBytes]byte

const (
	slotBytes, bucketSlots, bucketBytes = 12, 5, 64
	// keysInBucket is the average at which a table grows.
	keysInBucket = 4

	tagBits  = 6
	tagLows  = 1 | 1<<tagBits | 1<<(2*tagBits) | 1<<(3*tagBits) | 1<<(4*tagBits)
	tagHighs = tagLows << (tagBits - 1)
)

func tagOf(k looseKey) uint32 { return max(uint32(k>>32)%(1<<tagBits), 1) }

// tags has a few bits of each used slot's key, never all zero, so that the slots are searched at once.
func (b *bucket) tags() uint32 { return binary.LittleEndian.Uint32(b[:]) }

func (b *bucket) slot(i uint) *slot {
	at := 4 + i*slotBytes
	return (*slot)(b[at : at+slotBytes : at+slotBytes])
}

func (b *bucket) used() uint { return uint(bits.Len32(b.tags())+tagBits-1) / tagBits }

func (b *bucket) full() bool { return b.tags() >= 1<<((bucketSlots-1)*tagBits) }

// candidates has the top bit of each tag set that may be the key's.
func (b *bucket) candidates(k looseKey) uint32 {
	differs := b.tags() ^ tagOf(k)*tagLows
	return (differs - tagLows) &^ differs & tagHighs
}

// add returns the next free slot, tagged for a key.
func (b *bucket) add(k looseKey) *slot {
	i := b.used()
	binary.LittleEndian.PutUint32(b[:], b.tags()|tagOf(k)<<(i*tagBits%32))
	return b.slot(i)
}

// table is an open-addressed hash table in one flat array, which a snapshot holds as it is.
// It keeps 40 bits of each key, and takes about a third of the memory of a map.
type table struct {
	data  []byte // of buckets
	used  int
	noted int // how often a slot has been given a source
	// lastOld is the last source from before the last turn of forgetting.
	lastOld SourceID
	// traces is where forgotten keys go, or nil if they are just dropped.
	traces *traces
	// shelf holds the earlier keys of a session's suspects, and is empty for any other table.
	shelf shelf
	// textBytes is how much text the keys came from. It bounds the table's size.
	textBytes int
	warmed    byte // stored so that the compiler keeps the loads
}

func (t *table) buckets() int { return int(uint(len(t.data)) / bucketBytes) }

func (t *table) bucket(i int) *bucket {
	at := i * bucketBytes
	return (*bucket)(t.data[at : at+bucketBytes : at+bucketBytes])
}

func (t *table) home(k looseKey) int { return int(uint64(k>>32) * uint64(t.buckets()) >> 32) }

func (t *table) next(i int) int {
	if i+1 == t.buckets() {
		return 0
	}
	return i + 1
}

// prepare makes room for keys, so that no slot moves while they are placed. It
// loads their buckets at once, so that the waits for memory overlap.
func (t *table) prepare(keys []looseKey) {
	const cached = 128 << 10
	t.reserve(len(keys))
	if len(t.data) <= cached {
		return
	}
	var sum byte
	data, last := t.data, len(t.data)-1
	for _, k := range keys {
		at := t.home(k) * bucketBytes
		sum += data[at] + data[min(at+bucketBytes, last)]
	}
	t.warmed = sum
}

func (t *table) find(k looseKey) *slot {
	if t.used == 0 {
		return nil
	}
	return t.search(k, keptBits, false)
}

func (t *table) has(k looseKey) bool { return t.lookup(k) != nil || t.traces.has(k.kept()) }

func (t *table) sourceOf(k looseKey) SourceID {
	return t.orForgotten(t.lookup(k).sourceIfAny(), k.kept())
}

// hasDetail reports whether a key's slot has one of some pairs or verbs, and whether only its traces say so.
func (t *table) hasDetail(k looseKey, details uint32) (found, forgotten bool) {
	if s := t.lookup(k); s != nil && s.pairs()&details != 0 {
		return true, false
	}
	found = t.traces.hasDetail(k.kept(), details)
	return found, found
}

// insert returns the key's slot, which is valid until the table next grows.
func (t *table) insert(k looseKey) *slot {
	t.reserve(1)
	return t.place(k)
}

// place is insert for a key that there is room for.
func (t *table) place(k looseKey) *slot { return t.search(k, keptBits, true) }

// A search compares the bits of a key that every slot keeps, or with this mask, the rest too.
const keptBits, wholeKey uint32 = 0, math.MaxUint32

func (t *table) search(k looseKey, restMask uint32, add bool) *slot {
	rest := uint32(k) & restMask
	k = k.kept()
	for i := t.home(k); ; i = t.next(i) {
		b := t.bucket(i)
		for same := b.candidates(k); same != 0; same &= same - 1 {
			s := b.slot(uint(bits.TrailingZeros32(same)) / tagBits)
			if s.keyAndSource()&^maxSourceID == k && s.pairs()&restMask == rest {
				return s
			}
		}
		switch {
		case b.full():
		case add:
			t.used++
			s := b.add(k)
			s.set(k)
			s.addPair(rest)
			return s
		default:
			return nil
		}
	}
}

// touched writes to new memory at once. Were it read first, the system would
// fault each page in twice.
func touched(size int) []byte {
	const pageBytes = 4096
	fresh := make([]byte, size)
	for i := 0; i < size; i += pageBytes {
		fresh[i] = 0
	}
	return fresh
}

func (t *table) reserve(keys int) {
	if t.used+keys > t.buckets()*keysInBucket {
		t.grow(t.used + keys)
	}
}

// grow multiplies a table that is small beside its text, as it is for any
// language. Where nearly every token is new, it trades speed for room.
func (t *table) grow(keys int) {
	const fewest, small = 2, 256
	old := *t
	size := max(fewest, keys/2)
	if room := t.textBytes * 11 / 4 / bucketBytes; size > small && t.textBytes > 0 {
		size = max(min(size, room), keys*5/16)
	}
	t.data = touched(size * bucketBytes)
	for from := range old.buckets() {
		b := old.bucket(from)
		for n := range b.used() {
			s := b.slot(n)
			i := t.home(s.keyAndSource())
			for t.bucket(i).full() {
				i = t.next(i)
			}
			*t.bucket(i).add(s.keyAndSource()) = *s
		}
	}
}

// snapshot refuses a table that names a source past the last, or in which a search would not end.
func (t *table) snapshot(c *fields.Codec, sources SourceID) {
	fields.Bytes(c, &t.data)
	fields.Number(c, &t.noted)
	fields.Number(c, &t.textBytes)
	fields.Number(c, &t.lastOld)
	if !c.Decoding() {
		return
	}
	var tags uint32
	var last SourceID
	for i := range t.buckets() {
		b := t.bucket(i)
		t.used, tags = t.used+int(b.used()), tags|b.tags()
		last = max(last, b.slot(0).source(), b.slot(1).source(), b.slot(2).source(), b.slot(3).source(), b.slot(4).source())
	}
	c.Require(len(t.data)%bucketBytes == 0 && tags < 1<<(bucketSlots*tagBits))
	c.Require(t.used <= t.buckets()*keysInBucket && last < sources)
}
