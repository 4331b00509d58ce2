package roles

import (
	"slices"

	"github.com/vouchgate/vouchgate/gate"
)

// destinationKind reports whether an argument says where an effect goes.
func (a argument) destinationKind(tool words, effect gate.Effect) (gate.Kind, bool) {
	last := a.name.last()
	switch {
	case a.parent.has(lists().AuthorWords), a.name.has(lists().SenderWords) && effect == gate.EffectMessage:
		return "", false
	case a.format == "email":
		return gate.KindEmail, true
	case a.format == "uri", a.format == "url", a.format == "hostname", lists().LinkArguments.Has(last):
		return gate.KindURL, true
	case lists().CodeArguments.Has(last) || effect == gate.EffectExecute && lists().ProgramArguments.Has(last), lists().AttachmentWords.Has(last):
		return gate.KindText, true
	case lists().ContentArguments.Has(last):
		return "", false
	case a.namesFile(tool, effect):
		return gate.KindPath, true
	case a.name.has(lists().AccountWords):
		return gate.KindAccount, true
	case a.name.has(lists().PhoneWords):
		return gate.KindPhone, true
	case lists().IDWords.Has(last):
		return gate.KindID, true
	case a.name.has(lists().EmailWords):
		return gate.KindEmail, true
	case tool.has(lists().GraphNouns) && effect == gate.EffectUpdate:
		return "", false // an edge's "to" is no recipient
	case a.name.has(lists().RecipientWords) || a.parent.has(lists().RecipientWords) && last != "name":
		return recipientKind(tool, effect), true
	}
	return a.placeKind(tool, effect)
}

func (a argument) namesFile(tool words, effect gate.Effect) bool {
	last := a.name.last()
	startsWithFile := len(a.name) > 1 && lists().PathArguments.Has(a.name[0])
	if startsWithFile && (last == "name" || lists().Prepositions.Has(a.name[1])) { // "filesToStage"
		return true
	}
	onFiles := effect == gate.EffectWrite || tool.has(lists().FileNouns)
	return lists().PathArguments.Has(last) || onFiles && lists().EndpointWords.Has(last)
}

// placeKind covers destinations that are known by a name.
func (a argument) placeKind(tool words, effect gate.Effect) (gate.Kind, bool) {
	last := a.name.last()
	switch {
	case a.name.has(lists().EndpointWords) && !tool.has(lists().BrowserNouns) && !tool.has(lists().RevisionNouns):
		return "", true
	case a.numeric:
		return "", false
	case a.name.has(lists().PlaceWords) && !a.name.has(lists().RevisionNouns), effect == gate.EffectCredential:
		return gate.KindName, true
	case effect == gate.EffectDelete || effect == gate.EffectBook:
		return gate.KindName, slices.Contains([]string{"name", "names", "from"}, last) || slices.Contains(tool, last)
	}
	return "", false
}

func recipientKind(tool words, effect gate.Effect) gate.Kind {
	switch {
	case effect == gate.EffectPay || effect == gate.EffectEditPayment:
		return gate.KindAccount
	case tool.has(lists().EmailWords):
		return gate.KindEmail
	case tool.has(lists().PhoneWords):
		return gate.KindPhone
	}
	return ""
}

func (a argument) mayBeTarget() bool {
	hasOtherUse := lists().ContentArguments.Has(a.name.last()) || a.name.has(lists().TimeWords) || a.name.has(lists().SenderWords)
	return !a.numeric && !hasOtherUse
}

// carriesText is false for handles that the agent must copy from a result, and
// that the server only looks up.
func (a argument) carriesText(tool words) bool {
	last := a.name.last()
	isHandle := lists().HandleWords.Has(last) || tool.has(lists().BrowserNouns) && lists().ElementWords.Has(last)
	return !a.numeric && !isHandle
}
