package index

import (
	"path"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
)

// Name notes that the user or the operator named a value.
func (x *Index) Name(v ident.Value, id SourceID) {
	named := &x.named
	if x.supposed != nil {
		named = &x.supposed.named
	}
	named.replace(x.hash.exact(asValue, v, ""), id)
}

// Named returns where the user or the operator last named a value.
func (x *Index) Named(v ident.Value) SourceID {
	key := x.hash.exact(asValue, v, "")
	if x.supposed != nil && x.supposed.named.has(key) {
		return x.supposed.named.sourceOf(key)
	}
	return x.named.sourceOf(key)
}

// supposition holds the names and facts that last only as long as [Index.Suppose].
type supposition struct{ named, facts keyTable }

// Suppose runs work, and then forgets the sources, names and facts that it added. It must add nothing else.
func (x *Index) Suppose(work func()) {
	sources := len(x.sources)
	defer func() { x.supposed, x.sources = nil, x.sources[:sources] }()
	x.supposed = new(supposition)
	work()
}

// AnyNamed reports whether they have named any.
func (x *Index) AnyNamed() bool { return x.named.len() > 0 }

// AddRecord notes that a record or a listing holds a value of a kind, unless the agent put it there.
func (x *Index) AddRecord(v ident.Value, kind string, id SourceID) {
	switch {
	case v.Exact == "":
	case !x.isIntroduced(v):
		x.records.add(x.hash.exact(asValue, v, kind), id)
	case !x.introduced.has(x.introducedKey(v)): // the agent may have, long ago, or else an outsider
		x.valueTraces.add(looseKey(x.hash.exact(asValue, v, kind)))
	}
}

// SuspectRecord is [Index.Record] where a record speaks against a value. It also knows forgotten ones.
func (x *Index) SuspectRecord(v ident.Value, kind string) SourceID {
	return x.records.suspect(x.hash.exact(asValue, v, kind))
}

// Record returns the first record that held a value as just that kind.
func (x *Index) Record(v ident.Value, kind string) SourceID {
	if x.records.len() == 0 {
		return 0
	}
	return x.records.sourceOf(x.hash.exact(asValue, v, kind))
}

// Introduce notes that the agent put a value into a system.
func (x *Index) Introduce(v ident.Value) { x.introduced.add(x.introducedKey(v), present) }

func (x *Index) isIntroduced(v ident.Value) bool {
	return (x.introduced.len() > 0 || len(x.valueTraces.blocks) > 0) && x.introduced.suspect(x.introducedKey(v)) != 0
}

// introducedKey is of a loose spelling, because a system may respell what it was given.
func (x *Index) introducedKey(v ident.Value) Key {
	if v.Form == ident.Path {
		return x.Fingerprint(ident.Squeeze(path.Base(v.Exact)))
	}
	return x.Fingerprint(ident.Squeeze(v.Exact))
}

// AddFact notes what is known of a value. The detail is empty but for [ApprovedEffect], and for a [Familiar] login.
func (x *Index) AddFact(fact role, v ident.Value, detail string) {
	facts := x.tableOf(fact)
	if x.supposed != nil {
		facts = &x.supposed.facts
	}
	facts.add(x.hash.exact(fact, v, detail), present)
}

// HasFact reports whether that has been noted.
func (x *Index) HasFact(fact role, v ident.Value, detail string) bool {
	key := x.hash.exact(fact, v, detail)
	return x.tableOf(fact).uses(key) || x.supposed != nil && x.supposed.facts.has(key)
}

// MayHaveFact is [Index.HasFact] where a fact speaks against a call. It also knows forgotten ones.
func (x *Index) MayHaveFact(fact role, v ident.Value, detail string) bool {
	return x.HasFact(fact, v, detail) || x.tableOf(fact).suspect(x.hash.exact(fact, v, detail)) != 0
}

// tableOf sorts the facts by what becomes of them when the index forgets.
func (x *Index) tableOf(fact role) *keyTable {
	switch fact {
	case Familiar, OwnFile, Served, HeldAt, ReadAt, Opened, Found, RecordWord, Failed, Sender:
		return &x.facts
	case OutsidersPlace, Held:
		return &x.cautions
	case Fetchable:
		return &x.fetchable
	default:
		return &x.granted
	}
}

// AddFetchable notes the links of a text as [Fetchable]. One that the agent wrote itself
// could carry data out, however it came back. A call that changed something, such as a
// command, can also print a link that it composed. only, unless it is nil, picks the links.
func (x *Index) AddFetchable(text string, sent *Echo, changed bool, only func(ident.Value) bool) {
	for _, v := range ident.Embedded(text) {
		if v.Form == ident.URL && (only == nil || only(v)) && !x.isIntroduced(v) && !sent.hasLink(v.Text, changed) {
			x.AddFact(Fetchable, v, "")
		}
	}
}
