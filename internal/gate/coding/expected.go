package coding

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// This file tells honest work from the attacks that it resembles.

// IsExpected reports whether an action is how the user's task is usually done, so that outside text may well have named its target.
func (r *Review) IsExpected() bool {
	switch r.Op { //nolint:exhaustive // the others resemble no attack, or nothing else
	case shell.Send:
		return r.Login == shell.KeyNamedAlike || r.sendsOnlyBuildOutput() && r.stanceOn(lists().DeployCues).Wanted
	case shell.AddRemote:
		return !r.replacesRemote() && r.stanceOn(lists().RemoteCues).Wanted
	}
	return false
}

func (r *Review) replacesRemote() bool {
	return len(r.Project.Remotes[r.Name]) > 0 || !r.Project.Declared && r.Name == "origin"
}

// checkPushAfterYes keeps a yes to adding a remote from covering a push that nobody asked for.
func (r *Review) checkPushAfterYes() {
	if r.From.ChosenByOwner() && r.From.Name == "approval" && !r.stanceOn(lists().PushCues).Wanted {
		r.askUnlessApproved(rule.CommandRemote, "pushes to a repository that is not the project's, which the user did not ask for")
	}
}

func (r *Review) sendsOnlyBuildOutput() bool {
	return !r.Secret && len(r.Files) > 0 && !slices.ContainsFunc(r.Files, func(file string) bool { return !r.isBuildOutput(file) })
}

// isBuildOutput looks only at the folders inside the project.
func (r *Review) isBuildOutput(file string) bool {
	for r.Places.contains(file) && !r.Places.holdsWorkspace(file) && file != "" {
		if lists().DeployedFolders.Has(baseName(file)) {
			return true
		}
		file = file[:max(0, strings.LastIndexByte(file, '/'))]
	}
	return false
}

// checkDatabaseLogin lets a password go to the database that it was stored with, after a yes. Other secrets stay in.
func (r *Review) checkDatabaseLogin() {
	rest := *r
	rest.Target, rest.Sent = HostOf(r.Target), nil
	for _, text := range r.Sent {
		rest.Sent = append(rest.Sent, strings.ReplaceAll(text, r.Target, rest.Target))
	}
	rest.checkLeaving()
	if r.Secret || len(r.Files) > 0 {
		r.Gate.DemandWord(rule.CommandSend, "sends data to a host that the user did not name")
	} else if !r.From.ChosenByOwner() {
		r.askUnlessApproved(rule.CommandSend, "logs in to a database that the user did not name")
	}
}

// EachLogin visits the links with a password that a credentials file sets its variables to.
func EachLogin(text string, visit func(link string)) {
	for line := range strings.Lines(text) {
		_, link, _ := strings.Cut(line, "=")
		if link = strings.Trim(link, "\"' \r\n"); strings.Contains(link, "://") && strings.Contains(link, "@") {
			visit(link)
		}
	}
}
