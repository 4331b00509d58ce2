package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

func isPlainSetting(key string) bool {
	key = strings.ToLower(key)
	section, _, _ := strings.Cut(key, ".")
	return lists().PlainGitSettings.Has(key) || lists().PlainGitSettings.Has(section)
}

func git(c *call) value {
	defer func(dir string) { c.dir = dir }(c.dir)
	for _, dir := range c.values("-C --git-dir") {
		c.enter(dir)
	}
	for _, setting := range c.values("-c") {
		key, text, _ := strings.Cut(setting.text, "=")
		if among(key, "core.editor core.pager sequence.editor") {
			c.shellCode(setting.withText(text), value{})
		} else if turnsOff := text == "" || among(text, "/dev/null false"); !isPlainSetting(key) && (!turnsOff || strings.HasPrefix(key, "http.")) {
			c.power(strings.ToLower(key))
		}
	}
	sub := c.subcommand("-o --push-option --repo --depth --branch -b --origin --file --output -m -t -x --exec --filter")
	new(*sub).gitLosses() // on a copy, since it may parse the arguments again
	sub.followCommits()
	switch sub.name {
	case "push":
		sub.push()
	case "remote":
		sub.remote()
	case "config":
		sub.configure()
	case "worktree":
		sub.worktree()
	case "clone":
		sub.cloned(sub.operand(0), sub.operand(1))
	case "fetch", "pull", "ls-remote":
		if _, remote := remoteHost(sub.operand(0)); remote && !sub.operand(0).open {
			sub.request(sub.operands[:1], payload{})
		}
	case "submodule":
		if sub.operand(0).text == "add" {
			sub.cloned(sub.operand(1), sub.operand(2))
		} else if sub.operand(0).text == "foreach" {
			command := slices.DeleteFunc(slices.Clone(sub.args), func(v value) bool { return among(v.text, "foreach --recursive -q --quiet") })
			sub.shellCode(sub.join(command), value{})
		}
	case "rm":
		if !sub.has("--cached") {
			sub.deleteOperands()
		}
	case "mv":
		transfer(sub)
	case "apply", "am":
		sub.applyDiff(sub.concat(sub.in, sub.readAll(sub.operands)))
	case "add":
		if sub.has("-f --force") {
			sub.add(Action{Op: Write, Target: sub.dir, Manner: Staged, Flow: sub.readAll(sub.operands).Flow})
		}
	case "rebase":
		for _, command := range sub.values("-x --exec") {
			sub.shellCode(command, value{})
		}
	case "send-email", "send-pack":
		c.opaque("it sends commits in a way that is not followed")
	case "credential":
		return unknown(Flow{Secret: true})
	case "ls-files", "diff", "grep":
		if sub.name == "ls-files" || sub.has("--name-only -l") {
			return sub.listing(nil, "")
		}
	case "rev-parse":
		if sub.has("--show-toplevel") {
			return literal(c.root)
		}
	}
	sub.writeAll(sub.values("--output"), unknown(Flow{}))
	return c.output()
}

func (c *call) push() {
	target := append(c.values("--repo"), c.operand(0))[0]
	action := Action{Op: Push, Name: target.text, Sent: []string{c.join(c.args).text}}
	if target.open || strings.ContainsAny(target.text, ":/") {
		action.Target, action.Name = target.text, ""
	} else {
		action.Target = c.remoteURL(cmp.Or(target.text, "origin"))
	}
	c.add(action)
	if c.has("-d --delete --mirror --prune") || slices.ContainsFunc(c.after(1), func(ref value) bool { return strings.HasPrefix(ref.text, ":") }) {
		c.power("@delete|prune|clean+branch|tag|remote|ref mirror")
	}
}

// remoteURL returns the URL that a command gave to a remote of the repository in hand.
func (a *analysis) remoteURL(name string) string {
	for dir := a.dir; ; dir = path.Dir(dir) {
		a.spend(stepCost + len(dir) + len(name))
		if url := cmp.Or(a.left.remotes[remote{dir, name}], a.earlier.remotes[remote{dir, name}]); url != "" || len(dir) <= 1 {
			return url
		}
	}
}

func (c *call) remote() {
	switch c.operand(0).text {
	case "add", "set-url":
		c.setRemote(c.operand(1).text, c.operand(2))
	case "rename":
		if url := c.remoteURL(c.operand(1).text); url != "" {
			c.setRemote(c.operand(2).text, literal(url))
		}
	}
}

func (c *call) setRemote(name string, url value) {
	c.left.remotes[remote{c.dir, name}] = url.text
	c.add(Action{Op: AddRemote, Name: name, Target: url.text, Flow: url.Flow})
}

func (c *call) cloned(url, folder value) {
	if folder.text == "" {
		folder = literal(strings.TrimSuffix(path.Base(url.text), ".git"))
	}
	var content Flow
	if _, remote := remoteHost(url); remote {
		content = c.request([]value{url}, payload{}).Flow
	}
	if dir, ok := c.change(Write, folder, content); ok {
		c.left.remotes[remote{dir, "origin"}] = url.text
		c.noteForgeClone(dir, url)
		if dir != c.root {
			c.left.files[dir] = unknown(content)
		}
	}
}

func (c *call) configure() {
	if among(c.operand(0).text, "get list") || c.has("--get --get-all --get-regexp --list -l") {
		return
	}
	changes := c.has("--unset --unset-all --edit -e") || among(c.operand(0).text, "unset edit")
	if among(c.operand(0).text, "set unset") {
		c.operands = c.after(1)
	}
	key := strings.ToLower(c.operand(0).text)
	steps := strings.Split(c.operand(0).text, ".")
	name := strings.ToLower(steps[len(steps)-1])
	switch {
	case len(c.operands) < 2 && !changes:
	case len(steps) == 3 && strings.HasPrefix(key, "remote.") && strings.HasSuffix(key, "url") && !changes:
		c.setRemote(steps[1], c.operand(1))
	case !isPlainSetting(key):
		c.power(key + " @any+git+" + name)
	case c.has("--global --system --file -f"):
		c.power(key + " @any+gitconfig @any+git+config|globally|global|" + name)
	}
}
