package gate

import (
	"math/bits"

	"github.com/vouchgate/vouchgate/internal/gate/index"
)

// recordSet maps whole keys to their first source. Unlike a map, it takes keys
// in by batches, which overlaps the waits for memory.
type recordSet struct {
	slots   []record
	used    int
	waiting []record
	warmed  index.SourceID // stored so that the compiler keeps the loads
}

// record is twelve bytes, which a key in one piece would pad to sixteen.
type record struct {
	high, low uint32
	id        index.SourceID // never zero in a used slot
}

func (r *recordSet) len() int { return r.used + len(r.waiting) }

func (r *recordSet) add(k key, id index.SourceID) {
	const batch = 64
	if r.waiting = append(r.waiting, record{uint32(k >> 32), uint32(k), id}); len(r.waiting) == batch {
		r.flush()
	}
}

func (r *recordSet) sourceOf(k key) index.SourceID {
	if r.flush(); r.used == 0 {
		return 0
	}
	return r.probe(uint32(k>>32), uint32(k)).id
}

func (r *recordSet) home(high uint32) uint32 {
	home, _ := bits.Mul32(high, uint32(len(r.slots)))
	return home
}

// probe returns the slot that holds a key, or the free one where it belongs.
func (r *recordSet) probe(high, low uint32) *record {
	for i := int(r.home(high)); ; i++ {
		if i == len(r.slots) {
			i = 0
		}
		if s := &r.slots[i]; s.id == 0 || s.high == high && s.low == low {
			return s
		}
	}
}

func (r *recordSet) flush() {
	if r.len() > len(r.slots)*3/4 {
		r.grow()
	}
	var sum index.SourceID
	for _, next := range r.waiting {
		sum += r.slots[r.home(next.high)].id
	}
	for _, next := range r.waiting {
		if s := r.probe(next.high, next.low); s.id == 0 {
			*s = next
			r.used++
		}
	}
	r.warmed, r.waiting = sum, r.waiting[:0]
}

func (r *recordSet) grow() {
	old := r.slots
	r.slots = touched[record](r.len() * 12 / 5)
	for _, s := range old {
		if s.id != 0 {
			*r.probe(s.high, s.low) = s
		}
	}
}
