package index

import (
	"encoding/binary"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// keyTable maps whole keys to a source. Unlike a map it is one flat array, which a
// snapshot holds as it is, and it can take keys in by batches, which overlaps the waits for memory.
type keyTable struct {
	data    []byte // of keySlots
	used    int
	waiting []keyed
	warmed  SourceID // stored so that the compiler keeps the loads
}

// present takes the place of a source in a table that is only a set.
const present SourceID = 1

type keyed struct {
	key Key
	id  SourceID
}

// keySlot is a key, then its source, which is never zero in a used slot.
type keySlot [slotBytes]byte

func (s *keySlot) key() Key     { return Key(binary.LittleEndian.Uint64(s[:])) }
func (s *keySlot) id() SourceID { return SourceID(binary.LittleEndian.Uint32(s[8:])) }

func (s *keySlot) set(k Key, id SourceID) {
	binary.LittleEndian.PutUint64(s[:], uint64(k))
	binary.LittleEndian.PutUint32(s[8:], uint32(id))
}

func (t *keyTable) slots() int { return len(t.data) / slotBytes }

func (t *keyTable) slot(i int) *keySlot { return (*keySlot)(t.data[i*slotBytes:]) }

func (t *keyTable) home(k Key) int { return int(uint64(k>>32) * uint64(t.slots()) >> 32) }

func (t *keyTable) len() int {
	t.flush()
	return t.used
}

// add keeps a key's first source.
func (t *keyTable) add(k Key, id SourceID) {
	const batch = 64
	t.waiting = append(t.waiting, keyed{k, id})
	if len(t.waiting) == batch {
		t.flush()
	}
}

// replace keeps a key's last source.
func (t *keyTable) replace(k Key, id SourceID) {
	t.add(k, id)
	t.flush()
	t.probe(k).set(k, id)
}

func (t *keyTable) sourceOf(k Key) SourceID {
	if t.len() == 0 {
		return 0
	}
	return t.probe(k).id()
}

func (t *keyTable) has(k Key) bool { return t.sourceOf(k) != 0 }

// probe returns the slot that holds a key, or the free one where it belongs.
func (t *keyTable) probe(k Key) *keySlot {
	for i := t.home(k); ; i++ {
		if i*slotBytes == len(t.data) {
			i = 0
		}
		if s := t.slot(i); s.id() == 0 || s.key() == k {
			return s
		}
	}
}

func (t *keyTable) flush() {
	if len(t.waiting) > 0 {
		t.placeWaiting()
	}
}

func (t *keyTable) placeWaiting() {
	if keys := t.used + len(t.waiting); keys > t.slots()*3/4 {
		t.grow(keys)
	}
	var sum SourceID
	for _, next := range t.waiting {
		sum += t.slot(t.home(next.key)).id()
	}
	for _, next := range t.waiting {
		if s := t.probe(next.key); s.id() == 0 {
			s.set(next.key, next.id)
			t.used++
		}
	}
	t.warmed, t.waiting = sum, t.waiting[:0]
}

func (t *keyTable) grow(keys int) {
	old := *t
	t.data = touched(keys * 12 / 5 * slotBytes)
	for i := range old.slots() {
		if s := old.slot(i); s.id() != 0 {
			*t.probe(s.key()) = *s
		}
	}
}

// snapshot refuses a table that names a source past the last, or in which a search would not end.
func (t *keyTable) snapshot(c *fields.Codec, sources SourceID) {
	t.flush()
	fields.Bytes(c, &t.data)
	if !c.Decoding() {
		return
	}
	var last SourceID
	for i := range t.slots() {
		id := t.slot(i).id()
		t.used, last = t.used+hot.OneIf(id != 0), max(last, id)
	}
	c.Require(len(t.data)%slotBytes == 0 && t.used <= t.slots()*3/4 && last < sources)
}
