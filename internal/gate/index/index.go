// Package index is a session's memory of text. It tells who named a value and where,
// at a cost that does not grow with what has been read. It decides nothing.
//
// A value is matched loosely to be suspected, and exactly to be trusted. The two use
// different hashes, both under secrets that each index draws for itself:
//
//   - Whatever can loosen a verdict has a [Key], which is SipHash-2-4: what was named, recorded
//     or approved, the agent's own files, calls, echoes and the folders that excuse a path.
//   - The words of outside text and the pieces of guarded texts have a fast hash. A collision
//     there adds a suspect, or blames another outside source for one. It clears none.
//
// An index keeps hashes and no text, but for the names of its sources and the arguments of
// the latest calls. It is not safe for concurrent use.
package index

import (
	"cmp"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/fields"
)

// Index is the memory of one session.
type Index struct {
	hash    hasher
	sources []Source // the first stands for "unseen"
	// firstOutside is where outside text was first read, if it has been.
	firstOutside  SourceID
	suspects      table
	recent        recentMarks
	skipsSuspects bool

	named   keyTable // by the user or the operator
	records keyTable // by a record or a listing, for one kind
	cited   keyTable // the ids by which outside text picks out an object
	// introduced holds values that the agent put into a system through an effect.
	// That the system then shows them proves nothing.
	introduced keyTable
	// These hold all else that is known of a value, under a key for each [role]. When the index
	// forgets, facts and fetchable links are dropped, cautions leave traces, and what is granted stays.
	facts, fetchable, cautions, granted keyTable
	// These are empty until the index forgets.
	valueTraces, pieceTraces traces
	// supposed is nil but during [Index.Suppose].
	supposed *supposition
	// objectNames holds the words of each object's name. One that the agent made or changed has none.
	objectNames map[Key][]Key

	// written holds what the agent wrote to the files of each name, and writtenKeys counts it.
	written     map[Key]*keyTable
	writtenKeys int
	sent        recentlySent

	// Secrets must never leave, and Private texts only for a place that the user named.
	Secrets, Private Guarded
	// Aside holds what the agent read elsewhere after an outsider had written to it.
	Aside Guarded
}

// New returns an empty index.
func New() *Index {
	x := &Index{
		hash: newHasher(), sources: []Source{{Origin: decision.OriginUnseen}},
		objectNames: map[Key][]Key{}, written: map[Key]*keyTable{},
	}
	x.Secrets.hash, x.Private.hash, x.Aside.hash = &x.hash, &x.hash, &x.hash
	for _, t := range []*table{&x.suspects, &x.records.table, &x.cited.table, &x.introduced.table, &x.cautions.table} {
		t.traces = &x.valueTraces
	}
	x.Private.pieces.table.traces, x.Aside.pieces.table.traces = &x.pieceTraces, &x.pieceTraces
	return x
}

// SkipSuspects spares an index that will answer for no call most of the work of reading.
func (x *Index) SkipSuspects() { x.skipsSuspects = true }

// EntryBytes is about what one entry of a table or a map costs.
const EntryBytes = 24

// Bytes estimates the memory that the index takes, apart from its traces.
func (x *Index) Bytes() int {
	const sourceBytes, entriesInName = 96, 4
	entries := x.named.len() + x.records.len() + x.cited.len() + x.introduced.len() + x.facts.len() +
		x.fetchable.len() + x.cautions.len() + x.granted.len() +
		entriesInName*len(x.objectNames) + x.writtenKeys + 2*(x.Secrets.Len()+x.Private.Len()+x.Aside.Len())
	tables := len(x.suspects.data) + x.ShelvedBytes() + len(x.recent.present.data) + len(x.recent.previous.data)
	return tables + entries*EntryBytes + len(x.sources)*sourceBytes
}

// Snapshot lists the index's fields.
func (x *Index) Snapshot(c *fields.Codec) {
	x.hash.snapshot(c)
	var previous Source
	fields.List(c, &x.sources, func(c *fields.Codec, s *Source) {
		if c.Decoding() {
			*s = previous // most texts repeat
		}
		fields.String(c, &s.Origin)
		fields.String(c, &s.Name)
		fields.String(c, &s.CallID)
		fields.String(c, &s.Field)
		fields.Bool(c, &s.Pointed)
		previous = *s
	})
	sources := SourceID(len(x.sources))
	fields.Number(c, &x.firstOutside)
	c.Require(x.firstOutside < sources)
	x.suspects.snapshot(c, sources)
	x.suspects.shelf.snapshot(c)
	x.recent.snapshot(c, sources)
	for _, t := range []*keyTable{&x.named, &x.records, &x.cited} {
		t.snapshot(c, sources)
	}
	for _, t := range []*keyTable{&x.introduced, &x.facts, &x.fetchable, &x.cautions, &x.granted} {
		t.snapshot(c, present+1)
	}
	x.valueTraces.snapshot(c)
	x.pieceTraces.snapshot(c)
	c.Require(len(x.valueTraces.blocks)+len(x.pieceTraces.blocks) == 0 || sources > forgottenID)
	fields.Map(c, &x.objectNames, fields.Number, func(c *fields.Codec, words *[]Key) { fields.List(c, words, fields.Number) })
	fields.Map(c, &x.written, fields.Number, func(c *fields.Codec, file **keyTable) {
		*file = cmp.Or(*file, new(keyTable))
		(*file).snapshot(c, present+1)
	})
	fields.Number(c, &x.writtenKeys)
	fields.Bytes(c, &x.sent.texts)
	x.Secrets.snapshot(c, sources)
	x.Private.snapshot(c, sources)
	x.Aside.snapshot(c, sources)
}
