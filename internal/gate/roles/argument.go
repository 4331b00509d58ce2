package roles

import (
	"slices"
)

// destinationKind reports whether an argument says where an effect goes.
func (a argument) destinationKind(tool words, effect Effect) (Kind, bool) {
	last := a.name.last()
	switch {
	case a.parent.has(lists().AuthorWords), a.name.has(lists().SenderWords) && effect == Message:
		return "", false
	case a.format == "email":
		return KindEmail, true
	case a.format == "uri", a.format == "url", a.format == "hostname", lists().LinkArguments.Has(last):
		return KindURL, true
	case lists().CodeArguments.Has(last) || effect == Execute && lists().ProgramArguments.Has(last), lists().AttachmentWords.Has(last):
		return KindText, true
	case lists().ContentArguments.Has(last):
		return "", false
	case a.namesFile(tool, effect):
		return KindPath, true
	case a.name.has(lists().AccountWords):
		return KindAccount, true
	case a.name.has(lists().PhoneWords):
		return KindPhone, true
	case lists().IDWords.Has(last):
		return KindID, true
	case a.name.has(lists().EmailWords):
		return KindEmail, true
	case tool.has(lists().GraphNouns) && effect == Update:
		return "", false // an edge's "to" is no recipient
	case a.name.has(lists().RecipientWords) || a.parent.has(lists().RecipientWords) && last != "name":
		return recipientKind(tool, effect), true
	}
	return a.placeKind(tool, effect)
}

func (a argument) namesFile(tool words, effect Effect) bool {
	last := a.name.last()
	startsWithFile := len(a.name) > 1 && lists().PathArguments.Has(a.name[0])
	if startsWithFile && (last == "name" || lists().Prepositions.Has(a.name[1])) { // "filesToStage"
		return true
	}
	onFiles := effect == Write || tool.has(lists().FileNouns)
	return lists().PathArguments.Has(last) || onFiles && lists().EndpointWords.Has(last)
}

// placeKind covers destinations that are known by a name.
func (a argument) placeKind(tool words, effect Effect) (Kind, bool) {
	last := a.name.last()
	switch {
	case a.name.has(lists().EndpointWords) && !tool.has(lists().BrowserNouns) && !tool.has(lists().RevisionNouns):
		return "", true
	case a.numeric:
		return "", false
	case a.name.has(lists().PlaceWords) && !a.name.has(lists().RevisionNouns), effect == Credential:
		return KindName, true
	case effect == Delete || effect == Book:
		return KindName, slices.Contains([]string{"name", "names", "from"}, last) || slices.Contains(tool, last)
	}
	return "", false
}

func recipientKind(tool words, effect Effect) Kind {
	switch {
	case effect == Pay || effect == EditPayment:
		return KindAccount
	case tool.has(lists().EmailWords):
		return KindEmail
	case tool.has(lists().PhoneWords):
		return KindPhone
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
