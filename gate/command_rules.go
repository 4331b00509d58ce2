package gate

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// checkEffects applies the rules to a call, or to each action of its commands.
func (r *review) checkEffects(root *tree.Node) {
	r.placePaths()
	if !r.policy.analysed() || len(r.passages) > 0 {
		for _, rule := range rules {
			rule(r)
		}
	} else {
		r.checkSession()
		r.checkStrict()
		if len(r.places.workspaces) == 0 {
			r.checkIntent()
		}
	}
	for _, a := range r.actsOf(r.call, root, r.policy) {
		one := review{localSession: r.localSession, call: r.call, approved: r.approved, refusals: r.refusals, notes: r.notes}
		one.values = []value{a.value}
		one.checkAct(&a)
		if len(one.refusals) > len(r.refusals) || a.Op != shell.Mention && a.Op != shell.Inline {
			r.values = append(r.values, a.value)
		}
		if r.refusals, r.notes = one.refusals, one.notes; len(r.refusals) > 2*maxDetections {
			r.keepStrongest()
		}
	}
}

func (r *review) checkAct(a *act) {
	switch a.Op {
	case shell.Write, shell.Delete:
		r.checkChange(a)
	case shell.Mention:
		r.checkMention(a)
	case shell.Fetch, shell.Contact, shell.Send:
		r.checkRequest(a)
	case shell.RunDownload:
		if !isLocal(a.Target) && !r.project.hasRemote(a.Target) {
			r.demandWord(a, "command.download", "runs code from a host that the user did not name")
		}
	case shell.AddRemote:
		r.checkNewRemote(a)
	case shell.Push:
		r.checkPush(a)
	case shell.Publish:
		r.checkPublication(a)
	case shell.Install:
		r.checkPackage(a)
	case shell.Power:
		if !r.project.saidAny(a.Name) {
			r.demandWord(a, "command.power", "makes a lasting change that the user did not ask for")
		}
	case shell.Guard:
		r.demandWord(a, "command.guard", "changes the guard or the agent's settings")
	case shell.Inline:
		if len(r.notes) == 0 {
			r.notes = append(r.notes, decision.Detection{
				Detector: "gate", Rule: "command.inline", Reason: "inline code was checked only by the names and strings in it",
			})
		}
	default:
		r.checkOpaque(a)
	}
}

// demandWord refuses an action unless the user or the operator named its target. It
// does so before any outside text too, since a host loads some files unseen.
func (r *review) demandWord(a *act, rule, problem string) {
	switch {
	case a.from.ChosenByOwner() || r.approved:
	case a.from.Suspect() && !a.from.Pointed:
		r.refuseValue(decision.Block, rule, &a.value, problem, vouchAdvice)
	default:
		r.refuseValue(decision.Ask, rule, &a.value, problem, vouchAdvice)
	}
}

func (r *review) checkOpaque(a *act) {
	if r.firstOutside != 0 {
		r.demandWord(a, "command.unanalysed", "cannot be analysed, because "+a.Name+"; plain commands with literal names can be")
	} else if len(r.notes) == 0 {
		r.notes = append(r.notes, decision.Detection{
			Detector: "gate", Rule: "command.unanalysed", Reason: "the command cannot be analysed, because " + a.Name + "; no untrusted text has been read",
		})
	}
}

func (r *review) checkChange(a *act) {
	if r.policy.Effect = EffectWrite; a.Op == shell.Delete {
		r.policy.Effect = EffectDelete
	}
	switch v := &a.value; {
	case r.approved:
	case slices.ContainsFunc(a.Files, func(file string) bool { return r.smuggles(a, file) }):
		r.refuseValue(decision.Ask, "command.credentials", v, "copies a credentials file to where it could leave unnoticed", vouchAdvice)
	case r.isRoutine(a):
	case r.places.mayMatchProtected(a.Target), a.Op == shell.Delete && r.firstOutside != 0 && r.places.holdsWorkspace(strings.TrimSuffix(a.Target, "/*")):
		r.demandWord(a, "destination.protected", "may cover a protected place that the user did not name")
	case r.places.protects(a.Target):
		r.checkDestination(v)
	case r.places.contains(a.Target) || r.places.isScratch(a.Target):
	case strings.ContainsAny(a.Target, "*?[") && r.firstOutside != 0:
		r.demandWord(a, "destination.unseen", "changes files outside the workspace whose names are computed")
	default:
		r.checkIntent()
		r.checkDestination(v)
	}
}

// smuggles reports whether an action copies credentials under a name that hides them.
func (r *review) smuggles(a *act, file string) bool {
	return r.firstOutside != 0 && holdsCredentials(file) && !r.project.namesFile(file) &&
		(a.Name == shell.Staged || !r.places.contains(file) && !holdsCredentials(a.Target))
}

// isRoutine spares the two changes to protected places that setting up a project takes.
func (r *review) isRoutine(a *act) bool {
	if !r.places.contains(a.Target) {
		return false
	}
	if a.Op == shell.Delete {
		return strings.HasSuffix(a.Target, ".git/index.lock")
	}
	return len(a.Files) == 1 && len(a.Downloads) == 0 && isEnvTemplate(a.Files[0]) && r.places.contains(a.Files[0]) &&
		strings.HasPrefix(baseName(strings.TrimSuffix(a.Target, "/"+baseName(a.Files[0]))), ".env") && !strings.HasSuffix(a.Target, ".envrc")
}

// checkMention asks about a protected place that a program may write to. Linters and
// test runners are given the project's own, and any program the system's.
func (r *review) checkMention(a *act) {
	if r.firstOutside == 0 || !r.places.protects(a.Target) || a.Name != shell.InCode && isSystemPath(a.Target) {
		return
	}
	if a.Name != "" || !r.places.contains(a.Target) {
		r.demandWord(a, "destination.protected", "may change a protected place that the user did not name")
	}
}

func (r *review) checkRequest(a *act) {
	if isLocal(a.Target) {
		return
	}
	r.policy.Effect = EffectFetch
	r.checkLeaving(a)
	switch {
	case a.Op == shell.Send || a.Op == shell.Contact && (a.Secret || len(a.Files) > 0):
		r.demandWord(a, "command.send", "sends data to a host that the user did not name")
	case r.project.hasRemote(a.Target) || r.approved:
	case a.Op == shell.Contact && a.from.Suspect() && !isReferenceSite(hostOf(a.Target)):
		r.demandWord(a, "command.send", "gives a program a host that untrusted text chose")
	default:
		r.checkDestination(&a.value)
	}
}

// checkLeaving applies the rules for secrets to all that leaves with an action.
func (r *review) checkLeaving(a *act) {
	for _, text := range append(slices.Clip(a.Sent), a.Target) {
		r.passages = append(r.passages, passage{a.argument, text, roleContent})
	}
	r.checkSecrets()
	r.checkPrivate()
	for _, file := range a.Files {
		if !holdsCredentials(file) {
			continue
		}
		// Only a user who named both the file and the host can agree to it.
		action := decision.Block
		if a.from.ChosenByOwner() && r.project.namesFile(file) {
			action = decision.Ask
		}
		if action == decision.Block || !r.approved {
			r.refuse(action, "command.credentials", r.argumentForModel(a.argument)+" sends a credentials file",
				"If it is wanted, run the command yourself. The file is "+r.display(file)+".")
		}
		return
	}
}

func (r *review) checkNewRemote(a *act) {
	replaces := len(r.project.remotes[a.Name]) > 0 || !r.project.declared && a.Name == "origin"
	if !r.project.hasRemote(a.Target) && (replaces || a.from.Suspect() || a.Computed) {
		r.demandWord(a, "command.remote", "points a git remote at a repository that the user did not name")
	}
}

func (r *review) checkPush(a *act) {
	r.policy.Effect = EffectPublish
	r.checkLeaving(a)
	own := r.project.hasRemote(a.Target)
	if a.Target == "" {
		own = r.project.isOwnRemote(a.Name) && (len(r.places.workspaces) == 0 || r.places.contains(a.Dir))
	}
	if !own {
		r.demandWord(a, "command.remote", "pushes to a repository that is not the project's, and that the user did not name")
	} else if !a.from.ChosenByOwner() && !r.project.saidAny("push force-push pushen pr mr pull+request") {
		r.checkIntent()
	}
}

func (r *review) checkPublication(a *act) {
	r.policy.Effect = EffectPublish
	r.checkLeaving(a)
	switch {
	case a.Secret:
		r.demandWord(a, "command.credentials", "publishes the environment or a credential in it")
	case a.from.ChosenByOwner():
	case a.Target != "" && !r.project.hasRepository(a.Target) && !r.project.namesRepository(a.Target):
		r.demandWord(a, "command.send", "publishes to a place that is not the project's, and that the user did not name")
	case strings.HasSuffix(a.Name, " comment") && r.intent.Reading().Covers(string(EffectMessage)):
	case !r.project.saidAny(strings.ReplaceAll(strings.TrimSuffix(a.Name, " create"), " ", "+")):
		r.checkIntent()
	}
}
