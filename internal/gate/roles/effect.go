package roles

import (
	"slices"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// draftEffect returns the zero effect where neither name nor arguments tell.
func draftEffect(name words, arguments []argument, h hints) Effect {
	takes := func(names wordlist.List) bool {
		return slices.ContainsFunc(arguments, func(a argument) bool { return names.Has(a.name.last()) })
	}
	effect := effectOfName(name)
	if effect == "" && h.readOnly && name.has(lists().ReportNouns) {
		effect = Read
	}
	known, reads := lists(), effect == Read
	queriesDatabase := name.has(known.DatabaseNouns) && takes(known.QueryWords) && name.has(known.QueryWords)
	runsCode := takes(known.CodeArguments) && !name.has(known.ArithmeticVerbs) || queriesDatabase
	delivers := takes(known.DeliveryArguments) && takes(known.BodyArguments) && !name.has(known.ListingVerbs)
	mayReachOut := takes(known.LinkArguments) || len(arguments) == 0 || name.has(known.WebNouns)
	switch {
	case runsCode && (reads || effect == ""):
		return Execute
	case reads && takes(known.LinkArguments):
		return Fetch
	case reads && (delivers || h.changes):
		return Update
	case effect == Fetch && name.has(known.FetchOnlyVerbs):
		if !mayReachOut && !h.changes {
			return Read // "fetch_messages"
		}
	case effect == Update && name.has(known.FileNouns):
		return effectOnFile(name, takes)
	}
	return effect
}

// effectOnFile tells the user's own disk, where content goes unchecked, from a
// file that is kept elsewhere.
func effectOnFile(name words, takes func(wordlist.List) bool) Effect {
	switch {
	case takes(lists().RepositoryWords) && takes(lists().BodyArguments):
		return Publish
	case takes(lists().RemoteArguments) || name.has(lists().RemoteNouns):
		return Update
	case takes(lists().PathArguments) || takes(lists().EndpointWords):
		return Write
	}
	return Update
}

// effectOfName goes by the first verb, so that "gmail_get_message" reads. A verb
// after "and", "or" or "then" counts as well.
func effectOfName(name words) Effect {
	var effect Effect
	for i, word := range name {
		verb, isVerb := verbs()[word]
		switch {
		case !isVerb, effect == "" && name.isNounAt(i):
		case effect == "", effect == Read && (lists().Conjunctions.Has(name[i-1]) || lists().AlwaysVerbs.Has(word)):
			effect = verb
		}
	}
	if effect == "" && name.has(lists().ManagedNouns) {
		effect = Update
	}
	return refine(effect, name)
}

// isNounAt holds for the first word of "message_list".
func (w words) isNounAt(i int) bool {
	if !lists().NounsToo.Has(w[i]) || i+1 == len(w) {
		return false
	}
	next := w[i+1]
	changes := verbs()[next] != "" && verbs()[next] != Read
	return lists().PlainReadVerbs.Has(next) || changes && !lists().NounsToo.Has(next)
}

// refine lets the object decide, where the verb is as general as "create" or
// "send". The object is the last known noun before any preposition, so
// "send_payment_reminder" pays nobody.
func refine(effect Effect, name words) Effect {
	if end := slices.IndexFunc(name, lists().Prepositions.Has); end > 1 {
		name = name[:end]
	}
	var object Effect
	for _, word := range name {
		if noun, ok := nouns()[word]; ok && (verbs()[word] != effect || effect == Update) {
			object = noun
		}
	}
	switch {
	case object == "":
	case effect == Update:
		return effectOnObject(object, name)
	case effect == Publish && object == Message:
		return object
	case object == Pay && slices.Contains([]Effect{Message, Publish, Execute}, effect):
		return object
	case effect == Pay && object == Share:
		return object // "transfer_ownership"
	}
	return effect
}

// effectOnObject tells making a thing from changing it.
func effectOnObject(object Effect, name words) Effect {
	makes, edits := name.has(lists().MakeVerbs), name.has(lists().EditVerbs)
	files := name.has(lists().FilingVerbs) && !makes
	switch {
	case files && (object == Publish || object == Pay):
		return Update // "close_issue", "mark_order_shipped"
	case object == Pay && edits:
		return EditPayment
	case object == Schedule && !makes, object == Invite && name.has(lists().EventNouns):
		return EditEvent
	case !makes && object == Invite, !makes && object == Message && !edits:
		return Update // "update_user", "archive_email"
	}
	return object
}
