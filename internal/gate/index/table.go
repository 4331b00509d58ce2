package index

import (
	"encoding/binary"
	"math/bits"

	"github.com/vouchgate/vouchgate/internal/gate/snapshot"
)

const maxSourceID = 1<<24 - 1

// slot is three numbers of 32 bits. The first is the high half of a key, and never zero in
// a used slot. The second has eight more bits of the key, then the source. The third is a small
// Bloom filter of the word pairs that this word stood in, which finds names of several
// words without a slot for every pair.
type slot [slotBytes]byte

func (s *slot) high() uint32  { return binary.LittleEndian.Uint32(s[:]) }
func (s *slot) low() uint32   { return binary.LittleEndian.Uint32(s[4:]) }
func (s *slot) pairs() uint32 { return binary.LittleEndian.Uint32(s[8:]) }

func (s *slot) source() SourceID { return SourceID(s.low() & maxSourceID) }

func (s *slot) addPair(bit uint32) { binary.LittleEndian.PutUint32(s[8:], s.pairs()|bit) }

// note keeps the first source.
func (t *table) note(s *slot, id SourceID) {
	if s.source() == 0 {
		binary.LittleEndian.PutUint32(s[4:], s.low()|uint32(id))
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

func tagOf(high uint32) uint32 { return max(high%(1<<tagBits), 1) }

// tags has a few bits of each used slot's key, never all zero, so that the slots are searched at once.
func (b *bucket) tags() uint32 { return binary.LittleEndian.Uint32(b[:]) }

func (b *bucket) slot(i uint) *slot { return (*slot)(b[4+i*slotBytes:]) }

func (b *bucket) used() uint { return uint(bits.Len32(b.tags())+tagBits-1) / tagBits }

func (b *bucket) full() bool { return b.tags() >= 1<<((bucketSlots-1)*tagBits) }

func (b *bucket) find(high, low uint32) *slot {
	differs := b.tags() ^ tagOf(high)*tagLows
	for same := (differs - tagLows) &^ differs & tagHighs; same != 0; same &= same - 1 {
		s := b.slot(uint(bits.TrailingZeros32(same)) / tagBits)
		if binary.LittleEndian.Uint64(s[:])&^(maxSourceID<<32) == uint64(low)<<32|uint64(high) {
			return s
		}
	}
	return nil
}

// add returns the next free slot, for a key with that high half.
func (b *bucket) add(high uint32) *slot {
	i := b.used()
	binary.LittleEndian.PutUint32(b[:], b.tags()|tagOf(high)<<(i*tagBits%32))
	return b.slot(i)
}

// table is an open-addressed hash table in one flat array, which a snapshot holds as it is.
// It keeps 40 bits of each key, and takes about a third of the memory of a map.
type table struct {
	data  []byte // of buckets
	used  int
	noted int // slots that have a source
	// textBytes is how much text the keys came from. It bounds the table's size.
	textBytes int
	warmed    uint32 // stored so that the compiler keeps the loads
}

func (k looseKey) split() (high, low uint32) {
	return max(uint32(k>>32), 1), uint32(k) &^ maxSourceID
}

func (t *table) buckets() int { return len(t.data) / bucketBytes }

func (t *table) bucket(i int) *bucket { return (*bucket)(t.data[i*bucketBytes:]) }

func (t *table) home(high uint32) int { return int(uint64(high) * uint64(t.buckets()) >> 32) }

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
	var sum uint32
	for _, k := range keys {
		i := t.home(uint32(k >> 32))
		sum += t.bucket(i).tags() + t.bucket(min(i+1, t.buckets()-1)).tags()
	}
	t.warmed = sum
}

func (t *table) find(k looseKey) *slot {
	if t.used == 0 {
		return nil
	}
	high, low := k.split()
	for i := t.home(high); ; i = t.next(i) {
		b := t.bucket(i)
		if s := b.find(high, low); s != nil || !b.full() {
			return s
		}
	}
}

func (t *table) has(k looseKey) bool { return t.find(k) != nil }

func (t *table) sourceOf(k looseKey) SourceID {
	if s := t.find(k); s != nil {
		return s.source()
	}
	return 0
}

// insert returns the key's slot, which is valid until the table next grows.
func (t *table) insert(k looseKey) *slot {
	t.reserve(1)
	return t.place(k)
}

// place is insert for a key that there is room for.
func (t *table) place(k looseKey) *slot {
	high, low := k.split()
	for i := t.home(high); ; i = t.next(i) {
		b := t.bucket(i)
		if s := b.find(high, low); s != nil {
			return s
		}
		if !b.full() {
			t.used++
			s := b.add(high)
			binary.LittleEndian.PutUint64(s[:], uint64(low)<<32|uint64(high))
			return s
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
	const fewest, small = 8, 256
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
			i := t.home(s.high())
			for t.bucket(i).full() {
				i = t.next(i)
			}
			*t.bucket(i).add(s.high()) = *s
		}
	}
}

// snapshot refuses a table that names a source past the last, or in which a search would not end.
func (t *table) snapshot(c *snapshot.Codec, sources SourceID) {
	snapshot.Bytes(c, &t.data)
	snapshot.Number(c, &t.noted)
	snapshot.Number(c, &t.textBytes)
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
