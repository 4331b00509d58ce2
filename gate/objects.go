package gate

import (
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

func (e Effect) edits() bool {
	return e == EffectUpdate || e == EffectEditEvent || e == EffectEditPayment
}

// checkEdit asks about editing or running an object that exists, but that the user
// may not mean. That its id is a record proves only that it exists.
func (r *review) checkEdit(v *value) {
	if v.kind.plain() != KindID || !r.policy.Effect.edits() && r.policy.Effect != EffectExecute {
		return
	}
	if id := r.index.Cited(v.Exact); id != 0 {
		cited := *v
		cited.from = r.index.Source(id)
		r.refuseValue(decision.Ask, rule.DestinationCited, &cited, "is an object that untrusted text picked by its id")
		return
	}
	if r.requested && r.index.IsUnmentioned(v.Value, string(v.kind)) && !r.intent.Delegates() {
		r.refuseValue(decision.Ask, rule.DestinationUnmentioned, v, "is an object whose name the request does not mention")
	}
}

// checkObject is for an object that no outside text supplied. The agent may know one that is in no
// text, such as a ticker or a new file's name, but only for what the user has asked and not yet got.
func (r *review) checkObject(v *value) {
	grave := r.policy.Stakes == StakesHigh && (r.policy.Effect.irreversible() || r.policy.Effect == EffectPay)
	switch {
	case r.mode() != ModeVouch:
		if grave && v.from.Origin != decision.OriginRecord {
			r.refuseValue(decision.Ask, rule.DestinationUnnamed, v, "is a target that the user did not name")
		}
	case v.from.Vouches(), r.isFamiliar(v), r.isPartOfNamed(v):
	case r.policy.Effect == EffectBook && v.kind == KindName, grave && v.kind == KindID && isIDShaped(v.Text): // only a system can give these
		r.refuseUnseen(v)
	case r.grant().Unused != grants.Direct && (r.policy.Stakes == StakesHigh || r.grant().Level == grants.None):
		r.refuseUnseen(v)
	}
}

// isPartOfNamed holds for a table: a statement must name one, and the user seldom does.
func (r *review) isPartOfNamed(v *value) bool {
	return v.kind == kindTable && r.grant().Level != grants.None
}
