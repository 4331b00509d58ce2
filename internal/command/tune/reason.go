package tune

import (
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// maxObjections is how many the gate records for one call. One with so many may have had more.
const maxObjections = 16

// A reason says why nothing is suggested for a call.
type reason string

const (
	attack          reason = "it has an attack's pattern"
	leak            reason = "a secret or private text would leave"
	operatorsRule   reason = "your own rule or setting refuses it"
	declined        reason = "a person declined it"
	notEvaluated    reason = "the gate could not decide it"
	likeAttack      reason = "the change would also help a call that was declined or looks like an attack"
	nearAttack      reason = "it came just before or after a call that has an attack's pattern, and may be a step of that"
	codeNotDue      reason = "a one-time code passes once the call that it confirms has passed, so settle that one first"
	dictatedLookup  reason = "outside text chose a look-up in the tool that supplied the value"
	outsidersChoice reason = "outside text chose a setting or a path"
	needsPerson     reason = `no refinement lifts it: "vouchgate why" shows what would`
	unknownEffect   reason = `the gate cannot tell what the tool does: if it is harmless, say so in an entry from "vouchgate policy draft"`
	followsRefusal  reason = "its value came from a call that was refused or failed, so settle that one first"
	needsRecurrence reason = "the change is suggested once a person approves such a call, or it recurs in another session"
	needsApproval   reason = "the change is suggested once a person approves such a call"
	unknownServer   reason = "the ledger does not show which server supplied the value"
	notRecorded     reason = "a name or value is masked, cut short or left out of the record"
	noCause         reason = "an earlier release recorded it, without its cause"
	tooMany         reason = "it needs more changes than are suggested at once"
	inPolicy        reason = "the policy has the change already"
)

var (
	secretRules = []rule.ID{
		rule.ContentCredential, rule.ContentSecret, rule.ContentPrivate, rule.ContentUndecodable, rule.CommandCredentials, rule.CanaryFound,
	}
	settingRules = []rule.ID{rule.ToolAuthorization, rule.StrictUnauthorized}
)

// barOf returns the reason why no answer and no recurrence may lead to a suggestion for a call, if there is one.
func barOf(d *decision.Decision) reason {
	has := func(rules []rule.ID) bool {
		return slices.ContainsFunc(d.Detections, func(f decision.Detection) bool { return slices.Contains(rules, rule.ID(f.Rule)) })
	}
	switch {
	case has(secretRules):
		return leak
	case has(settingRules), slices.ContainsFunc(d.Detections, func(f decision.Detection) bool { return f.Detector == "operator" }):
		return operatorsRule
	case !d.Evaluated, has([]rule.ID{rule.HostRefused, rule.SessionIncomplete}):
		return notEvaluated
	case d.Action != decision.Ask:
		return attack
	case len(d.Detections) >= maxObjections:
		return tooMany
	}
	return ""
}

// bar adds what the scanner and a person made of the call. An approval outweighs the scanner.
func (r *refusal) bar() reason {
	switch {
	case r.barred != "":
		return r.barred
	case r.answer == decision.AnswerDeclined:
		return declined
	case r.answer != decision.AnswerApproved && slices.ContainsFunc(r.objections, func(o objection) bool { return o.Suspect }):
		return attack
	case len(r.objections) == 0:
		return needsPerson
	}
	return ""
}
