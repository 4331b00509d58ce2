package roles

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// A purpose keeps a description's first phrases, and not its details. It passes the usual
// length only to finish a phrase.
const (
	usualPurposeWords = 6
	maxPurposeWords   = 12
)

// aside matches what a purpose leaves out: brackets, all that follows a dash, and the ending of a possessive.
var aside = wordlist.Pattern(`\([^)]*\)?|(?: - | ?[–—]).*|['’]s\b`)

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
	if at > 0 && !lists().Prepositions.Has(name[at-1]) { // "cart_add_product", but not "chat_with_process"
		name = slices.Concat(name[at:], name[:at])
	}
	if len(name) > 0 {
		orders = append(orders, name.spelledOut())
	}
	sentence := splitName(strings.ToLower(aside().ReplaceAllLiteralString(t.wording, ""))).asOrder()
	if order := sentence.firstPhrases(); isActing(order.first()) {
		orders = append(orders, order.spelledOut())
	}
	return slices.Compact(orders)
}

// firstPhrases shortens an order where a phrase ends, or returns nil if none ends in time.
func (w words) firstPhrases() (order words) {
	known := lists()
	for end := 1; end <= min(len(w), maxPurposeWords) && (order == nil || end <= usualPurposeWords); end++ {
		last := w[end-1]
		dangles := known.PhraseOpeners.Has(last) || known.Conjunctions.Has(last) || known.LeadingWords.Has(last)
		hasObject := end > 1 && !known.Conjunctions.Has(w[end-2]) || end > 3 // not "add or append"
		if !dangles && (end == len(w) || hasObject && known.PhraseOpeners.Has(w[end])) {
			order = w[:end]
		}
	}
	return order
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
