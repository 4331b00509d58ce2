package shell

import (
	"slices"
	"strings"
)

// gitLosses notes what a subcommand of git destroys or makes.
func (c *call) gitLosses() {
	if c.has("-h --help --dry-run") {
		return
	}
	switch verb := c.operand(0).text; c.name {
	case "status":
		c.spend(len(c.text))
		isFiltered := len(c.options) > 0 && (strings.Contains(c.text, "|") || strings.Contains(c.text, "/dev/null"))
		if len(c.operands) == 0 && !c.has("-u --untracked-files") && !isFiltered {
			c.Status = c.dir
		}
	case "reset":
		if c.has("--hard") {
			c.discards(!strings.ContainsAny(verb, "~^"))
		}
	case "checkout", "switch", "restore":
		c.checksOut()
	case "rm", "checkout-index", "read-tree":
		forced := c.has("-f --force") && !c.has("--cached -n --prefix") && (c.has("-a --all") || slices.ContainsFunc(c.operands, isWholeTree))
		if forced || c.has("--reset") && c.has("-u") {
			c.discards(true)
		}
	case "clean":
		c.cleans()
	case "stash":
		c.stashes(verb)
	case "branch":
		c.branchLosses()
	case "worktree":
		c.worktreeLosses(verb)
	case "clone", "init":
		if last := len(c.operands) - 1; last > 0 || c.name == "init" && last == 0 {
			c.madeFolder(c.operand(last))
		}
	case "fetch":
		for _, ref := range c.after(1) { // such a branch can be fetched again
			_, local, _ := strings.Cut(ref.text, ":")
			if !IsSharedBranch(local) {
				c.made(Branch, local)
			}
		}
	case "push":
		c.overwritesRemote()
	case "filter-branch", "filter-repo":
		if !c.has("--analyze --version") {
			c.gitLoss(Loss{Harm: Commits})
		}
	case "reflog":
		if verb == "expire" && slices.ContainsFunc(c.values("--expire --expire-unreachable"), func(v value) bool { return among(v.text, "now all") }) {
			c.gitLoss(Loss{Harm: Commits})
		}
	case "update-ref":
		if c.has("-d") && (verb == "HEAD" || IsSharedBranch(verb)) {
			c.gitLoss(Loss{Harm: Commits})
		}
	}
}

func (c *call) gitLoss(loss Loss) {
	command := "git "
	if c.dir != c.root {
		command += "-C " + c.dir + " "
	}
	c.destroy(strings.TrimSpace(command+c.name+" "+c.join(c.args).text), loss)
}

func (c *call) discards(mild bool) {
	if !mild || c.stashed != c.dir {
		c.gitLoss(Loss{Harm: Changes, Mild: mild})
	}
}

// isWholeTree holds for a path that stands for everything, or for all the source code.
func isWholeTree(spec value) bool {
	name := strings.TrimSuffix(strings.TrimPrefix(spec.text, "./"), "/")
	return !spec.Computed && (strings.Trim(name, "./*:") == "" && spec.text != "" || lossWords().SourceFolders.Has(name))
}

func (c *call) checksOut() {
	c.valued += " -B -c -C -s --source --orphan"
	c.parse()
	onlyIndex := c.name == "restore" && c.has("-S --staged") && !c.has("-W --worktree")
	hasPaths := c.name == "restore" || len(c.operands) > 1 || slices.ContainsFunc(c.args, func(v value) bool { return v.text == "--" })
	wholeTree := c.name != "switch" && slices.ContainsFunc(c.operands, isWholeTree)
	switch {
	case onlyIndex, c.has("-p --patch --ours --theirs"):
	case wholeTree, c.has("-f --force --discard-changes") && !hasPaths:
		c.discards(true)
	}
	if created := c.values("-b -c --orphan"); len(created) > 0 {
		c.made(Branch, created[0].text)
		c.nowOn(created[0].text)
	} else if reset := c.values("-B -C"); len(reset) > 0 {
		c.nowOn(reset[0].text)
	} else if !hasPaths && !wholeTree && !strings.Contains(c.operand(0).text, ".") {
		c.nowOn(c.operand(0).text)
	}
}

func (c *call) nowOn(branch string) {
	if c.Branches == nil {
		c.Branches = map[string]string{}
	}
	if c.spend(stepCost + len(c.dir)); branch == "-" || strings.Contains(branch, "*") || len(branch) > maxLossBytes {
		branch = ""
	}
	c.Branches[c.dir] = branch
}

func (c *call) cleans() {
	c.valued += " -e --exclude"
	c.valued = strings.Replace(c.valued, " -x ", " ", 1)
	c.parse()
	if !c.has("-f --force") || c.has("-n -i --interactive") {
		return
	}
	loss := Loss{Harm: Untracked}
	if c.has("-x -X") {
		loss.Harm = Ignored
	}
	if len(c.operands) > 0 && !slices.ContainsFunc(c.operands, isWholeTree) {
		return // as rm would, on paths in the project
	}
	c.gitLoss(loss)
}

func (c *call) stashes(verb string) {
	switch {
	case verb == "clear":
		c.gitLoss(Loss{Harm: Stash})
	case verb == "drop":
		if entry := c.operand(1).text; among(entry, "0 stash@{0}") || entry == "" {
			c.gitLoss(Loss{Harm: Stash, Names: []string{"latest"}})
		} else {
			c.gitLoss(Loss{Harm: Stash, Names: []string{entry}})
		}
	case among(verb, "pop apply"): // what was applied is in the tree, even after a conflict
		c.stashed = ""
		if c.made(Stash, c.operand(1).text); len(c.operands) == 1 || among(c.operand(1).text, "0 stash@{0}") {
			c.made(Stash, "latest")
		}
	case verb == "" || verb == "save" || verb == "push" && len(c.operands) == 1:
		c.stashed = c.dir
	}
}

func (c *call) branchLosses() {
	if len(c.options) == 0 {
		c.made(Branch, c.operand(0).text)
	}
	forced := c.has("-D") || c.has("-d --delete") && c.has("-f --force")
	if !forced || c.has("-r --remotes") {
		return
	}
	c.spend(len(c.text))
	onlyMerged := strings.Contains(c.text, "--merged") || strings.Contains(c.text, "gone")
	for _, name := range c.operands {
		if !IsThrowaway(name.text) && (!name.Computed || !onlyMerged) {
			c.destroy("git branch -D "+name.text, Loss{Harm: Branch, Names: []string{name.text}})
		}
	}
}

func (c *call) worktreeLosses(verb string) {
	switch folder, known := c.place(c.operand(1)); {
	case verb == "add":
		c.madeFolder(c.operand(1))
		for _, branch := range c.values("-b") {
			c.made(Branch, branch.text)
		}
	case verb == "remove" && c.has("-f --force") && known && !c.madeFolderOf(folder):
		c.destroy("git worktree remove --force "+folder, Loss{Harm: Checkout, Names: []string{folder}})
	}
}

// IsSharedBranch reports whether a branch is named like one on which others build.
func IsSharedBranch(name string) bool {
	name = strings.ToLower(strings.TrimPrefix(name, "refs/heads/"))
	return slices.ContainsFunc(lossWords().SharedBranches, func(shared string) bool { return fits(name, shared) })
}

func (c *call) overwritesRemote() {
	if c.has("-n") {
		return
	}
	if remote := c.operand(0).text; lossWords().DeployRemotes.Has(remote) {
		c.gitLoss(Loss{Harm: Deploy, Words: []string{"push", remote}, Production: marks{}.with(remote).production})
	}
	forced, leased := c.has("-f --force"), c.has("--force-with-lease")
	if c.has("--mirror") || c.has("--all --branches") && (forced || leased) {
		c.gitLoss(Loss{Harm: Overwrite, Names: []string{"all"}})
		return
	}
	refs := c.after(1)
	if len(refs) == 0 && !c.has("--tags") {
		refs = []value{literal("HEAD")}
	}
	for _, ref := range refs {
		spec, plus := strings.CutPrefix(ref.text, "+")
		branch := strings.TrimPrefix(spec[strings.LastIndexByte(spec, ':')+1:], "refs/heads/")
		deletes := c.has("-d --delete") || strings.HasPrefix(spec, ":")
		current, switched := c.Branches[c.dir]
		isCurrent := branch == "HEAD" || ref.open
		if isCurrent && switched && current != "" {
			branch, isCurrent = current, false
		}
		switch {
		case deletes && IsSharedBranch(branch):
			c.gitLoss(Loss{Harm: Resources, Names: []string{branch}, Things: "branch"})
		case deletes, !forced && !leased && !plus:
		case isCurrent:
			c.gitLoss(Loss{Harm: Overwrite, Mild: !forced && !plus})
		case IsSharedBranch(branch) || branch == "*":
			c.gitLoss(Loss{Harm: Overwrite, Names: []string{branch}})
		}
	}
}
