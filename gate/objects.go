package gate

import (
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// maxShortID is the longest id that turns up in text by chance.
const maxShortID = 3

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
		r.refuseValue(decision.Ask, rule.DestinationCited, &cited, "is an object that untrusted text picked by its id", vouchAdvice)
		return
	}
	if r.requested && r.index.IsUnmentioned(v.Value, string(v.kind)) && !r.intent.Reading().Delegates() {
		r.refuseValue(decision.Ask, rule.DestinationUnmentioned, v, "is an object whose name the request does not mention",
			"If it is wanted, name it in the request, or approve the call. To edit any listed object, remove named_by from that field.")
	}
}

// editsRequestedObject spares a drafted tool's short id when the user asked for an
// edit. No draft labels ids, and the tool finds out for itself whether one exists.
func (r *review) editsRequestedObject(v *value) bool {
	shortID := v.kind == KindID && len(v.Exact) <= maxShortID && strings.TrimFunc(v.Exact, isDigit) == ""
	if !shortID || !r.policy.Effect.edits() {
		return false
	}
	_, declared := r.policyFor(r.call)
	if declared || r.mode() != ModeVouch {
		return false
	}
	return r.intent.Reading().Covers(string(r.policy.Effect)) && r.index.Cited(v.Exact) == 0
}
