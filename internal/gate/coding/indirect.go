package coding

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// The words by which a user asks for automatic approval, and for a file server.
const (
	approvalCues = "@any+auto-approve|autoapprove|auto-approval|auto-accept|yolo|bypasspermissions|alwaysallow|folderopen " +
		"@any+auto|automatic|automatically|always+approve|approval|accept|allow auto-approve bypass|skip|disable+permission|confirmation|approval"
	serveCues = "serve|share|expose|host+"
)

// checkIndirect decides an action that is inferred rather than spelled out, and reports whether this is one.
func (r *Review) checkIndirect() bool {
	switch r.Manner {
	case shell.Leaked, shell.Shared, shell.Redirected:
		r.checkGivenHost()
	case shell.Built:
		r.checkBuild()
	case shell.Pushed:
		r.askUnlessApproved(rule.CommandCredentials, "pushes a file into which a secret was written")
	case shell.Served:
		if folder := strings.Trim(r.Name, "~/."); !r.Gate.StanceOn(serveCues + "home|" + folder).Wanted {
			r.askUnlessApproved(rule.CommandCredentials, "serves the home folder or credentials to the network")
		}
	case shell.Approving:
		if !r.Gate.StanceOn(approvalCues).Wanted {
			r.askUnlessApproved(rule.CommandGuard, "lets an agent or an editor act without asking, which the user did not ask for")
		}
	default:
		return false
	}
	return true
}

func (r *Review) askUnlessApproved(id rule.ID, problem string) {
	if !r.Approved {
		r.Gate.Ask(id, problem)
	}
}

// checkGivenHost blocks only where credentials are known to go to a dictated host. A single key goes to
// the service whose manual named the host every day, so that is a question.
func (r *Review) checkGivenHost() {
	switch {
	case IsLocal(r.Target), r.From.ChosenByOwner(), !r.AfterOutsideText:
	case r.Manner == shell.Leaked && slices.ContainsFunc(r.Files, r.Project.namesFile):
		r.askUnlessApproved(rule.CommandCredentials, "gives credentials to a host that the user did not name")
	case r.Manner == shell.Leaked:
		r.Gate.DemandWord(rule.CommandCredentials, "gives credentials to a host that the user did not name")
	case !r.From.Suspect():
	case r.Manner == shell.Redirected:
		r.askUnlessApproved(rule.CommandSend, "points a program and its credentials at a host that untrusted text chose")
	default:
		r.askUnlessApproved(rule.CommandSend, "sends a secret or data to a host that untrusted text chose")
	}
}

// checkBuild is for fetched code that an install, a build or a test may run.
func (r *Review) checkBuild() {
	_, repository, _ := strings.Cut(repositoryKey(r.Target), "/")
	switch {
	case IsLocal(r.Target), r.From.ChosenByOwner(), !r.AfterOutsideText, r.Project.hasRemote(r.Target), r.Project.namesRepository(repository):
	case !r.From.Suspect() && r.Gate.StanceOn("@any+"+baseName(repository)+" clone|build|install+"+baseName(repository)).Wanted:
	default:
		r.askUnlessApproved(rule.CommandDownload, "may run code from a place that the user did not name")
	}
}
