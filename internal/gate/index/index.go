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
	"github.com/vouchgate/vouchgate/internal/gate/snapshot"
)

// Index is the memory of one session.
type Index struct {
	hash    hasher
	sources []Source // the first stands for "unseen"
	// firstOutside is where outside text was first read, if it has been.
	firstOutside SourceID
	suspects     table

	named   keyTable // by the user or the operator
	records keyTable // by a record or a listing, for one kind
	cited   keyTable // the ids by which outside text picks out an object
	// introduced holds values that the agent put into a system through an effect.
	// That the system then shows them proves nothing.
	introduced keyTable
	// facts holds all else that is known of a value, under a key for each [role].
	facts keyTable
	// objectNames holds the words of each object's name. One that the agent made or changed has none.
	objectNames map[Key][]Key

	// written holds what the agent wrote to the files of each name, and writtenKeys counts it.
	written     map[Key]*keyTable
	writtenKeys int
	sent        recentlySent

	// Secrets must never leave, and Private texts only for a place that the user named.
	Secrets, Private Guarded
}

// New returns an empty index.
func New() *Index {
	x := &Index{
		hash: newHasher(), sources: []Source{{Origin: decision.OriginUnseen}},
		objectNames: map[Key][]Key{}, written: map[Key]*keyTable{},
	}
	x.Secrets.hash, x.Private.hash = &x.hash, &x.hash
	return x
}

// EntryBytes is about what one entry of a table or a map costs.
const EntryBytes = 24

// Bytes estimates the memory that the index takes.
func (x *Index) Bytes() int {
	const sourceBytes, entriesInName = 96, 4
	entries := x.named.len() + x.records.len() + x.cited.len() + x.introduced.len() + x.facts.len() +
		entriesInName*len(x.objectNames) + x.writtenKeys + 2*(x.Secrets.Len()+x.Private.Len())
	return len(x.suspects.data) + entries*EntryBytes + len(x.sources)*sourceBytes
}

// Snapshot lists the index's fields.
func (x *Index) Snapshot(c *snapshot.Codec) {
	x.hash.snapshot(c)
	snapshot.List(c, &x.sources, func(c *snapshot.Codec, s *Source) {
		snapshot.String(c, &s.Origin)
		snapshot.String(c, &s.Name)
		snapshot.String(c, &s.CallID)
		snapshot.String(c, &s.Field)
		snapshot.Bool(c, &s.Pointed)
	})
	sources := SourceID(len(x.sources))
	snapshot.Number(c, &x.firstOutside)
	c.Require(x.firstOutside < sources)
	x.suspects.snapshot(c, sources)
	for _, t := range []*keyTable{&x.named, &x.records, &x.cited} {
		t.snapshot(c, sources)
	}
	x.introduced.snapshot(c, present+1)
	x.facts.snapshot(c, present+1)
	snapshot.Map(c, &x.objectNames, snapshot.Number, func(c *snapshot.Codec, words *[]Key) { snapshot.List(c, words, snapshot.Number) })
	snapshot.Map(c, &x.written, snapshot.Number, func(c *snapshot.Codec, file **keyTable) {
		*file = cmp.Or(*file, new(keyTable))
		(*file).snapshot(c, present+1)
	})
	snapshot.Number(c, &x.writtenKeys)
	snapshot.Bytes(c, &x.sent.texts)
	x.Secrets.snapshot(c, sources)
	x.Private.snapshot(c, sources)
}
