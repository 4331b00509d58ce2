package roles

import (
	"slices"
	"strings"
)

// The effects that the code speaks of. words.txt has the others.
const (
	read        = "read"
	fetch       = "fetch"
	message     = "message"
	publish     = "publish"
	share       = "share"
	invite      = "invite"
	pay         = "pay"
	editPayment = "edit_payment"
	book        = "book"
	schedule    = "schedule"
	editEvent   = "edit_event"
	remove      = "delete"
	write       = "write"
	update      = "update"
	execute     = "execute"
	credential  = "credential"
)

// draftEffect returns "" where neither name, description nor arguments tell.
func (t *tool) draftEffect() string {
	known := lists()
	if t.computes() || t.handsOver() {
		return read
	}
	effect := effectOfName(t.name)
	if effect == "" {
		effect = t.effectOfSummary()
	}
	reads := effect == read
	runsCode := t.takes(known.CodeArguments) || !reads && slices.ContainsFunc(t.arguments, t.holdsSQL)
	delivers := t.takes(known.DeliveryArguments) && t.takes(known.BodyArguments) && !t.name.has(known.ListingVerbs)
	mayReachOut := t.takes(known.LinkArguments) || len(t.arguments) == 0 || t.name.has(known.WebNouns)
	switch {
	case runsCode && (reads || effect == ""):
		return execute
	case reads && t.takes(known.LinkArguments):
		return fetch
	case reads && (delivers || t.changes):
		return update
	case effect == fetch && t.name.has(known.FetchOnlyVerbs) && !mayReachOut && !t.changes:
		return read // "fetch_messages"
	case effect == update && (t.name.has(known.FileNouns) || t.summary.has(known.DiskNouns) && slices.ContainsFunc(t.arguments, t.isPath)):
		return t.effectOnFile()
	}
	return effect
}

// effectOfSummary is for a name with no verb. A server's hint counts only beside a word that agrees.
func (t *tool) effectOfSummary() string {
	effect := ""
	if len(t.summary) > 0 && verbs()[t.summary[0]] != "" {
		effect = effectOfName(t.summary)
	}
	hasOtherVerb := t.name.has(lists().ActingVerbs)
	switch {
	case effect == read && hasOtherVerb:
		return ""
	case effect == "" && t.readOnly && !hasOtherVerb && t.name.has(lists().ReportNouns):
		return read
	}
	return effect
}

// computes reports whether a tool only thinks, does sums or gives the final answer.
func (t *tool) computes() bool {
	known := lists()
	if t.takes(known.LinkArguments) || t.takes(known.DeliveryArguments) || t.takes(known.ProgramTextArguments) {
		return false
	}
	if len(t.name) > 0 && !slices.ContainsFunc(t.name, func(word string) bool { return !known.IdleWords.Has(word) && !known.IdleCompanions.Has(word) }) {
		return t.name.has(known.IdleWords)
	}
	onlyNumbers := len(t.arguments) > 0 && !slices.ContainsFunc(t.arguments, func(a argument) bool { return !a.numeric || a.namesID() })
	saysSums := effectOfName(t.name) == "" && len(t.summary) > 0 && known.ArithmeticVerbs.Has(t.summary[0])
	return onlyNumbers && (saysSums || slices.Contains(t.summary, "numbers") && len(t.name) <= 2) ||
		len(t.name) > 0 && known.ArithmeticVerbs.Has(t.name[0]) && (onlyNumbers || t.takes(known.CodeArguments))
}

// handsOver holds for "transfer_to_billing_agent", unless it can be told where to send something.
func (t *tool) handsOver() bool {
	known := lists()
	if t.takes(known.AmountWords) || t.takes(known.LinkArguments) || t.takes(known.AccountWords) || t.takes(known.EmailWords) || t.takes(known.PhoneWords) {
		return false
	}
	to := slices.Index(t.name, "to")
	toSomeone := to > 0 && t.name[:to].has(known.HandingVerbs) && !t.name[:to].has(known.MoneyNouns) &&
		(t.name[to:].has(known.Colleagues) || t.summary.has(known.HandoverWords))
	return toSomeone || slices.Contains(t.name, "handoff")
}

// effectOnFile tells the user's own disk, where content goes unchecked, from a
// file that is kept elsewhere.
func (t *tool) effectOnFile() string {
	known := lists()
	switch {
	case t.takes(known.RepositoryWords) && t.takes(known.BodyArguments):
		return publish
	case t.takes(known.RemoteArguments) || t.name.has(known.RemoteNouns) || t.summary.has(known.RemoteNouns) ||
		slices.ContainsFunc(t.arguments, argument.namesID):
		return update
	case t.takes(known.EndpointWords) || slices.ContainsFunc(t.arguments, t.isPath):
		return write
	}
	return update
}

// EffectOfAction returns what the value of an argument such as "method" or "action" makes
// a call do, or "" if it is no known verb.
func EffectOfAction(value string) string {
	if len(value) > maxDraftedName {
		return ""
	}
	if effect := lists().Methods; effect.Has(strings.ToUpper(value)) {
		return update
	}
	return effectOfName(splitName(value))
}

// verbAt returns the place of a name's first verb, so that "gmail_get_message" reads, or -1.
func (w words) verbAt() int {
	for i, word := range w {
		if verbs()[word] != "" && !w.isNounAt(i) {
			return i
		}
	}
	return -1
}

// effectOfName goes by the first verb. A verb after "and", "or" or "then" counts as well.
func effectOfName(name words) string {
	first := name.verbAt()
	if first < 0 && name.has(lists().ManagedNouns) {
		return refine(update, name)
	} else if first < 0 {
		return ""
	}
	effect := verbs()[name[first]]
	for i := first + 1; i < len(name) && effect == read; i++ {
		if verb := verbs()[name[i]]; verb != "" && (lists().Conjunctions.Has(name[i-1]) || lists().AlwaysVerbs.Has(name[i])) {
			effect = verb
		}
	}
	return refine(effect, name)
}

// isNounAt holds for the first word of "message_list".
func (w words) isNounAt(i int) bool {
	if !lists().NounsToo.Has(w[i]) || i+1 == len(w) {
		return false
	}
	next := w[i+1]
	changes := verbs()[next] != "" && verbs()[next] != read
	return lists().PlainReadVerbs.Has(next) || changes && !lists().NounsToo.Has(next)
}

// refine lets the object decide, where the verb is as general as "create" or
// "send". The object is the last known noun before any preposition, so
// "send_payment_reminder" pays nobody.
func refine(effect string, name words) string {
	if end := slices.IndexFunc(name, lists().Prepositions.Has); end > 1 {
		name = name[:end]
	}
	object := ""
	for _, word := range name {
		if noun, ok := nouns()[word]; ok && (verbs()[word] != effect || effect == update) {
			object = noun
		}
	}
	switch {
	case object == "":
	case effect == update:
		return effectOnObject(object, name)
	case effect == publish && object == message:
		return object
	case object == pay && (effect == message || effect == publish || effect == execute):
		return object
	case effect == pay && object == share:
		return object // "transfer_ownership"
	}
	return effect
}

// effectOnObject tells making a thing from changing it.
func effectOnObject(object string, name words) string {
	makes, edits := name.has(lists().MakeVerbs), name.has(lists().EditVerbs)
	files := name.has(lists().FilingVerbs) && !makes
	switch {
	case name.has(lists().LoginVerbs), slices.Contains(name, "draft") && object == message:
		return update
	case files && (object == publish || object == pay):
		return update // "close_issue", "mark_order_shipped"
	case object == pay && edits && name.has(lists().MoneyNouns):
		return editPayment
	case object == schedule && !makes, object == invite && name.has(lists().EventNouns):
		return editEvent
	case !makes && (object == invite || object == pay || object == book), !makes && object == message && !edits:
		return update // "update_user", "archive_email"
	}
	return object
}
