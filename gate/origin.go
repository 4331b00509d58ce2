package gate

import (
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

var vouchingKinds = []Kind{"", KindEmail, KindURL, KindPath, KindAccount, KindPhone, KindID, KindName}

// form returns the shape that values of the kind have, or 0 for any.
func (k Kind) form() ident.Form {
	switch k.plain() {
	case KindEmail:
		return ident.Email
	case KindURL:
		return ident.URL
	case KindPath:
		return ident.Path
	case KindAccount, KindPhone:
		return ident.Number
	case KindID, KindName, kindTable:
		return ident.Name
	}
	return 0
}

// of narrows a kind to the ids or names of one sort of thing.
func (k Kind) of(thing string) Kind {
	if thing == "" {
		return k
	}
	return k + " of " + Kind(thing)
}

// plain undoes [Kind.of].
func (k Kind) plain() Kind {
	plain, _, _ := strings.Cut(string(k), " ")
	return Kind(plain)
}

// isAllowed reports whether a whole text is on the operator's list.
func (s *Session) isAllowed(text string) bool {
	values := ident.Parse(0, text)
	return len(values) == 1 && values[0].Text == text && s.setting.allowed.Has(values[0])
}

// recordOf returns a record that vouches for a value as an argument of a kind.
func (s *Session) recordOf(v ident.Value, kind Kind) index.SourceID {
	if id := s.index.Record(v, string(kind)); id != 0 {
		return id
	}
	kind = kind.plain()
	for _, recorded := range vouchingKinds {
		untyped := kind == "" || recorded == ""
		// The value does not look like its argument's kind, but like the record's.
		byShape := kind.form() != v.Form && recorded.form() == v.Form
		if !untyped && !byShape && recorded != kind {
			continue
		}
		if id := s.index.Record(v, string(recorded)); id != 0 {
			return id
		}
	}
	return 0
}

// originOf says who chose a value. The origins that vouch come first, so that no
// text can take trust away from a value by naming it.
func (s *Session) originOf(v ident.Value, kind Kind) index.Source {
	if id := s.index.Named(v); id != 0 {
		return s.index.Source(id)
	}
	if kind == KindAmount {
		return s.index.Source(s.originOfAmount(v))
	}
	if s.setting.allowed.Has(v) {
		return index.Source{Origin: decision.OriginAllowed}
	}
	if id := s.recordOf(v, kind); id != 0 {
		return s.index.Source(id)
	}
	id := s.index.Suspect(v)
	for _, inferred := range [...]string{objectRecord, fieldRecord, doubtedRecord} { // they are not indexed as prose
		if id == 0 && s.index.FirstOutside() != 0 {
			id = s.index.SuspectRecord(asName(v), inferred)
		}
	}
	return s.asProse(id)
}

// asProse returns a source that does not vouch.
func (s *Session) asProse(id index.SourceID) index.Source {
	from := s.index.Source(id)
	if from.Vouches() {
		from.Origin = decision.OriginProse
	}
	return from
}

// userNamed reports whether the user named a file, link or address.
func (s *Session) userNamed(text string) (named bool) {
	if !s.index.AnyNamed() || len(text) > maxPathBytes {
		return false
	}
	ident.Readings(strings.TrimPrefix(strings.TrimPrefix(text, "web:"), "file:"), func(v ident.Value) {
		named = named || v.Form != ident.Name && s.index.Named(v) != 0
	})
	return named
}

// pointsAtSource reports whether a call reads something that the user named.
func (s *Session) pointsAtSource(args *tree.Node) (named bool) {
	args.Strings(func(text string, isKey bool) { named = named || !isKey && s.userNamed(text) })
	return named
}
