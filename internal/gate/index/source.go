package index

import "github.com/vouchgate/vouchgate/decision"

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
