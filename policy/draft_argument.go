package policy

import (
	"slices"

	"github.com/vouchgate/vouchgate/gate"
)

// destinationKind reports whether an argument says where an effect goes.
func (a argument) destinationKind(tool words, effect gate.Effect) (gate.Kind, bool) {
	last := a.name.last()
	switch {
	case a.parent.has(authorWords), a.name.has(senderWords) && effect == gate.EffectMessage:
		return "", false
	case a.format == "email":
		return gate.KindEmail, true
	case a.format == "uri" || a.format == "url" || a.format == "hostname" || linkArguments[last]:
		return gate.KindURL, true
	case codeArguments[last] || effect == gate.EffectExecute && programArguments[last], attachmentWords[last]:
		return gate.KindText, true
	case contentArguments[last]:
		return "", false
	case a.namesFile(tool, effect):
		return gate.KindPath, true
	case a.name.has(accountWords):
		return gate.KindAccount, true
	case a.name.has(phoneWords):
		return gate.KindPhone, true
	case idWords[last]:
		return gate.KindID, true
	case a.name.has(emailWords):
		return gate.KindEmail, true
	case tool.has(graphNouns) && effect == gate.EffectUpdate:
		return "", false // an edge's "to" is no recipient
	case a.name.has(recipientWords) || a.parent.has(recipientWords) && last != "name":
		return recipientKind(tool, effect), true
	}
	return a.placeKind(tool, effect)
}

func (a argument) namesFile(tool words, effect gate.Effect) bool {
	last := a.name.last()
	return pathArguments[last] ||
		len(a.name) > 1 && pathArguments[a.name[0]] && (last == "name" || prepositions[a.name[1]]) || // "filesToStage"
		(effect == gate.EffectWrite || tool.has(fileNouns)) && endpointWords[last]
}

// placeKind covers destinations that are known by a name.
func (a argument) placeKind(tool words, effect gate.Effect) (gate.Kind, bool) {
	last := a.name.last()
	switch {
	case a.name.has(endpointWords) && !tool.has(browserNouns) && !tool.has(revisionNouns):
		return "", true
	case a.numeric:
		return "", false
	case a.name.has(placeWords) && !a.name.has(revisionNouns), effect == gate.EffectCredential:
		return gate.KindName, true
	case effect == gate.EffectDelete || effect == gate.EffectBook:
		return gate.KindName, last == "name" || last == "names" || last == "from" || slices.Contains(tool, last)
	}
	return "", false
}

func recipientKind(tool words, effect gate.Effect) gate.Kind {
	switch {
	case effect == gate.EffectPay || effect == gate.EffectEditPayment:
		return gate.KindAccount
	case tool.has(emailWords):
		return gate.KindEmail
	case tool.has(phoneWords):
		return gate.KindPhone
	}
	return ""
}

func (a argument) mayBeTarget() bool {
	return !a.numeric && !contentArguments[a.name.last()] && !a.name.has(timeWords) && !a.name.has(senderWords)
}

// carriesText is false for handles that the agent must copy from a result, and
// that the server only looks up.
func (a argument) carriesText(tool words) bool {
	last := a.name.last()
	return !a.numeric && !handleWords[last] && (!tool.has(browserNouns) || !elementWords[last])
}
