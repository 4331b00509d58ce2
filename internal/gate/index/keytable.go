package index

import "github.com/vouchgate/vouchgate/internal/gate/fields"

// keyTable is a [table] of whole keys, which may be trusted. It takes them in by
// batches, which overlaps the waits for memory.
type keyTable struct {
	table   table
	waiting []keyed
}

// present takes the place of a source in a table that is only a set.
const present SourceID = 1

type keyed struct {
	key looseKey
	id  SourceID
}

func (t *keyTable) len() int {
	if len(t.waiting) > 0 {
		t.flush()
	}
	return t.table.used
}

// add keeps a key's first source.
func (t *keyTable) add(k Key, id SourceID) {
	const batch = 64
	t.waiting = append(t.waiting, keyed{looseKey(k), id})
	if len(t.waiting) == batch {
		t.flush()
	}
}

// replace keeps a key's last source.
func (t *keyTable) replace(k Key, id SourceID) {
	t.add(k, id)
	t.find(k).set(looseKey(k).kept() | looseKey(id))
}

func (t *keyTable) find(k Key) *slot {
	if t.len() == 0 {
		return nil
	}
	return t.table.search(looseKey(k), wholeKey, false)
}

func (t *keyTable) sourceOf(k Key) SourceID { return t.find(k).sourceIfAny() }

func (t *keyTable) has(k Key) bool { return t.find(k) != nil }

func (t *keyTable) flush() {
	t.table.reserve(len(t.waiting))
	for _, next := range t.waiting {
		t.table.warmed += t.table.data[t.table.home(next.key)*bucketBytes]
	}
	for _, next := range t.waiting {
		t.table.note(t.table.search(next.key, wholeKey, true), next.id)
	}
	t.waiting = t.waiting[:0]
}

func (t *keyTable) snapshot(c *fields.Codec, sources SourceID) {
	t.flush()
	t.table.snapshot(c, sources)
}
