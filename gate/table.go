package gate

import (
	"hash/maphash"
	"math/bits"
)

// A key is a hash under a seed that nobody outside the process knows, so text
// cannot be crafted to collide with another.
type key uint64

var seed = maphash.MakeSeed()

func hash(text string) key { return key(maphash.String(seed, text)) }

// then derives a key from two, in order.
func (k key) then(next key) key {
	high, low := bits.Mul64(uint64(k)^0x9e3779b97f4a7c15, uint64(next)^0xd1b54a32d192ed03)
	return key(high ^ low)
}

// A sightingID indexes a session's sightings. Zero means none.
type sightingID uint32

const (
	sightingBits = 24
	maxSightings = 1<<sightingBits - 1
	slotBytes    = 12
)

// slot keeps 40 bits of a key. A collision can only add suspicion: what is
// trusted is stored elsewhere, under the whole key.
type slot struct {
	high uint32 // never zero in a used slot
	low  uint32 // eight more bits of the key, then the sighting
	// pairs is a small Bloom filter of the word pairs that this word stood in.
	// It finds names of several words without a slot for every pair.
	pairs uint32
}

func (s *slot) sighting() sightingID { return sightingID(s.low & maxSightings) }

// note keeps the first sighting.
func (s *slot) note(id sightingID) {
	if s.sighting() == 0 {
		s.low |= uint32(id)
	}
}

// table is an open-addressed hash table with no pointers for the collector to
// follow. It takes about a third of the memory of a map.
type table struct {
	slots []slot
	used  int
	// textBytes is how much text the keys came from. It bounds the table's size.
	textBytes int
	limit     int    // of used, at which to grow
	warmed    uint32 // stored so that the compiler keeps the loads
}

func (k key) split() (high, low uint32) {
	return max(uint32(k>>32), 1), uint32(k) &^ maxSightings
}

func (t *table) home(high uint32) int { return int(uint64(high) * uint64(len(t.slots)) >> 32) }

// warm loads the slots of several keys at once, so that the waits for memory
// overlap instead of adding up.
func (t *table) warm(keys []key) {
	if t.used == 0 {
		return
	}
	var sum uint32
	for _, k := range keys {
		sum += t.slots[t.home(uint32(k>>32))].high
	}
	t.warmed = sum
}

// probe returns the slot that holds a key, or the free one where it belongs.
func (t *table) probe(high, low uint32) *slot {
	for i := t.home(high); ; i++ {
		if i == len(t.slots) {
			i = 0
		}
		if s := &t.slots[i]; s.high == 0 || s.high == high && s.low&^maxSightings == low {
			return s
		}
	}
}

func (t *table) find(k key) *slot {
	if t.used == 0 {
		return nil
	}
	if s := t.probe(k.split()); s.high != 0 {
		return s
	}
	return nil
}

func (t *table) has(k key) bool { return t.find(k) != nil }

func (t *table) sighting(k key) sightingID {
	if s := t.find(k); s != nil {
		return s.sighting()
	}
	return 0
}

// insert returns the key's slot, which is valid until the table next grows.
func (t *table) insert(k key) *slot {
	if t.used >= t.limit {
		t.grow()
	}
	high, low := k.split()
	s := t.probe(high, low)
	if s.high == 0 {
		*s = slot{high: high, low: low}
		t.used++
	}
	return s
}

// grow doubles a table that is small beside its text, as it is for any language.
// Where nearly every token is new, it trades speed for room.
func (t *table) grow() {
	const small = 1 << 10
	old := t.slots
	size, room := max(64, 2*len(old)), t.textBytes*5/2/slotBytes
	t.limit = size / 2
	if size > small && size > room && t.textBytes > 0 {
		size = max(t.used*7/5, room, len(old))
		t.limit = size * 7 / 8
	}
	if size == len(old) {
		return
	}
	t.slots = make([]slot, size)
	for _, s := range old {
		if s.high != 0 {
			*t.probe(s.high, s.low&^maxSightings) = s
		}
	}
}
