package roles

import "slices"

// This file reads the grammar of a tool's name: which word is its verb, and which its object.

func isVerb(word string) bool {
	known := lists()
	return verbs()[word] != "" || isActing(word) || known.LookingVerbs.Has(word) || known.ReturningVerbs.Has(word)
}

// isActing holds for a verb that does more than read, whether or not its effect is known.
func isActing(word string) bool {
	if effect := verbs()[word]; effect != "" {
		return effect != read
	}
	return lists().ActingVerbs.Has(word) || lists().OtherVerbs.Has(word)
}

// mayBeNoun holds for a verb that is a noun too, as "order" is.
func mayBeNoun(word string) bool {
	return lists().NounsToo.Has(word) || lists().SometimesNouns.Has(word)
}

// surelyActs holds for an acting verb that is never a noun.
func surelyActs(word string) bool { return isActing(word) && !mayBeNoun(word) }

// effectOfName goes by the first verb, unless that reads and another one acts.
func effectOfName(name words) string {
	first := name.verbAt()
	if first < 0 && name.has(lists().ManagedNouns) {
		return refine(update, name)
	} else if first < 0 {
		return ""
	}
	effect := verbs()[name[first]]
	for i := first + 1; i < len(name) && effect == read; i++ {
		if name.alsoActsAt(i, first) {
			effect = verbs()[name[i]]
		}
	}
	return refine(effect, name)
}

// verbAt returns the place of a name's first verb of known effect, so that
// "gmail_get_message" reads, or -1.
func (w words) verbAt() int {
	known, actingAt := lists(), -1
	for i, word := range w {
		// The last word of "manage_list" or "dismiss_alert" is the object.
		isObject := actingAt >= 0 && (i == actingAt+1 || i == len(w)-1) && nouns()[word] == "" &&
			(mayBeNoun(word) || verbs()[word] == read && !known.UnmistakableReadVerbs.Has(word))
		if verbs()[word] != "" && !w.isNounAt(i) && !isObject {
			return i
		}
		if surelyActs(word) {
			actingAt = i
		}
	}
	return -1
}

// isNounAt holds for the first word of "message_list" and of "deploy_logs_get".
func (w words) isNounAt(i int) bool {
	known := lists()
	if !mayBeNoun(w[i]) || i+1 == len(w) {
		return false
	}
	next := w[i+1]
	changes := known.NounsToo.Has(w[i]) && verbs()[next] != "" && verbs()[next] != read
	readsLater := known.UnmistakableReadVerbs.Has(w.last()) && !w.has(known.Conjunctions)
	return known.PlainReadVerbs.Has(next) || changes && !known.NounsToo.Has(next) || readsLater
}

// alsoActsAt holds for the last word of "find_and_fix", "search_replace" and "list_item_add",
// where the verb at first reads.
func (w words) alsoActsAt(i, first int) bool {
	known := lists()
	switch {
	case !isActing(w[i]):
		return false
	case known.Conjunctions.Has(w[i-1]):
		return true
	case known.AlwaysVerbs.Has(w[i]):
		return !known.ReportHeads.Has(w.last()) || !known.PlainReadVerbs.Has(w[first]) || w[first] == "search" // not "get_create_options"
	}
	return i == len(w)-1 && mayBeNoun(w[first]) && surelyActs(w[i]) && known.FirmVerbs.Has(w[i]) && !w.has(known.Prepositions)
}

// head returns the noun that a name is about: "logs" in "audit_logs_by_user" and in "logs_recent".
func (w words) head() string {
	known := lists()
	if end := slices.IndexFunc(w, known.Prepositions.Has); end > 0 {
		w = w[:end]
	}
	for len(w) > 1 && (known.Qualifiers.Has(w.last()) || known.NameFillers.Has(w.last())) {
		w = w[:len(w)-1]
	}
	return w.last()
}

// subject returns the thing that an argument's name stands for: "branch" in "new_branch_name".
func (w words) subject() string {
	if len(w) > 1 && (w.last() == "name" || w.last() == "names") {
		return w[len(w)-2]
	}
	return w.last()
}

// withoutInfinitive returns "labels" for "labels_to_add", whose "to" names no recipient.
func (w words) withoutInfinitive() words {
	effect := verbs()[w.last()]
	if to := len(w) - 2; to > 0 && w[to] == "to" && (effect == update || effect == remove) && !mayBeNoun(w.last()) {
		return w[:to]
	}
	return w
}

// isReportOnNoun holds for "refund_history" and "latest_commit", whose verbs are all nouns too.
func (w words) isReportOnNoun() bool {
	known := lists()
	return !slices.ContainsFunc(w, surelyActs) && (known.ReportHeads.Has(w.head()) || known.Qualifiers.Has(w.first()))
}

// isLookUp holds where the object makes a verb read, as in "resolve_id", and for
// "tickets_open", whose last word is no verb.
func (w words) isLookUp() bool {
	known := lists()
	at := slices.IndexFunc(w, func(word string) bool { return isActing(word) || known.LookUps[word] != nil })
	if at < 0 {
		return false
	}
	if at == len(w)-1 {
		return w[at] == "open" && known.WorkNouns.Has(w.at(at-1))
	}
	object := w[at+1:]
	return known.LookUps[w[at]].Has(object.head()) && !slices.ContainsFunc(object, surelyActs) && !object.has(known.Conjunctions)
}

// makes reports whether a name's verb brings something into being. "Issue" does only as the first word.
func (w words) makes() bool {
	return w.has(lists().MakeVerbs) || w.first() == "issue" && !w.has(lists().FilingVerbs)
}
