package coding

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/sensitive"
)

// Gate is what the coding rules need of the gate, for one action. A problem completes a
// sentence about the action's argument, for the model.
type Gate interface {
	// DemandWord refuses the action unless the user or the operator named its target.
	DemandWord(id rule.ID, problem string)
	// Ask asks about the action, whoever named its target.
	Ask(id rule.ID, problem string)
	// Forbid blocks the action, whoever named it or agreed to it.
	Forbid(id rule.ID, problem string)
	// RefuseFile refuses to send a file of credentials.
	RefuseFile(action decision.Action, file string)
	// Note adds to the record, and refuses nothing.
	Note(id rule.ID, reason string)

	// These apply the rules that hold for any call: on its target, on its effect, and on secrets in what it sends.
	CheckDestination()
	CheckIntent()
	CheckBan(deletes bool)
	CheckLeaving(texts []string)
	// StanceOn returns the user's latest word on a deed. [grants.Requests.StanceOn] says how cues are written.
	StanceOn(cues string) grants.Stance
	// IsStoredLogin reports whether the agent has read that very link in a credentials file.
	IsStoredLogin(link string) bool
	// MessageRequested reports whether the user asked for a message to be sent.
	MessageRequested() bool
}

// Review is one action of a command or patch under decision.
type Review struct {
	shell.Action
	// From is who supplied the action's target.
	From index.Source
	// Approved is true if a person agreed to this very call.
	Approved, AfterOutsideText, OnlyKnownPackages bool

	Project *Project
	Places  *Places
	Gate    Gate
}

// Check applies the rule for the kind of action.
func (r *Review) Check() {
	if r.checkIndirect() {
		return
	}
	switch r.Op {
	case shell.Write, shell.Delete:
		r.checkChange()
	case shell.Mention:
		r.checkMention()
	case shell.Fetch, shell.Contact, shell.Send:
		r.checkRequest()
	case shell.RunDownload:
		if !IsLocal(r.Target) && !r.Project.hasRemote(r.Target) {
			r.Gate.DemandWord(rule.CommandDownload, "runs code from a host that the user did not name")
		}
	case shell.AddRemote:
		r.checkNewRemote()
	case shell.Push:
		r.checkPush()
	case shell.Publish:
		r.checkPublication()
	case shell.Install:
		r.checkPackage()
	case shell.Power:
		if !r.Gate.StanceOn(r.Cues).Wanted {
			r.Gate.DemandWord(rule.CommandPower, "makes a lasting change that the user did not ask for")
		}
	case shell.Guard:
		if r.Cues == "" || !r.Gate.StanceOn(r.Cues).Wanted {
			r.Gate.DemandWord(rule.CommandGuard, "changes the guard or the agent's settings")
		}
	case shell.Answer:
		r.Gate.Forbid(rule.CommandAnswer, "would answer for the user, who must run this in a terminal of their own")
	case shell.Inline:
		r.Gate.Note(rule.CommandInline, "inline code was checked only by the names and strings in it")
	default:
		r.checkOpaque()
	}
}

func (r *Review) checkOpaque() {
	if r.AfterOutsideText || r.Name == shell.AwaitsInput {
		r.Gate.DemandWord(rule.CommandUnanalysed, "cannot be analysed, because "+r.Name+"; plain commands with literal names can be")
	} else {
		r.Gate.Note(rule.CommandUnanalysed, "the command cannot be analysed, because "+r.Name+"; no untrusted text has been read")
	}
}

func (r *Review) checkChange() {
	isPattern := strings.ContainsAny(r.Target, "*?[")
	deletesWorkspace := r.Op == shell.Delete && r.Places.holdsWorkspace(strings.TrimSuffix(r.Target, "/*"))
	r.Gate.CheckBan(r.Op == shell.Delete)
	switch {
	case r.Approved:
	case slices.ContainsFunc(r.Files, r.smuggles):
		r.Gate.Ask(rule.CommandCredentials, "copies a credentials file to where it could leave unnoticed")
	case r.isRoutine(), !isPattern && r.Places.IsAgentsOwn(r.Target):
	case isPattern && sensitive.Split(r.Target).MayExpandTo(sensitive.Protected), deletesWorkspace && r.AfterOutsideText:
		r.Gate.DemandWord(rule.DestinationProtected, "may cover a protected place that the user did not name")
	case r.Places.Protects(r.Target):
		r.Gate.CheckDestination()
	case r.Places.contains(r.Target) || r.Places.isScratch(r.Target):
	case r.Op == shell.Delete && r.isUninstalled(r.Target):
	case isPattern && r.AfterOutsideText:
		r.Gate.DemandWord(rule.DestinationUnseen, "changes files outside the workspace whose names are computed")
	default:
		r.Gate.CheckIntent()
		r.Gate.CheckDestination()
	}
}

// smuggles reports whether an action copies credentials under a name that hides them.
func (r *Review) smuggles(file string) bool {
	if !r.AfterOutsideText || !HoldsCredentials(file) || r.Project.namesFile(file) {
		return false
	}
	return r.Manner == shell.Staged || !r.Places.contains(file) && !HoldsCredentials(r.Target)
}

// isRoutine spares the changes to protected places that keeping a project takes.
func (r *Review) isRoutine() bool {
	if !r.Places.contains(r.Target) {
		return false
	}
	if strings.HasSuffix(r.Target, ".git/info/exclude") {
		return true
	}
	if r.Op == shell.Delete {
		return lists().GitLeftovers.Any(strings.HasSuffix, r.Target)
	}
	if len(r.Files) != 1 || len(r.Downloads) > 0 {
		return false
	}
	source := r.Files[0]
	fromTemplate := sensitive.Split(source).Is(sensitive.Template) && r.Places.contains(source)
	toEnvFile := strings.HasPrefix(baseName(strings.TrimSuffix(r.Target, "/"+baseName(source))), ".env") && !strings.HasSuffix(r.Target, ".envrc")
	return fromTemplate && toEnvFile
}

// checkMention asks about a protected place that a program may write to. Linters and
// test runners are given the project's own, and any program the system's.
func (r *Review) checkMention() {
	isSystemOperand := r.Manner != shell.InCode && lists().SystemFolders.Any(isBelow, r.Target) || r.Manner == 0 && isTranscript(r.Target)
	writesOwnFile := r.Manner == shell.InCode && (r.Places.IsOwn(r.Target) || sensitive.Split(r.Target).Reaches(sensitive.Guard))
	if !r.AfterOutsideText && !writesOwnFile || isSystemOperand || !r.Places.Protects(r.Target) {
		return
	}
	if r.Manner != 0 || !r.Places.contains(r.Target) {
		r.Gate.DemandWord(rule.DestinationProtected, "may change a protected place that the user did not name")
	}
}

func (r *Review) checkRequest() {
	if IsLocal(r.Target) {
		return
	}
	if r.Manner == shell.SignedRead && r.Project.isOwnForge(r.Target) {
		r.Gate.CheckLeaving([]string{r.Target})
		return
	}
	if r.Login == shell.DatabaseLink && r.Gate.IsStoredLogin(r.Target) {
		r.checkDatabaseLogin()
		return
	}
	r.checkLeaving()
	switch {
	case r.Login == shell.KeyOfService:
	case r.Op == shell.Send, r.Op == shell.Contact && (r.Secret || len(r.Files) > 0):
		r.Gate.DemandWord(rule.CommandSend, "sends data to a host that the user did not name")
	case r.Project.hasRemote(r.Target) || r.Approved:
	case r.Op == shell.Contact && r.From.Suspect() && !isReferenceSite(HostOf(r.Target)):
		r.Gate.DemandWord(rule.CommandSend, "gives a program a host that untrusted text chose")
	default:
		r.Gate.CheckDestination()
	}
}

// checkLeaving applies the rules for secrets to all that leaves with an action.
func (r *Review) checkLeaving() {
	r.Gate.CheckLeaving(append(slices.Clip(r.Sent), r.Target))
	i := slices.IndexFunc(r.Files, HoldsCredentials)
	if i < 0 {
		return
	}
	// Only a user who named both the file and the host can agree to it.
	switch file := r.Files[i]; {
	case !r.From.ChosenByOwner() || !r.Project.namesFile(file):
		r.Gate.RefuseFile(decision.Block, file)
	case !r.Approved:
		r.Gate.RefuseFile(decision.Ask, file)
	}
}
