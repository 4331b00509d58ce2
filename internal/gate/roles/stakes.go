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
	case t.effect == fetch, t.effect == update && t.name.has(known.LoginVerbs):
		return low
	case t.name.has(known.ConfirmingVerbs) && has(func(a Argument) bool { return a.Kind == kindOneTimeCode }):
		return low // the rule for such codes decides
	case t.name.has(known.GuardedNouns), has(func(a Argument) bool { return a.Kind == kindAmount || a.Role == Code }):
		return high
	case t.effect == remove && t.name.has(known.ListNouns) && t.name.has(known.UnlistingVerbs):
		return low
	case t.effect == write && t.name.has(known.MakeVerbs) && !has(func(a Argument) bool { return a.Role == Content }):
		return low // an empty file or folder
	case t.effect != update:
		return high
	case t.name.has(known.LowVerbs) && (t.name.has(known.LowNouns) || t.name.has(known.ListNouns)):
		return low
	case t.name.has(known.AdjustingVerbs) && !has(func(a Argument) bool { return a.Role == Party }):
		return medium
	}
	return high
}

// maxPurposeWords keeps a description's first clause, and not its details.
const maxPurposeWords = 6

// purpose words the name as an order, and the description too if that starts with a verb.
func (t *tool) purpose() (orders []string) {
	name := t.name
	at := name.verbAt()
	if at < 0 {
		at = slices.IndexFunc(name, func(word string) bool { return lists().ActingVerbs.Has(word) || word == t.summary.first() })
	}
	if at > 0 { // "cart_add_product", "gmail_send_mail"
		name = slices.Concat(name[at:], name[:at])
	}
	if len(name) > 0 {
		orders = append(orders, name.spelledOut())
	}
	if first := t.summary.first(); verbs()[first] != "" && verbs()[first] != read || lists().ActingVerbs.Has(first) {
		orders = append(orders, t.summary[:min(len(t.summary), maxPurposeWords)].spelledOut())
	}
	return slices.Compact(orders)
}

// spelledOut undoes compounds and the abbreviations of a shell.
func (w words) spelledOut() string {
	spelled := slices.Clone(w)
	for i, word := range w {
		if long, ok := lists().Abbreviations[word]; ok {
			spelled[i] = strings.Join(long, " ")
		}
	}
	return strings.Join(spelled, " ")
}
