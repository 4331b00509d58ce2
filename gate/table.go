package gate

import (
	"math/bits"

	"github.com/vouchgate/vouchgate/internal/gate/index"
)

const (
	sourceBits  = 24
	maxSourceID = 1<<sourceBits - 1
)

// slot keeps 40 bits of a key. A collision can only add suspicion: what is
// trusted is stored elsewhere, under the whole key.
type slot struct {
	high uint32 // never zero in a used slot
	low  uint32 // eight more bits of the key, then the source
	// pairs is a small Bloom filter of the word pairs that this word stood in.
	// It finds names of several words without a slot for every pair.
	pairs uint32
}

func (s *slot) sourceOf() index.SourceID { return index.SourceID(s.low & maxSourceID) }

// note keeps the first source.
func (t *table) note(s *slot, id index.SourceID) {
	if s.sourceOf() == 0 {
		s.low |= uint32(id)
		t.noted++
	}
}

// bucket is one line of the processor's cache.
type bucket struct {
	// tags has a few bits of each used slot's key, never all zero, so that the
	// slots are searched at once.
	tags  uint32
	slots [bucketSlots]slot
}

const (
	bucketSlots, bucketBytes = 5, 64

	tagBits  = 6
	tagLows  = 1 | 1<<tagBits | 1<<(2*tagBits) | 1<<(3*tagBits) | 1<<(4*tagBits)
	tagHighs = tagLows << (tagBits - 1)
)

func tagOf(high uint32) uint32 { return max(high%(1<<tagBits), 1) }

func (b *bucket) used() uint { return uint(bits.Len32(b.tags)+tagBits-1) / tagBits }

func (b *bucket) full() bool { return b.tags >= 1<<((bucketSlots-1)*tagBits) }

func (b *bucket) find(high, low uint32) *slot {
	differs := b.tags ^ tagOf(high)*tagLows
	for same := (differs - tagLows) &^ differs & tagHighs; same != 0; same &= same - 1 {
		if s := &b.slots[uint(bits.TrailingZeros32(same))/tagBits]; s.high == high && s.low&^maxSourceID == low {
			return s
		}
	}
	return nil
}

func (b *bucket) add(s slot) *slot {
	i := b.used()
	b.tags |= tagOf(s.high) << (i * tagBits % 32)
	b.slots[i] = s
	return &b.slots[i]
}

// table is an open-addressed hash table with no pointers for the collector to
// follow. It takes about a third of the memory of a map.
type table struct {
	buckets []bucket
	used    int
	noted   int // slots that have a source
	// textBytes is how much text the keys came from. It bounds the table's size.
	textBytes int
	limit     int    // of used, at which to grow
	warmed    uint32 // stored so that the compiler keeps the loads
}

func (k key) split() (high, low uint32) {
	return max(uint32(k>>32), 1), uint32(k) &^ maxSourceID
}

func (t *table) bytes() int { return len(t.buckets) * bucketBytes }

func (t *table) home(high uint32) int { return int(uint64(high) * uint64(len(t.buckets)) >> 32) }

func (t *table) next(i int) int {
	if i++; i == len(t.buckets) {
		return 0
	}
	return i
}

// prepare makes room for keys, so that no slot moves while they are placed. It
// loads their buckets at once, so that the waits for memory overlap.
func (t *table) prepare(keys []key) {
	const cached = 128 << 10
	t.reserve(len(keys))
	if t.bytes() <= cached {
		return
	}
	var sum uint32
	for _, k := range keys {
		i := t.home(uint32(k >> 32))
		sum += t.buckets[i].tags + t.buckets[min(i+1, len(t.buckets)-1)].tags
	}
	t.warmed = sum
}

func (t *table) find(k key) *slot {
	if t.used == 0 {
		return nil
	}
	high, low := k.split()
	for i := t.home(high); ; i = t.next(i) {
		b := &t.buckets[i]
		if s := b.find(high, low); s != nil || !b.full() {
			return s
		}
	}
}

func (t *table) has(k key) bool { return t.find(k) != nil }

func (t *table) sourceOf(k key) index.SourceID {
	if s := t.find(k); s != nil {
		return s.sourceOf()
	}
	return 0
}

// insert returns the key's slot, which is valid until the table next grows.
func (t *table) insert(k key) *slot {
	t.reserve(1)
	return t.place(k)
}

// place is insert for a key that there is room for.
func (t *table) place(k key) *slot {
	high, low := k.split()
	for i := t.home(high); ; i = t.next(i) {
		b := &t.buckets[i]
		if s := b.find(high, low); s != nil {
			return s
		}
		if !b.full() {
			t.used++
			return b.add(slot{high: high, low: low})
		}
	}
}

// touched writes to new memory at once. Were it read first, the system would
// fault each page in twice.
func touched[T any](n int) []T {
	fresh := make([]T, n)
	const stride = 64 // of the largest T, in a page
	for i := 0; i < n; i += stride {
		fresh[i] = *new(T)
	}
	return fresh
}

func (t *table) reserve(keys int) {
	if t.used+keys > t.limit {
		t.grow(t.used + keys)
	}
}

// grow multiplies a table that is small beside its text, as it is for any
// language. Where nearly every token is new, it trades speed for room.
func (t *table) grow(keys int) {
	const fewest, small, keysInBucket = 8, 256, 4
	old := t.buckets
	size := max(fewest, keys/2)
	if room := t.textBytes * 11 / 4 / bucketBytes; size > small && t.textBytes > 0 {
		size = max(min(size, room), keys*5/16)
	}
	t.buckets, t.limit = touched[bucket](size), size*keysInBucket
	for from := range old {
		for _, s := range old[from].slots[:old[from].used()] {
			i := t.home(s.high)
			for t.buckets[i].full() {
				i = t.next(i)
			}
			t.buckets[i].add(s)
		}
	}
}
