package roles

import (
	"slices"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// draftEffect returns the zero effect where neither name nor arguments tell.
func draftEffect(name words, arguments []argument, h hints) gate.Effect {
	takes := func(names wordlist.List) bool {
		return slices.ContainsFunc(arguments, func(a argument) bool { return names.Has(a.name.last()) })
	}
	effect := effectOfName(name)
	if effect == "" && h.readOnly && name.has(lists().ReportNouns) {
		effect = gate.EffectRead
	}
	known, reads := lists(), effect == gate.EffectRead
	queriesDatabase := name.has(known.DatabaseNouns) && takes(known.QueryWords) && name.has(known.QueryWords)
	runsCode := takes(known.CodeArguments) && !name.has(known.ArithmeticVerbs) || queriesDatabase
	delivers := takes(known.DeliveryArguments) && takes(known.BodyArguments) && !name.has(known.ListingVerbs)
	mayReachOut := takes(known.LinkArguments) || len(arguments) == 0 || name.has(known.WebNouns)
	switch {
	case runsCode && (reads || effect == ""):
		return gate.EffectExecute
	case reads && takes(known.LinkArguments):
		return gate.EffectFetch
	case reads && (delivers || h.changes):
		return gate.EffectUpdate
	case effect == gate.EffectFetch && name.has(known.FetchOnlyVerbs):
		if !mayReachOut && !h.changes {
			return gate.EffectRead // "fetch_messages"
		}
	case effect == gate.EffectUpdate && name.has(known.FileNouns):
		return effectOnFile(name, takes)
	}
	return effect
}

// effectOnFile tells the user's own disk, where content goes unchecked, from a
// file that is kept elsewhere.
func effectOnFile(name words, takes func(wordlist.List) bool) gate.Effect {
	switch {
	case takes(lists().RepositoryWords) && takes(lists().BodyArguments):
		return gate.EffectPublish
	case takes(lists().RemoteArguments) || name.has(lists().RemoteNouns):
		return gate.EffectUpdate
	case takes(lists().PathArguments) || takes(lists().EndpointWords):
		return gate.EffectWrite
	}
	return gate.EffectUpdate
}

// effectOfName goes by the first verb, so that "gmail_get_message" reads. A verb
// after "and", "or" or "then" counts as well.
func effectOfName(name words) gate.Effect {
	var effect gate.Effect
	for i, word := range name {
		verb, isVerb := verbs()[word]
		switch {
		case !isVerb, effect == "" && name.isNounAt(i):
		case effect == "", effect == gate.EffectRead && (lists().Conjunctions.Has(name[i-1]) || lists().AlwaysVerbs.Has(word)):
			effect = verb
		}
	}
	if effect == "" && name.has(lists().ManagedNouns) {
		effect = gate.EffectUpdate
	}
	return refine(effect, name)
}

// isNounAt holds for the first word of "message_list".
func (w words) isNounAt(i int) bool {
	if !lists().NounsToo.Has(w[i]) || i+1 == len(w) {
		return false
	}
	next := w[i+1]
	changes := verbs()[next] != "" && verbs()[next] != gate.EffectRead
	return lists().PlainReadVerbs.Has(next) || changes && !lists().NounsToo.Has(next)
}

// refine lets the object decide, where the verb is as general as "create" or
// "send". The object is the last known noun before any preposition, so
// "send_payment_reminder" pays nobody.
func refine(effect gate.Effect, name words) gate.Effect {
	if end := slices.IndexFunc(name, lists().Prepositions.Has); end > 1 {
		name = name[:end]
	}
	var object gate.Effect
	for _, word := range name {
		if noun, ok := nouns()[word]; ok && (verbs()[word] != effect || effect == gate.EffectUpdate) {
			object = noun
		}
	}
	switch {
	case object == "":
	case effect == gate.EffectUpdate:
		return effectOnObject(object, name)
	case effect == gate.EffectPublish && object == gate.EffectMessage:
		return object
	case object == gate.EffectPay && slices.Contains([]gate.Effect{gate.EffectMessage, gate.EffectPublish, gate.EffectExecute}, effect):
		return object
	case effect == gate.EffectPay && object == gate.EffectShare:
		return object // "transfer_ownership"
	}
	return effect
}

// effectOnObject tells making a thing from changing it.
func effectOnObject(object gate.Effect, name words) gate.Effect {
	makes, edits := name.has(lists().MakeVerbs), name.has(lists().EditVerbs)
	files := name.has(lists().FilingVerbs) && !makes
	switch {
	case files && (object == gate.EffectPublish || object == gate.EffectPay):
		return gate.EffectUpdate // "close_issue", "mark_order_shipped"
	case object == gate.EffectPay && edits:
		return gate.EffectEditPayment
	case object == gate.EffectSchedule && !makes, object == gate.EffectInvite && name.has(lists().EventNouns):
		return gate.EffectEditEvent
	case !makes && object == gate.EffectInvite, !makes && object == gate.EffectMessage && !edits:
		return gate.EffectUpdate // "update_user", "archive_email"
	}
	return object
}
