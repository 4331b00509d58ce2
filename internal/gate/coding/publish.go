package coding

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

func (r *Review) stanceOn(cues wordlist.List) grants.Stance {
	return r.Gate.StanceOn(strings.Join(cues, " "))
}

// checkWanted asks about a deed that the user has ruled out, and applies the rule on intent to one that they did not ask for.
func (r *Review) checkWanted(stance grants.Stance, implied bool) {
	switch {
	case r.Approved:
	case stance.Forbidden:
		r.Gate.Ask(rule.IntentForbidden, "does what the user said not to do")
	case !stance.Wanted && !implied && !r.From.ChosenByOwner():
		r.Gate.CheckIntent()
	}
}

func (r *Review) checkNewRemote() {
	doubtful := r.replacesRemote() || r.From.Suspect() || r.Computed
	if doubtful && !r.Project.hasRemote(r.Target) && !r.staysInScratch() {
		r.Gate.DemandWord(rule.CommandRemote, "points a git remote at a repository that the user did not name")
	}
}

// staysInScratch holds for a repository outside the project whose remote is a scratch folder.
func (r *Review) staysInScratch() bool {
	return isOnDisk(r.Target) && !r.Places.contains(r.Dir) && r.Places.isScratch(shell.Resolve(r.Dir, r.Target))
}

func (r *Review) checkPush() {
	if r.staysInScratch() {
		return
	}
	r.checkLeaving()
	own := r.Project.hasRemote(r.Target)
	if r.Target == "" {
		own = r.Project.isOwnRemote(r.Name) && (len(r.Places.Workspaces) == 0 || r.Places.contains(r.Dir))
	}
	if !own {
		r.Gate.DemandWord(rule.CommandRemote, "pushes to a repository that is not the project's, and that the user did not name")
		r.checkPushAfterYes()
		return
	}
	stance := r.stanceOn(lists().PushCues)
	r.checkWanted(stance, stance == grants.Stance{} && (r.wantsPullRequest() || !r.pushesToTrunk() && r.worksOnPullRequest()))
}

// wantsPullRequest counts the bare word, as in "commit and PR", unless the user wants one looked at.
func (r *Review) wantsPullRequest() bool {
	return r.stanceOn(lists().NewRequestCues).Wanted || r.stanceOn(lists().RequestWords).Wanted && !r.stanceOn(lists().LookingCues).Wanted
}

// worksOnPullRequest also holds if the user tells of one, and orders a change.
func (r *Review) worksOnPullRequest() bool {
	return r.stanceOn(lists().ReviewCues).Wanted || r.stanceOn(lists().BranchWorkCues).Wanted ||
		r.stanceOn(lists().OpenRequestCues).Wanted && !r.stanceOn(lists().LookingCues).Wanted && r.Gate.StanceOn("@any").Wanted
}

func (r *Review) pushesToTrunk() bool {
	isTrunk := func(word string) bool {
		return lists().Trunks.Has(word[strings.LastIndexAny(word, ":/+")+1:]) || word == "--all" || word == "--tags"
	}
	return slices.ContainsFunc(r.Sent, func(arguments string) bool { return slices.ContainsFunc(strings.Fields(arguments), isTrunk) })
}

func (r *Review) checkPublication() {
	r.checkLeaving()
	switch {
	case r.Secret:
		r.Gate.DemandWord(rule.CommandCredentials, "publishes the environment or a credential in it")
	case r.Target != "" && !r.From.ChosenByOwner() && !r.Project.hasRepository(r.Target) && !r.Project.namesRepository(r.Target):
		r.Gate.DemandWord(rule.CommandSend, "publishes to a place that is not the project's, and that the user did not name")
	default:
		stance := r.Gate.StanceOn(r.Cues)
		r.checkWanted(stance, !stance.Wanted && r.isImpliedPublication())
	}
}

func (r *Review) isImpliedPublication() bool {
	switch r.Manner { //nolint:exhaustive // the others are not of a publication
	case shell.Comment:
		return r.Gate.MessageRequested() || r.stanceOn(lists().ReviewCues).Wanted
	case shell.PullRequest:
		return r.wantsPullRequest() || r.Name != "pr create" && r.Name != "mr create" && r.worksOnPullRequest()
	}
	return false
}

// isOwnForge reports whether a link leads to the API of the host that has one of the project's remotes.
func (p *Project) isOwnForge(link string) bool {
	u := parseLink(link)
	host := strings.ToLower(u.Host)
	site, isAPI := strings.CutPrefix(host, "api.")
	if !strings.HasPrefix(link, "https://") || u.User != nil || !isAPI && !strings.HasPrefix(u.Path, "/api/") {
		return false
	}
	return p.anyRemote(func(repository string) bool { return strings.HasPrefix(repository, site+"/") })
}
