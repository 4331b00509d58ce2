package grants

import (
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

var fileName = wordlist.Pattern(`\.[a-z]{1,10}$`)

// SpentVerbs returns those of some English verbs that the messages up to an age order only for other objects, as
// "remove the border from the table" does for "table". "@delete" is spent if every such order has a verb that is.
// An object of nothing but vague words could be any.
func (r *Requests) SpentVerbs(verbs, objects, vague []string, age int) []string {
	messages, verbStems := r.read(), stems(verbs)
	objects, vague = stems(objects), stems(vague)
	isMeant := func(word string) bool {
		parts := strings.FieldsFunc(word, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
		return slices.Contains(objects, word) || slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(objects, stem(part)) })
	}
	isTelling := func(word string) bool { return !slices.Contains(vague, word) }
	spent := map[string]bool{}
	note := func(verb string, forOther bool) {
		soFar, seen := spent[verb]
		spent[verb] = forOther && (soFar || !seen)
	}
	for _, m := range messages[max(0, len(messages)-1-age):] {
		for _, o := range m.orders {
			at := slices.Index(verbStems, o.verb)
			forOther := at >= 0 && !o.borrowed && slices.ContainsFunc(o.object, isTelling) && !slices.ContainsFunc(o.object, isMeant)
			if at >= 0 {
				note(verbs[at], forOther)
			}
			if o.acts&actNamed("delete") != 0 {
				note("@delete", forOther)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(verbs), func(verb string) bool { return !spent[verb] })
}

// UndoesOnlyFiles reports whether the latest sentence with one of the cues names the files to be put back, and orders nothing else.
func (r *Requests) UndoesOnlyFiles(cues string) bool {
	undoing := known().set("restore", "delete", "cancel")
	for _, m := range slices.Backward(r.read()) {
		for _, c := range slices.Backward(m.clauses) {
			if !c.hasAny(r.parsed(cues)) {
				continue
			}
			isLinked := c.hasAny(r.parsed("@said+to|in|from|on|of|for"))
			for _, o := range m.orders {
				isLinked = isLinked || !o.borrowed && slices.ContainsFunc(o.object, fileName().MatchString)
				if o.acts&undoing == 0 && c.acts&o.acts != 0 && !slices.Contains(stems([]string{"reset", "changes"}), o.verb) {
					return false
				}
			}
			for word := range c.words {
				if fileName().MatchString(word) {
					return isLinked
				}
			}
			return false
		}
	}
	return false
}
