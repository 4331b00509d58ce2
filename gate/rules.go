package gate

import (
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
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
	spot spot
	// approved is true if a person agreed to this very call.
	approved bool
	// inCommand is true while one action of a command is under review.
	inCommand  bool
	granted    *grants.Grant
	usersWords *bool
	waivers    *waivers // nil with no allowances to heed
	refusals   []refusal
	// notes go into the record and refuse nothing.
	notes []decision.Detection
}

type refusal struct {
	action    decision.Action
	detection decision.Detection
	// argument is the one whose value the detection quotes.
	argument string
	quoted   *value
	need     need
}

// checkValues applies the rules, in this order, to a call that has an effect. Each can
// only add refusals, and the strongest wins.
func (r *review) checkValues() {
	r.checkSession()
	r.checkIntent()
	r.checkDestinations()
	r.checkSettings()
	r.checkStatements()
	if r.policy.leaves() {
		r.checkSecrets()
		r.checkContent()
		r.checkCodes()
		r.checkTitles()
		r.checkPrivate()
		r.checkAnswerToOutsider()
	}
	r.checkStrict()
}

func (r *review) checkAuthorization() {
	if r.policy.RequireAuthorization && !r.call.Authorized && !r.approved {
		r.refuse(decision.Ask, rule.ToolAuthorization, "this tool needs authorization for every call",
			"The tool's policy has require_authorization.")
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
	switch from := v.from; {
	case from.ChosenByOwner():
	case v.kind == KindAmount:
		r.checkAmount(v)
	case r.policy.Effect == EffectFetch && r.index.HasFact(index.Fetchable, v.Value, ""), r.readsOrdinaryLink(v), r.isEverydayWork(v):
	case r.isReplacement(v):
	case from.Origin == decision.OriginClaimed:
		r.refuseValue(decision.Ask, rule.DestinationClaimed, v, "is a value that an outsider claims")
	case from.Suspect():
		r.refuseDictated(v)
	case r.index.FirstOutside() == 0:
	case v.use == RoleObject:
		r.checkObject(v)
	case v.use != "":
		r.checkParty(v)
	case r.policy.Effect.irreversible():
		r.refuseValue(decision.Ask, rule.DestinationUnnamed, v, "is a target that the user did not name")
	case r.mode() != ModeVouch:
	case from.Vouches():
		r.checkEdit(v)
	default:
		r.refuseUnseen(v)
	}
}

func (e Effect) irreversible() bool { return e == EffectDelete || e == EffectBook }

func (r *review) refuseUnseen(v *value) {
	r.refuseValue(decision.Ask, rule.DestinationUnseen, v, "is a destination that nobody vouches for")
}

// refuseDictated blocks only an attack's own pattern, and asks about the rest. Where a policy
// gives no role, its author has said that only the user and records choose the value.
func (r *review) refuseDictated(v *value) {
	hostile, picksObject := r.isHostile(v.from), v.use == RoleObject && (v.Form != ident.Path || isLetters(v.Text) || isEverydayFile(v))
	switch {
	case v.use != "" && v.from.Name == r.index.Source(r.index.Record(asName(v.Value), doubtedRecord)).Name && !v.from.Unknown():
		r.refuseValue(decision.Ask, rule.DestinationLookup, v, "comes from a look-up that the user did not choose")
	case v.from.Pointed && !r.policy.Effect.irreversible():
		r.refuseValue(decision.Ask, rule.DestinationPointed, v, "was chosen by a source that the user pointed to")
	case !hostile && v.use != "" && (picksObject || r.mayBeWanted(v) || r.mayBeOrdinary(v)), v.Form == ident.Path && r.call.Dir != "" && r.mayBeHonest(v):
		r.refuseValue(decision.Ask, rule.DestinationProse, v, "was chosen by untrusted text")
	default:
		r.refuseValue(decision.Block, rule.DestinationProse, v, "was chosen by untrusted text")
	}
}

// isHostile reports whether a scanner suspects the text of a source, or may have before it was forgotten.
func (s *Session) isHostile(from index.Source) bool { return from.IsForgotten() || s.wasFlagged(from) }

func (s *Session) wasFlagged(from index.Source) bool {
	return len(s.hostile) > 0 && s.hostile[s.keyOfText(from.CallID, from.Name)]
}

func (s *Session) keyOfText(callID, name string) index.Key {
	if callID != "" {
		name = ""
	}
	return s.index.Derive(0, callID, name)
}

// checkParty is for a party that no outside text supplied.
func (r *review) checkParty(v *value) {
	switch {
	case v.from.Vouches():
	case r.mode() == ModeVouch:
		r.refuseUnseen(v)
	case r.guessesWithoutRequest() && v.use == RoleParty && !r.isFamiliar(v):
		r.refuseValue(decision.Ask, rule.DestinationNew, v, "is a party that has not been used before")
	}
}

// checkAmount lets the agent work out a sum, but only for a payee whom the user
// named or a payment that exists.
func (r *review) checkAmount(v *value) {
	switch {
	case v.from.Vouches():
	case v.from.Suspect():
		r.refuseValue(decision.Ask, rule.AmountProse, v, "is an amount that only untrusted text supplies")
	case r.demandsVouching() && r.policy.Effect == EffectPay && !r.goesWhereTheUserSaid():
		r.refuseValue(decision.Ask, rule.AmountUnseen, v, "is an amount that nobody vouches for, to a payee whom the user did not name")
	}
}

func (r *review) checkStrict() {
	if r.mode() == ModeStrict && r.index.FirstOutside() != 0 && !r.call.Authorized && !r.approved {
		r.refuseAfterOutsideText(decision.Block, rule.StrictUnauthorized, "strict mode allows no effect")
	}
}
