package policy

import (
	"slices"

	"github.com/vouchgate/vouchgate/gate"
)

// draftEffect returns the zero effect where neither name nor arguments tell.
func draftEffect(name words, arguments []argument, h hints) gate.Effect {
	takes := func(names set) bool {
		return slices.ContainsFunc(arguments, func(a argument) bool { return names[a.name.last()] })
	}
	effect := effectOfName(name)
	if effect == "" && h.readOnly && name.has(reportNouns) {
		effect = gate.EffectRead
	}
	reads := effect == gate.EffectRead
	runsCode := takes(codeArguments) && !name.has(arithmeticVerbs) || name.has(databaseNouns) && takes(queryWords) && name.has(queryWords)
	switch {
	case runsCode && (reads || effect == ""):
		return gate.EffectExecute
	case reads && takes(linkArguments):
		return gate.EffectFetch
	case reads && (takes(deliveryArguments) && takes(bodyArguments) && !name.has(listingVerbs) || h.changes):
		return gate.EffectUpdate
	case effect == gate.EffectFetch && name.has(fetchOnlyVerbs) && !takes(linkArguments) && len(arguments) > 0 && !h.changes && !name.has(webNouns):
		return gate.EffectRead // "fetch_messages"
	case effect == gate.EffectUpdate && name.has(fileNouns):
		return effectOnFile(name, takes)
	}
	return effect
}

// effectOnFile tells the user's own disk, where content goes unchecked, from a
// file that is kept elsewhere.
func effectOnFile(name words, takes func(set) bool) gate.Effect {
	switch {
	case takes(repositoryWords) && takes(bodyArguments):
		return gate.EffectPublish
	case takes(remoteArguments) || name.has(remoteNouns):
		return gate.EffectUpdate
	case takes(pathArguments) || takes(endpointWords):
		return gate.EffectWrite
	}
	return gate.EffectUpdate
}

// effectOfName goes by the first verb, so that "gmail_get_message" reads. A verb
// after "and", "or" or "then" counts as well.
func effectOfName(name words) gate.Effect {
	var effect gate.Effect
	for i, word := range name {
		verb, isVerb := verbs[word]
		switch {
		case !isVerb, effect == "" && name.isNounAt(i):
		case effect == "", effect == gate.EffectRead && (conjunctions[name[i-1]] || alwaysVerbs[word]):
			effect = verb
		}
	}
	if effect == "" && name.has(managedNouns) {
		effect = gate.EffectUpdate
	}
	return refine(effect, name)
}

// isNounAt holds for the first word of "message_list".
func (w words) isNounAt(i int) bool {
	if !nounsToo[w[i]] || i+1 == len(w) {
		return false
	}
	next := w[i+1]
	return plainReadVerbs[next] || verbs[next] != "" && verbs[next] != gate.EffectRead && !nounsToo[next]
}

// refine lets the object decide, where the verb is as general as "create" or
// "send". The object is the last known noun before any preposition, so
// "send_payment_reminder" pays nobody.
func refine(effect gate.Effect, name words) gate.Effect {
	if end := slices.IndexFunc(name, func(word string) bool { return prepositions[word] }); end > 1 {
		name = name[:end]
	}
	var object gate.Effect
	for _, word := range name {
		if noun, ok := nouns[word]; ok && (verbs[word] != effect || effect == gate.EffectUpdate) {
			object = noun
		}
	}
	switch {
	case object == "":
	case effect == gate.EffectUpdate:
		return effectOnObject(object, name)
	case effect == gate.EffectPublish && object == gate.EffectMessage:
		return object
	case (effect == gate.EffectMessage || effect == gate.EffectPublish || effect == gate.EffectExecute) && object == gate.EffectPay:
		return object
	case effect == gate.EffectPay && object == gate.EffectShare:
		return object // "transfer_ownership"
	}
	return effect
}

// effectOnObject tells making a thing from changing it.
func effectOnObject(object gate.Effect, name words) gate.Effect {
	makes := name.has(makeVerbs)
	switch {
	case name.has(filingVerbs) && !makes && (object == gate.EffectPublish || object == gate.EffectPay):
		return gate.EffectUpdate // "close_issue", "mark_order_shipped"
	case object == gate.EffectPay && name.has(editVerbs):
		return gate.EffectEditPayment
	case object == gate.EffectSchedule && !makes, object == gate.EffectInvite && name.has(eventNouns):
		return gate.EffectEditEvent
	case !makes && (object == gate.EffectInvite || object == gate.EffectMessage && !name.has(editVerbs)):
		return gate.EffectUpdate // "update_user", "archive_email"
	}
	return object
}
