package index

import "github.com/vouchgate/vouchgate/internal/gate/fields"

// keyTable is a [table] of whole keys, which may be trusted. It takes them in by
// batches, which overlaps the waits for memory.
type keyTable struct {
	table   table
	waiting []keyed
}

// These take the place of a source in a table that is only a set.
const (
	stale SourceID = iota + 1 // since the last turn of forgetting
	present
)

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

// sourceOf and has know no forgotten key, so they may be trusted.
func (t *keyTable) sourceOf(k Key) SourceID { return t.find(k).sourceIfAny() }

func (t *keyTable) has(k Key) bool { return t.find(k) != nil }

// suspect is sourceOf for a key that may have been forgotten. It must not loosen a verdict.
func (t *keyTable) suspect(k Key) SourceID { return t.table.orForgotten(t.sourceOf(k), looseKey(k)) }

// uses is has for a set, and keeps a key that it finds from being forgotten.
func (t *keyTable) uses(k Key) bool {
	s := t.find(k)
	if s != nil {
		t.table.note(s, present)
	}
	return s != nil
}

// noted grows whenever a key is given a source.
func (t *keyTable) noted() int {
	t.len()
	return t.table.noted
}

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
