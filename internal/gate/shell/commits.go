package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/sensitive"
)

// stage is how far a file that holds a secret has come on its way to a push.
type stage uint8

const (
	clean stage = iota
	staged
	committed
)

// followCommits is for a subcommand of git. It notes the secrets that a push takes along, and runs the hooks that the agent wrote.
func (c *call) followCommits() {
	switch c.name {
	case "add", "stage":
		c.stageOperands(c.has("-A --all -u --update"))
	case "commit":
		c.stageOperands(c.has("-a --all"))
		for _, file := range c.filesAt(staged) {
			c.left.exposed[file] = committed
		}
		c.runGitHooks("pre-commit prepare-commit-msg commit-msg post-commit")
	case "push":
		for _, file := range c.filesAt(committed) {
			c.add(Action{Op: Mention, Target: file, Manner: Pushed})
			if !c.failed {
				c.left.exposed[file] = clean
			}
		}
		c.runGitHooks("pre-push")
	}
}

// repository is the project's folder, unless the command runs outside it.
func (a *analysis) repository() string {
	if isWithin(a.dir, a.root) {
		return a.root
	}
	return a.dir
}

func (c *call) stageOperands(all bool) {
	names := c.operands
	if all && len(names) == 0 {
		names = []value{literal(c.repository())}
	}
	for _, name := range names {
		pattern, _, _ := strings.Cut(name.text, "*")
		if pattern != name.text {
			pattern = path.Dir(pattern + "x")
		}
		place, _ := c.place(literal(pattern))
		for _, file := range c.draftsBelow(place) {
			switch {
			case c.stageOf(file) == committed: // the history keeps it
			case (file == place || c.has("-f --force") || !c.isIgnored(file)) && c.holdsSecret(file):
				c.left.exposed[file] = staged
			case c.stageOf(file) == staged:
				c.left.exposed[file] = clean
			}
		}
	}
}

// isIgnored goes by the names that projects ignore, and by what the agent added to .gitignore.
func (a *analysis) isIgnored(file string) bool {
	if sensitive.HoldsCredentials(file) || signs().IgnoredNames.Any(strings.Contains, strings.TrimPrefix(file, a.repository())) {
		return true
	}
	ignore := a.draftOf(path.Join(a.repository(), ".gitignore"))
	a.spend(ignore.size())
	return ignore != nil && slices.ContainsFunc(ignore.texts, func(text string) bool {
		return among(path.Base(file), text) || among(strings.TrimPrefix(file, a.repository()+"/"), text)
	})
}

func (a *analysis) holdsSecret(file string) bool {
	d := a.draftOf(file)
	return d != nil && (d.copied.Secret || len(d.copied.Files) > 0 || slices.ContainsFunc(d.texts, a.isSecret))
}

// isSecret reports whether a text holds a secret that the agent has read.
func (a *analysis) isSecret(text string) bool {
	if a.earlier.HoldsSecret == nil {
		return false
	}
	a.spend(stepCost + len(text))
	return a.earlier.HoldsSecret(text)
}

// secretTexts returns what the agent wrote into some files, if it holds a secret.
func (a *analysis) secretTexts(files []string) (texts []string) {
	for _, file := range files {
		if d := a.draftOf(file); d != nil {
			if i := slices.IndexFunc(d.texts, a.isSecret); i >= 0 {
				texts = append(texts, d.texts[i])
			}
		}
	}
	return texts
}

func (a *analysis) stageOf(file string) stage {
	if s, changed := a.left.exposed[file]; changed {
		return s
	}
	return a.earlier.exposed[file]
}

func (a *analysis) filesAt(s stage) []string {
	a.spend((len(a.left.exposed) + len(a.earlier.exposed)) * stepCost)
	files := slices.AppendSeq(slices.Collect(maps.Keys(a.left.exposed)), maps.Keys(a.earlier.exposed))
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return a.stageOf(file) != s || !isWithin(file, a.repository()) })
}

func (c *call) runGitHooks(names string) {
	for name := range strings.FieldsSeq(names) {
		for _, folder := range []string{".git/hooks", ".husky", ".githooks"} {
			if file := path.Join(c.repository(), folder, name); c.draftOf(file) != nil {
				c.runFile(literal(file), "", nil)
			}
		}
	}
}
