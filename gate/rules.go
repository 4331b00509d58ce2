package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// maxDetections bounds the refusals reported for one call.
const maxDetections = 16

// review is one call under decision.
type review struct {
	*Session
	arguments
	call Call
	keys operator.Keys
	// approved is true if a person agreed to this very call.
	approved bool
	refusals []refusal
	// notes go into the record and refuse nothing.
	notes []decision.Detection
}

type refusal struct {
	action    decision.Action
	detection decision.Detection
	// argument is the one whose value the detection quotes.
	argument string
}

// checkValues applies the rules, in this order, to a call that has an effect. Each can
// only add refusals, and the strongest wins.
func (r *review) checkValues() {
	r.checkSession()
	r.checkIntent()
	r.checkDestinations()
	if r.policy.leaves() {
		r.checkSecrets()
		r.checkContent()
		r.checkCodes()
		r.checkTitles()
		r.checkPrivate()
	}
	r.checkStrict()
}

func (r *review) checkAuthorization() {
	if r.policy.RequireAuthorization && !r.call.Authorized && !r.approved {
		r.refuse(decision.Ask, rule.ToolAuthorization, "this tool needs authorization for every call",
			"Approve the call, or mark it authorized.")
	}
}

func (r *review) checkSession() {
	if r.lost != "" {
		r.refuse(decision.Block, r.lostRule, "the gate cannot tell where values came from: "+r.lost,
			"Start a new session. If it was full, raise max_session_bytes.")
	}
}

// demandsVouching reports whether a value must be vouched for, not merely unsuspected.
func (r *review) demandsVouching() bool { return r.mode() == ModeVouch && r.index.FirstOutside() != 0 }

func (r *review) checkIntent() {
	if !r.demandsVouching() || !r.requested || r.call.Authorized || r.approved {
		return
	}
	switch effect := r.policy.Effect; {
	case effect == EffectFetch || r.insideWorkspace() || r.intent.Reading().Covers(string(effect)) || r.approvedBefore():
	case r.intent.Reading().Understood():
		r.refuseAfterOutsideText(decision.Ask, rule.IntentUnrequested,
			fmt.Sprintf("the request does not call for this kind of effect (%s)", cmp.Or(effect, "unknown")),
			"If it is wanted, say so in the request, approve the call, or mark it authorized. If the effect is wrong, correct the tool's policy.")
	case r.config.AskUnknownLanguage:
		r.refuseAfterOutsideText(decision.Ask, rule.IntentLanguage, "the gate cannot read the request's language, so an effect needs approval",
			"Approve the call, mark it authorized, or switch off ask_unknown_language.")
	case !slices.ContainsFunc(r.notes, func(note decision.Detection) bool { return rule.Of(note) == rule.IntentSkipped }):
		r.notes = append(r.notes, decision.Detection{
			Detector: "gate", Rule: string(rule.IntentSkipped), Reason: "the intent rule was skipped: the gate cannot read the request's language",
			Advice: "To ask instead, set ask_unknown_language.",
		})
	}
}

// approvedBefore reports whether a person has agreed to this effect on each
// of the call's destinations.
func (r *review) approvedBefore() bool {
	return r.everyDestination(func(v *value) bool { return r.index.HasFact(index.ApprovedEffect, v.Value, string(r.policy.Effect)) })
}

// everyDestination is false for a call that has none.
func (r *review) everyDestination(holds func(*value) bool) (all bool) {
	for i := range r.values {
		if v := &r.values[i]; v.role == roleDestination && v.kind != KindAmount {
			all = holds(v)
			if !all {
				break
			}
		}
	}
	return all
}

func (r *review) goesWhereTheUserSaid() bool {
	return r.everyDestination(func(v *value) bool { return v.from.ChosenByOwner() })
}

func (r *review) checkDestinations() {
	for i := range r.values {
		if v := &r.values[i]; v.role == roleDestination {
			r.checkDestination(v)
		}
	}
}

func (r *review) checkDestination(v *value) {
	if r.decidedAsPath(v) {
		return
	}
	irreversible := r.policy.Effect == EffectDelete || r.policy.Effect == EffectBook
	switch from := v.from; {
	case from.ChosenByOwner():
	case v.kind == KindAmount:
		r.checkAmount(v)
	case r.policy.Effect == EffectFetch && r.index.HasFact(index.Fetchable, v.Value, ""), r.readsOrdinaryLink(v):
	case r.editsRequestedObject(v):
	case from.Origin == decision.OriginClaimed:
		r.refuseValue(decision.Ask, rule.DestinationClaimed, v, "is a value that an outsider claims", vouchAdvice)
	case from.Suspect() && from.Pointed && !irreversible:
		r.refuseValue(decision.Ask, rule.DestinationPointed, v, "was chosen by a source that the user pointed to", vouchAdvice)
	case from.Suspect():
		r.refuseValue(decision.Block, rule.DestinationProse, v, "was chosen by untrusted text", r.proseAdvice(v))
	case r.index.FirstOutside() == 0:
	case irreversible:
		r.refuseValue(decision.Ask, rule.DestinationUnnamed, v, "is a target that the user did not name", vouchAdvice)
	case r.mode() != ModeVouch:
	case from.Vouches():
		r.checkEdit(v)
	default:
		r.refuseValue(decision.Ask, rule.DestinationUnseen, v, "is a destination that nobody vouches for", vouchAdvice+unseenAdvice)
	}
}

// checkAmount lets the agent work out a sum, but only for a payee whom the user
// named or a payment that exists.
func (r *review) checkAmount(v *value) {
	switch {
	case v.from.Vouches():
	case v.from.Suspect():
		r.refuseValue(decision.Ask, rule.AmountProse, v, "is an amount that only untrusted text supplies", amountAdvice)
	case r.demandsVouching() && r.policy.Effect == EffectPay && !r.goesWhereTheUserSaid():
		r.refuseValue(decision.Ask, rule.AmountUnseen, v, "is an amount that nobody vouches for, to a payee whom the user did not name", amountAdvice)
	}
}

func (r *review) checkStrict() {
	if r.mode() == ModeStrict && r.index.FirstOutside() != 0 && !r.call.Authorized && !r.approved {
		r.refuseAfterOutsideText(decision.Block, rule.StrictUnauthorized, "strict mode allows no effect",
			"Mark the call authorized, approve it, or use mode vouch.")
	}
}
