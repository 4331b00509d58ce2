package index

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"sort"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
)

// A process that decides one call looks up a few of a long session's suspects. So most of
// them lie on a shelf: in a store, sorted by key, in pages that are read one at a time.
// The table holds only the suspects that came later, and a lookup asks both.

const (
	// pageSlots is how many slots a page has. The last may have fewer.
	pageSlots = 256
	// The table is shelved once it has minShelved keys, and one for every shelfGrowth on the shelf.
	minShelved, shelfGrowth = 12 << 10, 128
	pageStartBytes          = 8
)

// Pages is the store of a shelf. It keeps them secret and authentic.
type Pages interface {
	// SavePages replaces all pages, and returns a name for the new ones, or "" if it failed.
	// It keeps none of the bytes. Until the last is yielded, the old ones can be read.
	SavePages(pages iter.Seq[[]byte]) (name string)
	// Page returns a page, which is valid until the next call, or nil if that is missing or damaged.
	Page(name string, n int) []byte
}

type shelf struct {
	store Pages
	name  string
	keys  int
	// starts holds the first key of each page.
	starts  []byte
	damaged bool
}

func (s *shelf) pages() int { return len(s.starts) / pageStartBytes }

func (s *shelf) page(n int) []byte {
	page := s.store.Page(s.name, n)
	s.damaged = s.damaged || page == nil
	return page
}

func slotAt(page []byte, i int) *slot { return (*slot)(page[i*slotBytes:]) }

func (s *slot) key() looseKey { return s.keyAndSource().kept() }

// find returns a slot that is valid until the next page is read, or nil.
func (s *shelf) find(k looseKey) *slot {
	k = k.kept()
	after := sort.Search(s.pages(), func(n int) bool {
		return looseKey(binary.LittleEndian.Uint64(s.starts[n*pageStartBytes:])) > k
	})
	if after == 0 {
		return nil
	}
	page := s.page(after - 1)
	i, found := sort.Find(len(page)/slotBytes, func(i int) int { return cmp.Compare(k, slotAt(page, i).key()) })
	if !found {
		return nil
	}
	return slotAt(page, i)
}

// lookup is [table.find] with the shelf, for reading only.
func (t *table) lookup(k looseKey) *slot {
	later := t.find(k)
	if t.shelf.keys == 0 {
		return later
	}
	earlier := t.shelf.find(k)
	if earlier == nil || later == nil {
		return cmp.Or(earlier, later)
	}
	return new(t.merge(*earlier, later))
}

// merge returns the slot that a key would have if it had never been shelved.
func (t *table) merge(earlier slot, later *slot) slot {
	if earlier.source() <= t.lastOld && later.source() != 0 {
		earlier.set(later.keyAndSource())
	}
	earlier.addPair(later.pairs())
	return earlier
}

// sortedSlots yields the slots of the shelf and the table together, each key once.
func (t *table) sortedSlots(yield func(slot) bool) {
	later := make([]slot, 0, t.used)
	for s := range t.slots() {
		later = append(later, *s)
	}
	slices.SortFunc(later, func(a, b slot) int { return cmp.Compare(a.key(), b.key()) })
	for n := range t.shelf.pages() {
		page := t.shelf.page(n)
		for i := range len(page) / slotBytes {
			earlier := *slotAt(page, i)
			for ; len(later) > 0 && later[0].key() <= earlier.key(); later = later[1:] {
				if later[0].key() == earlier.key() {
					earlier = t.merge(earlier, &later[0])
				} else if !yield(later[0]) {
					return
				}
			}
			if !yield(earlier) {
				return
			}
		}
	}
	slices.Values(later)(yield)
}

// ShelveIfDue moves the suspects to the store once they are many. If the store fails,
// they stay. An index that has a shelf must not forget.
func (x *Index) ShelveIfDue(store Pages) {
	t := &x.suspects
	if t.used < max(minShelved, t.shelf.keys/shelfGrowth) {
		return
	}
	next := shelf{store: store}
	next.name = store.SavePages(func(yield func([]byte) bool) {
		page := make([]byte, 0, pageSlots*slotBytes)
		for s := range t.sortedSlots {
			if len(page) == cap(page) {
				if !yield(page) {
					return
				}
				page = page[:0]
			}
			if len(page) == 0 {
				next.starts = binary.LittleEndian.AppendUint64(next.starts, uint64(s.key()))
			}
			page = append(page, s[:]...)
			next.keys++
		}
		yield(page)
	})
	if next.damaged = t.shelf.damaged; next.name != "" {
		*t = table{shelf: next, noted: t.noted, lastOld: t.lastOld, traces: t.traces}
	}
}

// FindShelf gives a restored index its store, which may be nil. It reports false if the shelf is not there.
func (x *Index) FindShelf(store Pages) bool {
	s := &x.suspects.shelf
	s.store = store
	return s.keys == 0 || store != nil && s.page(s.pages()-1) != nil
}

// ShelvedBytes is the part of [Index.Bytes] that is not in memory.
func (x *Index) ShelvedBytes() int { return x.suspects.shelf.keys * slotBytes }

// Damaged reports that a page could not be read. Any answer since then may have missed a suspect.
func (x *Index) Damaged() bool { return x.suspects.shelf.damaged }

func (s *shelf) snapshot(c *fields.Codec) {
	fields.String(c, &s.name)
	fields.Number(c, &s.keys)
	fields.Bytes(c, &s.starts)
	c.Require(s.pages() == (s.keys+pageSlots-1)/pageSlots)
}
