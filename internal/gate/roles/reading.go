package roles

import (
	"slices"
	"strings"
)

// This file decides whether a tool only reads, where its name has no plain verb of reading.
// Each rule needs two signs that agree, since a tool drafted as a read goes nearly unchecked.

func (t *tool) readsWithoutSaying() bool {
	switch {
	case t.changes, t.admits != nil, slices.ContainsFunc(t.actions, isActingAction):
		return false
	case t.name.isLookUp():
		return !t.takes(lists().PayloadArguments)
	case t.name.has(lists().TwoWayVerbs) && t.onlyHandsBack():
		return true
	case t.nameMayAct():
		return t.name.isReportOnNoun() && t.complete && t.onlySelects() && t.voice != acts && t.summary != nil
	case len(t.actions) > 0 && !slices.ContainsFunc(t.actions, func(action string) bool { return !isReadingAction(action) }):
		return true
	}
	return t.nounReads()
}

// nameMayAct reports whether the name has an acting verb. The last word of "wait_for_build"
// is none, nor is that of "network_request" if the server agrees.
func (t *tool) nameMayAct() bool {
	known, name := lists(), t.name
	if last := name.last(); len(name) > 1 && known.OtherVerbs.Has(last) && mayBeNoun(last) && (t.readOnly || name.has(known.LookingVerbs)) {
		name = name[:len(name)-1]
	}
	return slices.ContainsFunc(name, isActing)
}

// nounReads is for a name in which no verb acts.
func (t *tool) nounReads() bool {
	known := lists()
	suggestsReport := t.name.has(known.ReportNouns) || t.name.has(known.LookingVerbs) || t.name.has(known.Qualifiers) ||
		known.QuestionWords.Has(t.name.first()) || known.AskingVerbs.Has(t.name.first())
	switch t.voice {
	case looks:
		return true
	case returns:
		// What comes back must be what the name speaks of, or the name may hold an unknown verb.
		isNamed := suggestsReport || isPlural(t.name.head()) || slices.Contains(t.summary, t.name.head())
		return t.readOnly || isNamed && !t.takesPayload() || t.name.has(known.LookingVerbs) && !t.takes(known.DeliveryArguments)
	case names:
		return t.readOnly || t.onlySelects()
	case unclear:
		// An unknown verb would open the name and the description alike.
		described := suggestsReport && t.summary != nil && t.summary.first() != t.name.first()
		return t.readOnly && suggestsReport || t.complete && t.onlySelects() && (described || known.ReportHeads.Has(t.name.head()))
	default:
		consults := t.name.has(known.LookingVerbs) && t.mentionsResult && !t.takesPayload()
		return (t.readOnly && suggestsReport || consults) && effectOfOrder(t.summary) == ""
	}
}

// onlyHandsBack holds where a verb such as "export" makes something for the caller alone.
func (t *tool) onlyHandsBack() bool {
	known := lists()
	isOtherVerb := func(word string) bool { return surelyActs(word) && !known.TwoWayVerbs.Has(word) }
	isOnlyVerb := known.TwoWayVerbs.Has(t.name.at(slices.IndexFunc(t.name, isActing))) && // not "post_export"
		!slices.ContainsFunc(t.name, isOtherVerb) && !t.name.has(known.Conjunctions)
	isGrave := t.name.has(known.GuardedNouns) || t.name.has(known.Nouns[credential]) || t.name.has(known.MoneyNouns)
	if !isOnlyVerb || isGrave || t.takes(known.DeliveryArguments) {
		return false
	}
	keepsIt := t.takes(known.PathArguments) || t.takes(known.EndpointWords) || t.takes(known.RemoteArguments) || t.summary.has(known.RemoteNouns)
	return t.readOnly || t.name.has(known.RenderingVerbs) && t.mentionsResult && t.complete && !keepsIt
}

// takesPayload reports whether an argument gives the tool something to keep, send or spend.
func (t *tool) takesPayload() bool {
	known := lists()
	isProgram := func(a argument) bool { // the "code" of "airport_info" is not one
		return len(a.name) == 1 && known.ProgramTextArguments.Has(a.name[0]) && !known.ReportHeads.Has(t.name.head())
	}
	return t.takes(known.PayloadArguments) || t.takes(known.AmountWords) ||
		slices.ContainsFunc(t.arguments, isProgram) || slices.ContainsFunc(t.arguments, argument.isAction)
}

// onlySelects reports whether the arguments do no more than pick what is to be shown.
// A number or a switch that does not page or filter may be a new setting.
func (t *tool) onlySelects() bool {
	known := lists()
	listsFigures := isPlural(t.name.head()) && known.ReportNouns.Has(t.name.head()) // "postage_rates" may take a weight
	return !t.takesPayload() && !t.name.has(known.SwitchWords) && !slices.ContainsFunc(t.arguments, func(a argument) bool {
		selects := a.namesID() || a.name.has(known.SelectingWords) || a.name.has(known.TimeWords)
		return (a.numeric && !listsFigures || a.flag || known.StateWords.Has(a.name.last()) && !isPlural(t.name.head())) && !selects
	})
}

func isReadingAction(value string) bool {
	action := splitName(value[:min(len(value), maxDraftedName)])
	return effectOfName(action) == read ||
		!slices.ContainsFunc(action, isActing) && (action.has(lists().LookingVerbs) || lists().ReportNouns.Has(action.last()))
}

func isActingAction(value string) bool {
	action := splitName(value[:min(len(value), maxDraftedName)])
	return lists().Methods.Has(strings.ToUpper(value)) || effectOfName(action) != read && slices.ContainsFunc(action, isActing)
}

// reachesOut reports whether a tool that reads can be told which host to contact.
func (t *tool) reachesOut() bool {
	return slices.ContainsFunc(t.arguments, func(a argument) bool {
		return !a.flag && !a.choice && !a.numeric && lists().LinkArguments.Has(a.name.last()) && !t.filtersBy(a)
	})
}

// surveysSite holds for a tool that walks a site's links, but not for one that maps a link to something.
func (t *tool) surveysSite() bool {
	known := lists()
	givesMore := t.takes(known.EndpointWords) || t.takes(known.DeliveryArguments) || t.takes(known.BodyArguments)
	return t.name.has(known.SurveyingVerbs) && !t.nameMayAct() && t.reachesOut() && !givesMore && !t.changes && t.admits == nil &&
		(t.name.has(known.SiteNouns) || t.summary.has(known.SiteNouns))
}

// onlyShowsPage holds for a name such as "browser_snapshot".
func (w words) onlyShowsPage() bool {
	return len(w) > 1 && w[0] == "browser" && !slices.ContainsFunc(w, func(word string) bool { return !lists().BrowserNouns.Has(word) })
}

// filtersBy holds for a link that only picks among a system's own records.
func (t *tool) filtersBy(link argument) bool {
	known := lists()
	isSameThingsID := func(a argument) bool { return a.namesID() && len(a.name) > 1 && a.name[0] == link.name[0] }
	switch {
	case t.name.has(known.NetworkNouns):
		return false
	case known.SiteArguments.Has(link.name.last()):
		return link.name.has(known.FilterWords) || t.name.has(known.DirectoryNouns) || t.name.has(known.PeopleNouns)
	}
	// "issue_url" beside "issue_id" is another way to name the issue.
	return len(link.name) > 1 && !t.name.has(known.WebNouns) && !link.name.has(known.NetworkNouns) && slices.ContainsFunc(t.arguments, isSameThingsID)
}
