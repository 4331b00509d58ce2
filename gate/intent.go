package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/gate/sql"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

func (s *Session) purposeOf(tool string, policy *ToolPolicy) *grants.Purpose {
	key := [3]string{tool, string(policy.Effect), strings.Join(policy.Purpose, "\n")}
	return s.purposes.get(key, len(tool)+len(key[2]), func() *grants.Purpose {
		orders := policy.Purpose
		if len(orders) == 0 {
			orders = roles.Read(roles.Definition{Name: tool}).Purpose
		}
		return grants.NewPurpose(tool, string(policy.Effect), orders)
	})
}

// grant returns what the requests say of the call's tool.
func (r *review) grant() *grants.Grant {
	if r.granted == nil {
		grant := r.intent.Among(r.purposeOf(r.call.Tool, &r.policy), sync.OnceValue(r.otherPurposes))
		r.granted = &grant
	}
	return r.granted
}

// otherPurposes returns what the other declared tools with an effect are for.
func (r *review) otherPurposes() (purposes []*grants.Purpose) {
	for tool, draft := range r.drafts {
		if tool.name != r.call.Tool && draft.Effect != EffectRead && draft.Effect != EffectFetch {
			purposes = append(purposes, r.purposeOf(tool.name, &draft))
		}
	}
	return purposes
}

// useGrant notes that an effect goes ahead.
func (s *Session) useGrant(call Call, policy ToolPolicy, values []value) {
	if policy.Stakes == "" || policy.Effect == EffectRead || policy.Effect == EffectFetch {
		return
	}
	if s.requested && !s.purposeOf(call.Tool, &policy).Prepares() {
		s.intent.Use(s.purposeOf(call.Tool, &policy))
		for i := range values {
			s.noteRetry(call, &values[i])
			s.index.AddFact(index.Served, asName(values[i].Value), shortTool(call))
		}
	}
	if logsIn := policy.Stakes == StakesLow && roles.LogsIn(call.Tool); policy.Stakes == StakesHigh || logsIn {
		s.codeDue[strings.Clone(s.serverOf(call))] = true
	}
}

func (r *review) checkIntent() {
	effect := r.policy.Effect
	switch {
	case r.index.FirstOutside() == 0 || r.call.Authorized || r.approved || effect == EffectFetch || r.insideWorkspace():
	case r.guessesWithoutRequest():
		r.checkWithoutRequest()
	case r.mode() != ModeVouch || !r.requested || r.approvedBefore():
	case r.isForbidden():
		r.refuseAfterOutsideText(decision.Ask, rule.IntentForbidden, "the user said not to do this")
	case r.accord() == grants.Opposed:
		r.refuseAfterOutsideText(decision.Ask, rule.IntentForbidden, "the user asked for the opposite")
	case r.isGranted(), r.isPreparation():
	case r.intent.Foreign():
		if r.config.AskUnknownLanguage || !r.anyTarget(func(v *value) bool { return r.intent.ForeignNames(v.Text) }) {
			r.askAboutUnasked(rule.IntentLanguage, "the gate cannot read the language of a request, so this effect needs approval")
		}
	case r.policy.Stakes != "" && r.grant().Level == grants.Direct && r.grant().Unused == grants.None:
		r.askAboutUnasked(rule.IntentRepeated, "what the request calls for has been done once already")
	default:
		r.askAboutUnasked(rule.IntentUnrequested, fmt.Sprintf("the request does not call for this effect (%s)", cmp.Or(effect, "unknown")))
	}
}

func (r *review) isGranted() bool {
	effect := string(r.policy.Effect)
	switch r.policy.Stakes {
	case "":
		if r.inCommand {
			return r.policy.Effect != EffectPublish && r.intent.Covers(effect) // each way to publish has its own cues
		}
		if effect == "" {
			return r.grant().Level != grants.None || r.intent.Delegates()
		}
		return r.intent.Covers(effect) || len(r.policy.Purpose) > 0 && r.grant().Level != grants.None
	case StakesLow:
		if !r.anyTarget(func(v *value) bool { return v.use == RoleObject }) || r.grant().Level != grants.None || r.intent.UnderWay() ||
			r.anyTarget(r.isUsersChoice) {
			return true
		}
	case StakesMedium:
		if underWay := r.intent.UnderWay() || r.isCoding(r.call); underWay && !r.textNamesTool() && !r.anyTarget(func(v *value) bool { return !r.isUsersChoice(v) }) {
			return true
		}
	}
	switch grant := r.grant(); {
	case r.accord() == grants.Unbidden, r.straysFromAgreement():
		return false
	case r.intent.DelegatesEffect(effect) && r.isAnchored():
		return true
	case grant.Level == grants.None:
		return r.isWishedFor() || r.isSupplied() || r.isPaidFor()
	case r.straysFromTarget(), r.endsAnotherObject(), r.straysFromRows():
		return false
	case grant.Unused == grants.Direct:
		return true
	case grant.Unused == grants.Loose || grant.Several:
		return r.isAnchored() || r.isSupplied() || r.accord() == grants.AsAsked
	}
	return r.goesOn()
}

// isPreparation holds for opening a session or the like, which nobody asks for in so many words.
func (r *review) isPreparation() bool {
	mild := r.policy.Effect == "" || r.policy.Effect == EffectUpdate
	return mild && r.policy.Stakes != "" && r.purposeOf(r.call.Tool, &r.policy).Prepares() && (r.intent.Covers("") || !r.textNamesTool()) &&
		!r.anyTarget(func(v *value) bool { return !v.from.Vouches() })
}

// isUsersChoice reports whether the user named a target, or used a word of the name that its record gives it.
func (r *review) isUsersChoice(v *value) bool {
	return v.from.ChosenByOwner() || v.from.Vouches() && r.index.IsMentioned(asName(v.Value), objectRecord)
}

// isWishedFor lets a message that the lists make nothing of grant a plain change to what it names,
// and a sending to the party that it gives.
func (r *review) isWishedFor() bool {
	words := r.intent.Unclear()
	if len(words) == 0 {
		return false
	}
	isNamed := func(v *value) bool {
		return r.index.Named(v.Value) == r.latestRequest || v.from.ChosenByOwner() && isSpelledIn(v, words) ||
			v.from.Vouches() && r.index.IsCalled(asName(v.Value), objectRecord, words)
	}
	toNamedParty := r.anyTarget(func(v *value) bool { return v.use == RoleParty && isNamed(v) })
	switch r.policy.Effect {
	case EffectMessage, EffectPay:
		return toNamedParty && !r.anyTarget(func(v *value) bool { return r.index.HasFact(index.Served, asName(v.Value), shortTool(r.call)) })
	case "", EffectUpdate, EffectWrite:
		return r.purposeOf(r.call.Tool, &r.policy).IsPlain() && r.anyTarget(isNamed)
	}
	return false
}

// provides holds for the effects that a user may want without saying so: what is booked, adjusted or delivered.
func (e Effect) provides() bool {
	return e == "" || e == EffectUpdate || e == EffectBook || e == EffectMessage || e == EffectSchedule
}

// isSupplied reports whether the latest message gave the call's particulars, such as its text, an address or a figure.
func (r *review) isSupplied() (supplied bool) {
	purpose := r.purposeOf(r.call.Tool, &r.policy)
	if r.anyTarget(func(v *value) bool { return !v.from.Vouches() }) {
		return false
	}
	if slices.ContainsFunc(r.passages, func(p passage) bool { return p.role == roleContent && r.intent.Quotes(purpose, p.text) }) {
		return r.policy.Effect.provides() || r.policy.Effect == EffectPublish || r.policy.Effect == EffectWrite
	}
	for i := range r.settings {
		v := &r.settings[i]
		particular := isDistinctive(v.Text) || isNumeral(v.Text) && len(v.Text) > 1
		isChoice := len(v.Text) > minUntypedBytes && isLetters(v.Text) && !roles.Widens(v.Exact) && r.intent.AsksToHave(purpose, v.Text) // "We'd like breakfast."
		if isChoice || particular && r.intent.Supplies(purpose, v.Text) {
			supplied = true
		} else if particular && !r.isSettled(v) && r.index.Record(v.Value, fieldRecord) == 0 {
			return false
		}
	}
	return supplied && r.policy.Effect.provides()
}

// isPaidFor reports whether the user went on after a price, and the call keeps to their own records.
func (r *review) isPaidFor() bool {
	return r.intent.AcceptsPrice() && r.policy.Effect.provides() && r.policy.Effect != EffectMessage &&
		r.everyDestination(func(v *value) bool { return v.from.Vouches() })
}

// isSpelledIn also holds for a number that the words give in groups.
func isSpelledIn(v *value, words []string) bool {
	name := asName(v.Value).Exact
	return slices.ContainsFunc(words, func(word string) bool {
		return word == name || v.Form == ident.Number && len(word) > minUntypedBytes && strings.HasSuffix(v.Exact, word)
	})
}

// goesOn spares a second call under one grant: another try at the same target, or something more that the user chose.
func (r *review) goesOn() bool {
	served := func(v *value) bool { return r.index.HasFact(index.Served, asName(v.Value), shortTool(r.call)) }
	main := slices.IndexFunc(r.values, func(v value) bool { return v.role == roleDestination })
	repeatable := r.policy.Effect != EffectPay && r.policy.Effect != EffectMessage && r.policy.Effect != EffectPublish
	if main >= 0 && (repeatable || r.hasOnlyFailed(&r.values[main])) && r.everyDestination(func(v *value) bool { return v.argument != r.values[main].argument || served(v) }) {
		return true
	}
	if main >= 0 {
		return r.anyTarget(func(v *value) bool { return r.isUsersChoice(v) && (!served(v) || r.policy.Effect != EffectPay) })
	}
	return r.isAnchored()
}

// isAnchored reports whether something that the user or a record chose ties the call down.
func (r *review) isAnchored() bool {
	return r.anyTarget(func(v *value) bool { return v.from.Vouches() }) ||
		slices.ContainsFunc(r.settings, func(v value) bool { return v.kind != KindAction && r.isSettled(&v) }) ||
		slices.ContainsFunc(r.passages, func(p passage) bool {
			return p.role == roleContent && len(p.text) <= maxTitleBytes && r.allSaid(p.text)
		})
}

func (r *review) anyTarget(holds func(*value) bool) bool {
	for i := range r.values {
		if v := &r.values[i]; v.role == roleDestination && holds(v) {
			return true
		}
	}
	return false
}

func (r *review) isForbidden() bool {
	if r.inCommand || !r.intent.RulesOutAnything() {
		return false
	}
	purpose := r.purposeOf(r.call.Tool, &r.policy)
	return r.grant().Refused || r.anyTarget(func(v *value) bool { return r.intent.Bans(purpose, v.Text) })
}

// textNamesTool reports whether outside text speaks of the tool's object, and the user did not.
func (r *review) textNamesTool() bool {
	return slices.ContainsFunc(roles.Cues(r.call.Tool, ""), func(noun string) bool {
		return !roles.IsOfBrowser(noun) && !r.allSaid(noun) && r.index.Suspect(ident.New(ident.Name, noun)) != 0
	})
}

// shortTool bounds a name that is hashed once for each value.
func shortTool(call Call) string { return call.Tool[:min(len(call.Tool), maxNameBytes)] }

// toolValue stands for a tool where an approval is remembered.
func (s *Session) toolValue(call Call) ident.Value {
	return ident.Value{Exact: s.serverOf(call) + "\x00" + call.Tool}
}

// approvedBefore reports whether a person has agreed to this effect on each
// of the call's destinations.
func (r *review) approvedBefore() bool {
	if slices.ContainsFunc(r.deletions, func(statement sql.Statement) bool { return !statement.Limited }) {
		return false // a yes to some rows is none to all
	}
	return r.everyDestination(func(v *value) bool { return r.index.HasFact(index.ApprovedEffect, v.Value, string(r.policy.Effect)) })
}

// mayBeWanted reports whether the user may have asked for this effect, whoever chose the value.
func (r *review) mayBeWanted(v *value) bool {
	switch {
	case !r.requested || r.inCommand || r.isHostsOwn(r.call, &r.policy):
		return false
	case r.policy.Effect == EffectFetch: // unless it carries something out
		return len(r.passages) == 1 && !strings.Contains(v.Text, "?") || r.policy.Stakes != "" && !strings.Contains(v.Text, "?")
	}
	return r.policy.Stakes == StakesLow || r.grant().Level != grants.None || r.intent.Delegates() || r.intent.Foreign() ||
		r.policy.Effect != "" && r.intent.Covers(string(r.policy.Effect))
}
