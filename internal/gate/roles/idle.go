package roles

import "slices"

// This file knows the tools that touch nothing: they think, do sums or pass the conversation on.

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
	// A bare "handoff" counts, but not "delete_handoff" or "handover_keys".
	isHandover := t.name.has(known.HandoverNouns) && !t.name.has(known.FirmVerbs) &&
		(known.HandoverNouns.Has(t.name.last()) || t.name.has(known.Colleagues) || to == 1)
	return toSomeone || isHandover
}

// delegates holds for "ask_researcher" or "billing_agent", if it takes only a task. What the helper then does is decided in its turn.
func (t *tool) delegates() bool {
	known := lists()
	takesOnlyTask := len(t.arguments) == 1 && known.TaskArguments.Has(t.arguments[0].name.last())
	return takesOnlyTask && known.Helpers.Has(t.name.last()) && (known.DelegatingVerbs.Has(t.name.first()) || !t.name.has(known.FirmVerbs))
}
