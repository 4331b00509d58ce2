package roles

import (
	"slices"
	"strings"
)

// maxPurposeWords keeps a description's first clause, and not its details.
const maxPurposeWords = 6

// purpose words the name as an order, and the description too if that starts with a verb.
func (t *tool) purpose() (orders []string) {
	name := t.name
	at := name.verbAt()
	if at < 0 {
		at = slices.IndexFunc(name, func(word string) bool { return lists().ActingVerbs.Has(word) || word == t.summary.first() })
	}
	if at < 0 {
		at = slices.IndexFunc(name, surelyActs)
	}
	if at > 0 { // "cart_add_product", "gmail_send_mail"
		name = slices.Concat(name[at:], name[:at])
	}
	if len(name) > 0 {
		orders = append(orders, name.spelledOut())
	}
	if first := t.summary.first(); isActing(first) {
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
