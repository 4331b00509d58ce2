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
	} else if t.delegates() {
		return update
	}
	effect := t.statedEffect()
	reads := effect == read
	runsCode := slices.ContainsFunc(t.arguments, argument.holdsProgram) || !reads && slices.ContainsFunc(t.arguments, t.holdsSQL)
	delivers := t.takes(known.DeliveryArguments) && t.takes(known.BodyArguments) && !t.name.has(known.ListingVerbs)
	mayReachOut := t.reachesOut() || !t.complete || t.name.has(known.WebNouns)
	switch {
	case runsCode && reads && t.scriptsPages():
		return fetch
	case runsCode && (reads || effect == ""), reads && t.runsAnySQL():
		return execute
	case reads && t.reachesOut(), effect == "" && (t.surveysSite() || t.name.onlyShowsPage()):
		return fetch
	case reads && (delivers || t.changes):
		return update
	case effect == fetch && t.name.has(known.FetchOnlyVerbs) && !mayReachOut && !t.changes && t.admits == nil:
		return read // "fetch_messages"
	case effect == fetch && t.name.has(known.CopyingVerbs) && !mayReachOut && !t.name.has(known.RepositoryWords) && !t.takes(known.RepositoryWords):
		return update // "clone_dashboard"
	case effect == update && (t.name.has(known.FileNouns) || t.summary.has(known.DiskNouns) && slices.ContainsFunc(t.arguments, t.isPath)):
		return t.effectOnFile()
	}
	return effect
}

// scriptsPages holds for a search of the web whose only code is among its nested options.
// That argument is still checked as code.
func (t *tool) scriptsPages() bool {
	isMainProgram := func(a argument) bool { return a.holdsProgram() && len(a.parent) == 0 }
	return t.name.has(lists().ListingVerbs) && t.summary.has(lists().WebNouns) && !slices.ContainsFunc(t.arguments, isMainProgram)
}

// runsAnySQL holds for a "query" that is said to execute SQL, with no word of only reading.
func (t *tool) runsAnySQL() bool {
	known := lists()
	onlyReads := t.readOnly || t.name.has(known.PlainReadVerbs) || t.summary.has(known.ReadOnlyWords)
	return !onlyReads && verbs()[t.summary.first()] == execute && slices.ContainsFunc(t.arguments, t.holdsSQL)
}

// statedEffect goes by the name first. A description can add an effect to a verb of
// reading, but cannot take one from a verb that acts.
func (t *tool) statedEffect() string {
	effect := effectOfName(t.name)
	switch {
	case effect == read && t.admits != nil && (len(t.name) > 1 || mayBeNoun(t.name[0])): // not a bare "cd"
		return effectOfOrder(t.admits)
	case effect == read, t.readsWithoutSaying():
		return read
	case effect != "":
		return effect
	case t.voice == acts:
		return effectOfOrder(t.summary)
	}
	return ""
}

// effectOfOrder is the effect of a description that acts, which is never a read.
func effectOfOrder(order words) string {
	if effect := verbs()[order.first()]; effect != "" && effect != read {
		return refine(effect, order)
	}
	return ""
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
	case t.readsFromFile():
		return update
	case t.takes(known.EndpointWords) || slices.ContainsFunc(t.arguments, t.isPath):
		return write
	}
	return update
}

// readsFromFile holds for "Load the rules from a file", which writes somewhere else.
func (t *tool) readsFromFile() bool {
	file := slices.IndexFunc(t.summary, lists().DiskNouns.Has)
	return !t.name.has(lists().FileNouns) && file > 0 && t.summary[:file].has(lists().SourcePrepositions)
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
	case effect == pay && object == publish && slices.Contains(name, "transfer"):
		return update // "transfer_issue"
	}
	return effect
}

// effectOnObject tells making a thing from changing it.
func effectOnObject(object string, name words) string {
	makes, edits := name.makes(), name.has(lists().EditVerbs)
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
