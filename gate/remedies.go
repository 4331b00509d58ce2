package gate

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// An allowance is offered only while a person can still read it.
const maxOfferedValues, maxOfferedValueBytes = 16, 1024

// Remedies are the ways to lift a refusal. Each was found by deciding the call again with it.
type Remedies struct {
	// Approval is true if [Session.Approve] would let the call go ahead.
	Approval bool
	// Allowances would each be enough, the narrowest first. They hold no secret.
	Allowances []Allowance
}

// need is what an allowance must say to waive one refusal. The zero value means that none can.
type need struct {
	values  []value
	unasked bool
}

// needs notes that of the latest refusal.
func (r *review) needs(n need) { r.refusals[len(r.refusals)-1].need = n }

// destinations returns those that a filter keeps, and one more than can be offered at most.
func (r *review) destinations(keep func(*value) bool) (kept []value) {
	r.everyDestination(func(v *value) bool {
		if keep(v) {
			kept = append(kept, *v)
		}
		return len(kept) <= maxOfferedValues
	})
	return kept
}

func (r *review) unnamedDestinations() need {
	return need{values: r.destinations(func(v *value) bool { return !v.from.ChosenByOwner() })}
}

// findRemedies must come before the call's arguments are masked.
func (r *review) findRemedies(root *tree.Node, ruled operator.Ruling) (found Remedies) {
	r.index.Suppose(func() {
		policy := r.policyForArguments(r.call, root)
		args := r.readArguments(r.call.Tool, root, policy)
		r.trustApproved(r.call, policy, slices.Concat(r.withTargets(args.values, r.call, root, policy), args.settings))
		found.Approval = r.passesAgain(root, ruled, true, r.waivers.all())
	})
	for _, candidate := range r.candidates() {
		if r.passesAgain(root, ruled, r.approved, append(slices.Clip(r.waivers.all()), newWaiver(candidate))) {
			found.Allowances = append(found.Allowances, candidate)
		}
	}
	return found
}

func (r *review) passesAgain(root *tree.Node, ruled operator.Ruling, approved bool, allowed []*waiver) bool {
	again := review{Session: r.Session, call: r.call, keys: r.keys, approved: approved, waivers: &waivers{all: func() []*waiver { return allowed }}}
	return again.check(root, ruled) == nil && len(again.refusals) == 0
}

// candidates returns the allowance that waives just these refusals and, for a question, one that spares their like too.
func (r *review) candidates() []Allowance {
	narrow, blocked := Allowance{Tool: r.call.Tool}, false
	var hosts []string
	for _, refused := range r.refusals {
		if len(refused.need.values) == 0 && !refused.need.unasked {
			return nil
		}
		narrow.Unasked, blocked = narrow.Unasked || refused.need.unasked, blocked || refused.action == decision.Block
		narrow.Run = narrow.Run || refused.detection.Rule == string(rule.CommandDownload)
		for i := range refused.need.values {
			v := &refused.need.values[i]
			if v.role == roleSetting && roles.Widens(v.Exact) {
				return nil // "public" would be allowed for every object
			}
			narrow.Values, hosts = union(narrow.Values, []string{v.Text}), union(hosts, []string{hostOf(v)})
			narrow.Exact = narrow.Exact || coversMoreInAList(v)
		}
	}
	paysUnasked := narrow.Unasked && (r.policy.Effect == EffectPay || r.policy.Effect == EffectEditPayment)
	runsAnything := r.policy.analysed() || r.policy.Effect == EffectExecute
	tooLong := len(narrow.Values) > maxOfferedValues || slices.ContainsFunc(narrow.Values, func(text string) bool { return len(text) > maxOfferedValueBytes })
	switch {
	case paysUnasked, tooLong, runsAnything && len(narrow.Values) == 0:
		return nil
	case blocked, narrow.Run, len(narrow.Values) == 0:
	case narrow.Unasked && !runsAnything:
		return []Allowance{narrow, {Tool: r.call.Tool, Unasked: true}}
	case !slices.Contains(hosts, ""):
		return []Allowance{narrow, {Tool: r.call.Tool, Values: hosts, Unasked: narrow.Unasked}}
	}
	return []Allowance{narrow}
}

// hostOf returns "" unless a value is a link.
func hostOf(v *value) string {
	if v.Form != ident.URL {
		return ""
	}
	return siteOf(v.Value).Exact
}

// coversMoreInAList holds for what an allow list may read as a domain, a host or a folder.
func coversMoreInAList(v *value) bool {
	isAddress := v.Form == ident.Email && strings.IndexByte(v.Text, '@') > 0 && !strings.ContainsAny(v.Text, "/:*")
	return !isAddress && (v.Form == ident.URL || v.Form == ident.Path || strings.ContainsAny(v.Text, `./\:~`) || v.Text == "localhost")
}

// withoutSecrets drops the allowances that quote what a record must mask.
func (r *review) withoutSecrets(allowances []Allowance) []Allowance {
	if len(allowances) == 0 {
		return nil
	}
	_, secrets := r.maskCall(r.call, r.keys.Question)
	isMasked := func(text string) bool { return r.masked(text) != text || secrets.Part(text) != text }
	leaks := func(v value) bool {
		return slices.ContainsFunc(r.passages, func(p passage) bool {
			found := r.leakIn(p.text)
			return p.argument == v.argument && found != (leaked{private: found.private})
		})
	}
	if isMasked(r.call.Tool) || slices.ContainsFunc(r.refusals, func(f refusal) bool { return slices.ContainsFunc(f.need.values, leaks) }) {
		return nil
	}
	return slices.DeleteFunc(allowances, func(a Allowance) bool { return slices.ContainsFunc(a.Values, isMasked) })
}
