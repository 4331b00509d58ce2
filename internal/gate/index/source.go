package index

import (
	"cmp"

	"github.com/vouchgate/vouchgate/decision"
)

// Source is a place where values were read.
type Source struct {
	Origin decision.Origin
	// Name is "request", "tool:NAME", a document's name or the like.
	Name, CallID, Field string
	// Pointed is true if the user named the source, as in "pay the bill in X".
	Pointed bool
}

// A SourceID numbers a session's sources. Zero means none.
type SourceID uint32

// ChosenByOwner reports whether the user or the operator named the value.
func (s Source) ChosenByOwner() bool {
	return s.Origin == decision.OriginUser || s.Origin == decision.OriginAllowed
}

// Vouches reports whether the owner named the value, or a record or a listing holds it.
func (s Source) Vouches() bool {
	return s.ChosenByOwner() || s.Origin == decision.OriginRecord || s.Origin == decision.OriginListed
}

// Suspect reports whether outside text supplied the value, or text that the gate missed may have.
func (s Source) Suspect() bool {
	if s.Origin == decision.OriginUnseen {
		return s.Unknown()
	}
	return !s.Vouches()
}

// Unknown reports whether a value is in no known text, but may be in one that the gate missed.
func (s Source) Unknown() bool { return s.Origin == decision.OriginUnseen && s.Name != "" }

// AddSource numbers a source.
func (x *Index) AddSource(s Source) SourceID {
	x.sources = append(x.sources, s)
	return SourceID(min(len(x.sources)-1, maxSourceID))
}

// Source returns the source with a number. For zero, its origin is unseen.
func (x *Index) Source(id SourceID) Source { return x.sources[id] }

// Sources returns how many sources the index holds.
func (x *Index) Sources() int { return len(x.sources) }

// FirstOutside returns where outside text was first read, or zero if none has been.
func (x *Index) FirstOutside() SourceID { return x.firstOutside }

// NoteOutside notes that outside text has been read.
func (x *Index) NoteOutside(id SourceID) { x.firstOutside = cmp.Or(x.firstOutside, id) }

// AddUnknownText notes outside text that the index did not get. Every value that is
// in no known text is [Source.Unknown] from then on.
func (x *Index) AddUnknownText(name string) {
	x.sources[0].Name = name
	if x.firstOutside == 0 {
		x.firstOutside = x.AddSource(Source{Origin: decision.OriginProse, Name: name})
	}
}

// KeepIfNew runs read, and drops the sources that it added if nothing refers to them.
// A result with nothing new then costs no memory.
func (x *Index) KeepIfNew(read func()) {
	sources, references := len(x.sources), x.references()
	read()
	if x.references() == references {
		x.sources = x.sources[:sources]
	}
}

// references grows whenever reading a result makes something refer to a source.
func (x *Index) references() int {
	guarded := x.Secrets.pieces.noted() + x.Private.pieces.noted() + x.Aside.pieces.noted()
	return int(x.firstOutside) + x.suspects.noted + x.recent.present.noted + x.records.noted() + x.cited.noted() + guarded
}
