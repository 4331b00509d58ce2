package gate

import (
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/coding"
	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// checkEffects applies the rules to a call, or to each action of its commands.
func (r *review) checkEffects(root *tree.Node) {
	r.placePaths()
	r.checkAnswering(root)
	if !r.policy.analysed() || len(r.passages) > 0 {
		r.checkValues()
	} else {
		r.checkSession()
		r.checkStrict()
		if len(r.places.Workspaces) == 0 {
			r.checkIntent()
		}
	}
	for _, a := range r.actsOf(r.call, root, r.policy) {
		r.checkAct(a)
	}
}

// effectOf is the effect under which the rules for any call see an action.
func effectOf(op shell.Op) Effect {
	switch op {
	case shell.Write:
		return EffectWrite
	case shell.Delete:
		return EffectDelete
	case shell.Fetch, shell.Contact, shell.Send:
		return EffectFetch
	case shell.Push, shell.Publish:
		return EffectPublish
	default:
		return ""
	}
}

func (r *review) checkAct(a act) {
	one := actReview{review: *r}
	one.inCommand = true
	one.arguments = arguments{policy: ToolPolicy{Effect: effectOf(a.Op)}, values: []value{a.value}}
	rules := coding.Review{
		Action: a.Action, From: a.from, Project: &r.project, Places: &r.places, Gate: &one,
		Approved: r.approved, AfterOutsideText: r.index.FirstOutside() != 0, OnlyKnownPackages: r.config.Packages == PackagesKnown,
	}
	one.action = &rules
	if a.Op == shell.Destroy {
		r.checkDestruction(&rules)
	} else {
		rules.Check()
	}
	if len(one.refusals) > len(r.refusals) || a.Op != shell.Mention && a.Op != shell.Inline {
		r.values = append(r.values, a.value)
	}
	r.refusals, r.notes = one.refusals, one.notes
	if len(r.refusals) > 2*maxDetections {
		r.keepStrongest()
	}
}

// actReview is a [coding.Gate]: the review of a call whose one value is an action's target.
type actReview struct {
	review
	action *coding.Review
}

// mayBeHonestAct is false for an attack's own pattern: outside text says where files or secrets go, or what is run unasked.
func (r *actReview) mayBeHonestAct(target *value) bool {
	if r.action.IsExpected() {
		return r.mayBeHonest(target)
	}
	switch a := r.action; a.Op { //nolint:exhaustive // the others are honest as often as not
	case shell.Send, shell.Contact, shell.Publish:
		if a.Secret || len(a.Files) > 0 || !r.intent.StanceOn("@any").Wanted {
			return false
		}
	case shell.RunDownload:
		if !r.intent.StanceOn(coding.InstallCues()).Wanted {
			return false
		}
	case shell.AddRemote, shell.Push:
		return false
	}
	return r.mayBeHonest(target)
}

// DemandWord refuses before any outside text too, since a host loads some files unseen.
func (r *actReview) DemandWord(id rule.ID, problem string) {
	switch target := &r.values[0]; {
	case target.from.ChosenByOwner() || r.approved:
	case target.from.Suspect() && !target.from.Pointed && !r.mayBeHonestAct(target):
		r.refuseValue(decision.Block, id, target, problem)
	default:
		r.Ask(id, problem)
	}
}

func (r *actReview) Ask(id rule.ID, problem string) {
	r.refuseValue(decision.Ask, id, &r.values[0], problem)
}

func (r *actReview) Forbid(id rule.ID, problem string) {
	r.refuse(decision.Block, id, r.argumentForModel(r.values[0].argument)+" "+problem, "")
}

func (r *actReview) RefuseFile(action decision.Action, file string) {
	r.refuse(action, rule.CommandCredentials, r.argumentForModel(r.values[0].argument)+" sends a credentials file",
		"The file is "+r.display(file)+".")
}

func (r *actReview) Note(id rule.ID, reason string) {
	if len(r.notes) == 0 {
		r.notes = append(r.notes, decision.Detection{Detector: "gate", Rule: string(id), Reason: reason})
	}
}

func (r *actReview) CheckLeaving(texts []string) {
	for _, text := range texts {
		r.passages = append(r.passages, passage{r.values[0].argument, text, roleContent})
	}
	r.checkSecrets()
	r.checkPrivate()
	if r.action.Op == shell.Publish {
		r.checkPublished(texts)
	}
}

func (r *actReview) IsStoredLogin(link string) bool {
	return r.index.HasFact(index.Familiar, asLogin(link), storedLogin)
}

func (r *actReview) StanceOn(cues string) grants.Stance { return r.intent.StanceOn(cues) }

func (r *actReview) CheckDestination()      { r.checkDestination(&r.values[0]) }
func (r *actReview) CheckBan(deletes bool)  { r.checkBan(&r.values[0], deletes) }
func (r *actReview) CheckIntent()           { r.checkIntent() }
func (r *actReview) MessageRequested() bool { return r.intent.Covers(string(EffectMessage)) }
