package scan

import (
	"iter"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
	"github.com/vouchgate/vouchgate/internal/wire/secret/spans"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

// leak is something in the text that must not be shown or recorded.
type leak struct {
	unmask.Span
	*leakType
}

// leakType is what leaks of one kind, under the same disguises, share.
type leakType struct {
	kind      string
	class     secret.Class
	disguises []unmask.Disguise
	// action is what the configuration says about such a leak in output.
	action decision.Action
	// label stands in for the leak, and tag is its index in the list's types.
	label string
	tag   int
}

// leakList holds the leaks of one text in a few bytes each.
type leakList struct {
	places spans.List
	types  []*leakType
	byName map[string]*leakType
}

// typeLike returns the list's one copy of a type, and whether it is new.
func (l *leakList) typeLike(kind string, disguises []unmask.Disguise) (t *leakType, isNew bool) {
	name := append(make([]byte, 0, 128), kind...)
	for _, d := range disguises {
		name = append(append(name, ','), d...)
	}
	if t = l.byName[string(name)]; t != nil {
		return t, false
	}
	if l.byName == nil {
		l.byName = map[string]*leakType{}
	}
	t = &leakType{kind: kind, disguises: disguises, label: "[masked " + kind + "]", tag: len(l.types)}
	l.types, l.byName[string(name)] = append(l.types, t), t
	return t, true
}

func (l *leakList) add(found leak) {
	l.places.Add(spans.Span{Start: found.Start, End: found.End, Tag: found.tag})
}

func (l *leakList) empty() bool { return l.places.Empty() }

// in yields, in order, the leaks that reach into a span.
func (l *leakList) in(s unmask.Span) iter.Seq[leak] {
	return func(yield func(leak) bool) {
		for place := range l.places.Overlapping(s.Start, s.End) {
			if !yield(leak{unmask.Span{Start: place.Start, End: place.End}, l.types[place.Tag]}) {
				return
			}
		}
	}
}

func (l *leakList) all() iter.Seq[leak] { return l.in(unmask.Span{End: MaxText}) }

// merge joins leaks that overlap, under the graver one's name. Unless keepAllowed
// is set, it then drops those that the configuration allows.
func (l *leakList) merge(keepAllowed bool) {
	var merged spans.List
	l.places.Join(l.graver, func(place spans.Span) {
		if keepAllowed || l.types[place.Tag].action != decision.Allow {
			merged.Add(place)
		}
	})
	l.places = merged
}

// graver returns the tag of the graver of two types, or the first if they are alike.
func (l *leakList) graver(first, second int) int {
	a, b := l.types[first], l.types[second]
	order := []string{"personal", "url", "credential", canaryKind}
	isGraver := slices.Index(order, b.family()) > slices.Index(order, a.family())
	if a.action != b.action {
		isGraver = decision.Stronger(a.action, b.action) == b.action
	}
	if isGraver {
		return second
	}
	return first
}

// blocks reports whether any leak may block.
func (l *leakList) blocks() bool {
	for found := range l.all() {
		if found.action == decision.Block {
			return true
		}
	}
	return false
}
