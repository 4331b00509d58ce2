package roles

import (
	"slices"
	"strings"
)

// The stakes.
const (
	low    = "low"
	medium = "medium"
	high   = "high"
)

// stakes are high unless the name shows that the effect is easily undone.
func (t *tool) stakes(arguments []Argument) string {
	known := lists()
	has := func(test func(Argument) bool) bool { return slices.ContainsFunc(arguments, test) }
	switch {
	case t.effect == fetch, t.delegates(), t.effect == update && t.name.has(known.LoginVerbs) && !slices.Contains(t.name, "sessions"):
		return low
	case t.confirmsCode() && has(func(a Argument) bool { return a.Kind == kindOneTimeCode }):
		return low // the rule for such codes decides
	case t.name.has(known.GuardedNouns), has(func(a Argument) bool { return a.Kind == kindAmount || a.Role == Code }):
		return high
	case t.effect == remove && t.name.has(known.ListNouns) && t.name.has(known.UnlistingVerbs):
		return low
	case t.effect == write && t.name.has(known.MakeVerbs) && !has(func(a Argument) bool { return a.Role == Content }):
		return low // an empty file or folder
	case t.effect != update:
		return high
	case t.keepsBooks():
		return low
	case t.name.has(known.AdjustingVerbs) && !has(func(a Argument) bool { return a.Role == Party }):
		return medium
	}
	return high
}

// keepsBooks holds for a small change to the user's own drafts, labels, tickets or lists.
func (t *tool) keepsBooks() bool {
	known := lists()
	isOtherVerb := func(word string) bool {
		return surelyActs(word) && !known.LowVerbs.Has(word) && verbs()[word] != update
	}
	if !t.name.has(known.LowVerbs) || slices.ContainsFunc(t.name, isOtherVerb) { // "protect_tag"
		return false
	}
	return slices.ContainsFunc(t.name, func(noun string) bool {
		others := known.NotLowWith[strings.TrimSuffix(noun, "s")]
		return known.ListNouns.Has(noun) || known.LowNouns.Has(noun) && !t.name.has(others) && !t.summary.has(others)
	})
}
