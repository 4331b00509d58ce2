package index

import (
	"iter"

	"github.com/vouchgate/vouchgate/decision"
)

// An index that must not fill up forgets by turns. A turn drops what has not come up since the turn before:
//
//   - What speaks against a value leaves [traces], in which it is found under the source [Forgotten].
//   - What speaks for a value is just dropped, so the value is judged as if it were new.
//   - What a person named or approved, and the secrets, stay as they are.

// Forgotten is the name of the source that stands for all forgotten text.
const Forgotten = "forgotten text"

// forgottenID is its number, from the first turn on. No other source is earlier.
const forgottenID SourceID = 1

// Up to these numbers of keys, the facts and the written texts are not worth forgetting.
const fewFacts, fewWritten = 1 << 16, 1 << 18

// IsForgotten reports whether a value seems to have been in forgotten text. That may be by chance.
func (s Source) IsForgotten() bool { return s.Name == Forgotten }

// Forget takes a turn. The traces of values get traceBytes, and those of guarded texts half as
// much. The sources are numbered anew: those that the caller holds are kept, and their numbers updated.
func (x *Index) Forget(traceBytes int, held ...*SourceID) {
	x.valueTraces.start(traceBytes)
	if x.Private.Len()+x.Aside.Len() > 0 {
		x.pieceTraces.start(traceBytes / 2)
	}
	renumbered := x.dropSources(append(held, &x.firstOutside))
	always := func(id SourceID) SourceID { return renumbered[id] }
	x.named.rebuild(always, 0)
	x.Secrets.pieces.rebuild(always, 0)
	for _, t := range []*table{&x.recent.present, &x.recent.previous} {
		t.rebuild(keptBits, func(id SourceID) SourceID { return max(renumbered[id], forgottenID) }, 0)
	}

	lastOld, last := x.suspects.lastOld, SourceID(len(x.sources)-1)
	recent := func(id SourceID) SourceID {
		if id <= lastOld {
			return 0
		}
		return renumbered[id]
	}
	x.suspects.rebuild(keptBits, recent, last)
	for _, t := range []*keyTable{&x.records, &x.cited, &x.Private.pieces, &x.Aside.pieces} {
		t.rebuild(recent, last)
	}
	age := func(stamp SourceID) SourceID { return stamp - 1 }
	for _, t := range []*keyTable{&x.introduced, &x.cautions, &x.fetchable} {
		t.rebuild(age, stale)
	}
	if x.facts.len() > fewFacts {
		x.facts.rebuild(age, stale)
	}
	if x.writtenKeys > fewWritten {
		x.written, x.writtenKeys = map[Key]*keyTable{}, 0
	}
	x.objectNames = map[Key][]Key{}
}

// dropSources keeps the recent sources and those that last, and returns the new number of each old one.
func (x *Index) dropSources(held []*SourceID) (renumbered []SourceID) {
	lasts := make([]bool, len(x.sources))
	for _, id := range held {
		lasts[*id] = true
	}
	for _, t := range []*keyTable{&x.named, &x.Secrets.pieces} {
		t.flush()
		for s := range t.table.slots() {
			lasts[s.source()] = true
		}
	}
	renumbered = make([]SourceID, len(x.sources))
	kept := []Source{x.sources[0], forgottenID: {Origin: decision.OriginProse, Name: Forgotten}}
	for id := SourceID(1); int(id) < len(x.sources); id++ {
		if lasts[id] || id > x.suspects.lastOld {
			renumbered[id], kept = SourceID(len(kept)), append(kept, x.sources[id])
		}
	}
	x.sources = kept
	for _, id := range held {
		*id = renumbered[*id]
	}
	return renumbered
}

// ForgetFetchable drops the links that may be fetched.
func (x *Index) ForgetFetchable() { x.fetchable = keyTable{} }

// Weight is like [Index.Bytes], but grows with each key and not by leaps.
func (x *Index) Weight() int { return x.Bytes() - len(x.suspects.data) + x.suspects.used*EntryBytes }

// LastingBytes estimates the part of the index that is never forgotten.
func (x *Index) LastingBytes() int {
	return (x.named.len() + x.granted.len() + 2*x.Secrets.Len()) * EntryBytes
}

func (t *table) slots() iter.Seq[*slot] {
	return func(yield func(*slot) bool) {
		for i := range t.buckets() {
			for n := range t.bucket(i).used() {
				if !yield(t.bucket(i).slot(n)) {
					return
				}
			}
		}
	}
}

func (t *keyTable) rebuild(renumber func(SourceID) SourceID, lastOld SourceID) {
	t.flush()
	t.table.rebuild(wholeKey, renumber, lastOld)
}

// rebuild gives each slot a new source, and forgets those that get none.
func (t *table) rebuild(restMask uint32, renumber func(SourceID) SourceID, lastOld SourceID) {
	old, staying := *t, 0
	for s := range old.slots() {
		if renumber(s.source()) != 0 {
			staying++
		}
	}
	*t = table{traces: old.traces, lastOld: lastOld, noted: old.noted, textBytes: old.textBytes / 2}
	t.reserve(staying)
	for s := range old.slots() {
		kept := s.keyAndSource().kept()
		key := kept | looseKey(s.pairs()&restMask)
		if id := renumber(s.source()); id != 0 {
			moved := t.search(key, restMask, true)
			moved.set(kept | looseKey(id))
			moved.addPair(s.pairs())
		} else if t.traces != nil {
			t.traces.addSlot(key, s.pairs()&^restMask, s.source() != 0)
		}
	}
}

func (t *traces) addSlot(key looseKey, details uint32, suspected bool) {
	if suspected {
		t.add(key)
	}
	if details != 0 {
		t.addDetails(key, details, suspected)
	}
}

// orForgotten returns a source, or for none the forgotten one if the key has left a trace.
func (t *table) orForgotten(id SourceID, key looseKey) SourceID {
	if id == 0 && t.traces.has(key) {
		return forgottenID
	}
	return id
}
