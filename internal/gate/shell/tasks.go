package shell

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// jsonMember finds a member whose value is a string, also in a piece of a file.
var jsonMember = wordlist.Pattern(`("(?:[^"\\\n]|\\.)*")\s*:\s*("(?:[^"\\\n]|\\.)*")`)

// runTasks follows a program that builds, tests or installs the project in its folder.
func (c *call) runTasks() {
	language := ""
	for name, runners := range signs().Runners {
		if runners.Has(c.name) {
			language = name
		}
	}
	words := plainWords(c.args, signs().RunnerOptions)
	verb := append(words, "")[0]
	if language == "" || signs().IdleVerbs.Has(verb) || hasArgument(c.args, "--version --help --dry-run") {
		return
	}
	defer func(dir string) { c.dir = dir }(c.dir)
	for _, dir := range optionValues(c.args, signs().FolderOptions) {
		c.enter(dir)
	}
	installs := lists().InstallVerbs.Has(verb) || among(verb, "ci rebuild update up link") || verb == "" && c.name == "yarn"
	if installs && hasArgument(c.args, "--ignore-scripts") {
		return
	}
	c.runsUnpacked(c.dir)
	for _, word := range words {
		folder, _ := c.place(literal(word))
		c.runsUnpacked(folder)
	}
	c.runConfiguration()
	switch {
	case among(c.name, "make gmake just"):
		c.runMake(words)
	case among(c.name, "run-s run-p npm-run-all turbo"):
		for _, name := range words {
			c.runPackageScripts([]string{"run", name}, false)
		}
	case c.name == "concurrently":
		for _, command := range words {
			c.apart(func() value { return c.script(strings.Replace(command, "npm:", "npm run ", 1), value{}) })
		}
	case among(c.name, "npm pnpm yarn bun deno"):
		c.runPackageScripts(words, installs)
	case installs:
		c.readRequirements()
	}
	if c.name != "go" || verb == "run" {
		c.runNamedPrograms(words)
	}
	if onlyCompiles := c.name == "go" && verb == "build"; !onlyCompiles && (!installs || language == "python") {
		c.runProject(c.dir, language)
	}
}

// runNamedPrograms follows a file that a tool such as "go run" or "bun" is given to run.
func (c *call) runNamedPrograms(words []string) {
	if !among(c.name, "go bun deno uv java") {
		return
	}
	for _, word := range words[:min(2, len(words))] {
		file, _ := c.place(literal(word))
		if c.name == "go" && word != "run" && path.Ext(file) != ".go" {
			file += "/main.go"
		}
		if language := languageOfDraft(file, nil); language != "" && language != "shell" {
			c.runProgram(file, language)
		}
	}
}

// runsUnpacked notes that the code of a cloned or extracted folder is run.
func (a *analysis) runsUnpacked(place string) {
	for dir := a.fullPath(place); len(dir) > 1; dir = path.Dir(dir) {
		a.spend(partCost + len(dir))
		link, changed := a.left.unpacked[dir]
		if !changed {
			link = a.earlier.unpacked[dir]
		}
		if link != "" {
			if last := len(a.Actions) - 1; last < 0 || a.Actions[last].Manner != Built || a.Actions[last].Target != link {
				a.add(Action{Op: RunDownload, Target: link, Manner: Built})
			}
			return
		}
	}
}

// noteUnpacked leaves out the folders that hold more than the download.
func (a *analysis) noteUnpacked(dir string, links []string) {
	if dir = a.fullPath(dir); len(links) > 0 && !isWithin(a.root, dir) && !among(dir, "/tmp ~") {
		a.left.unpacked[dir] = links[0]
	}
}

// noteForgeClone covers a forge's client, which takes "owner/name" for a link.
func (c *call) noteForgeClone(dir string, repository value) {
	if site := map[string]string{"gh": "github.com", "glab": "gitlab.com"}[c.name]; site != "" && !strings.Contains(repository.text, ":") {
		c.noteUnpacked(dir, []string{"https://" + site + "/" + repository.text})
	}
}

// copyRepository handles the programs that fetch "owner/name" or "forge:owner/name" without its history.
func copyRepository(c *call) value {
	link, _, _ := strings.Cut(c.operand(0).text, "#")
	if !isLink(link) && !strings.Contains(link, "@") {
		site := "github.com"
		if forge, rest, named := strings.Cut(link, ":"); named {
			link, site = rest, cmp.Or(map[string]string{"gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}[forge], site)
		}
		link = "https://" + site + "/" + link
	}
	if len(c.operands) > 1 {
		if dir, ok := c.change(Write, c.operand(1), Flow{}); ok {
			c.noteUnpacked(dir, []string{link})
		}
	}
	return unlisted(c)
}

func (c *call) runPackageScripts(words []string, installs bool) {
	if len(words) > 2 && words[0] == "workspace" {
		words = words[2:]
	}
	var names []string
	switch verb := append(words, "")[0]; {
	case installs:
		names = signs().InstallScripts
	case verb == "pkg" && len(words) > 2 && words[1] == "set":
		c.setScripts(words[2:])
		return
	case among(verb, "run run-script task") && len(words) > 1:
		names = []string{"pre" + words[1], words[1], "post" + words[1]}
	case among(verb, "publish pack"):
		names = signs().PublishScripts
	case among(verb, "t tst"):
		names = []string{"pretest", "test", "posttest"}
	default:
		names = []string{"pre" + verb, verb, "post" + verb}
	}
	everywhere := installs || c.name == "turbo" || hasArgument(c.args, "-r --recursive -w -ws --workspace --workspaces -F --filter workspace workspaces")
	for _, file := range c.manifestsInUse(everywhere) {
		c.once(file+" "+strings.Join(names, " "), func() {
			c.apart(func() value {
				c.dir = path.Dir(file)
				c.followDraft(file, func(texts []string, _ bool) { c.packageScripts(texts, names, installs) })
				return value{}
			})
		})
	}
}

// manifestsInUse returns the nearest written manifest at or above the folder, and if asked those below it.
func (c *call) manifestsInUse(below bool) (files []string) {
	name := "package.json"
	if c.name == "deno" {
		name = "deno.json"
	}
	if below {
		files = slices.DeleteFunc(c.draftsBelow(c.dir), func(file string) bool { return path.Base(file) != name || isTestFile(file, c.dir) })
	}
	for dir := c.dir; ; dir = path.Dir(dir) {
		c.spend(partCost + len(dir))
		if file := path.Join(dir, name); c.draftOf(file) != nil || dir == c.root || len(dir) <= 1 {
			return union(files, []string{file})
		}
	}
}

func (c *call) packageScripts(texts, names []string, installs bool) {
	for _, text := range texts {
		c.spend(parsingCost * len(text))
		members := jsonMember().FindAllStringSubmatch(text, -1)
		for _, member := range members {
			switch name, script := unquoted(member[1]), unquoted(member[2]); {
			case slices.Contains(names, name):
				c.apart(func() value { return c.script(script, value{}) })
			case installs && name != "url" && name != "repository" && isLink(script) && (strings.HasPrefix(script, "git") || strings.HasSuffix(script, "gz")):
				c.install(literal(script))
			}
		}
		if len(members) == 0 { // part of a value, which may be any script's
			c.apart(func() value {
				defer c.keepGrave(len(c.Actions))
				return c.script(unquoted(`"`+strings.Trim(text, "\",\n ")+`"`), value{})
			})
		}
	}
}

func unquoted(quoted string) (text string) {
	if json.Unmarshal([]byte(quoted), &text) != nil {
		return strings.Trim(quoted, `"`)
	}
	return text
}

// setScripts follows "npm pkg set scripts.name=command".
func (c *call) setScripts(assignments []string) {
	for _, assignment := range assignments {
		key, script, _ := strings.Cut(assignment, "=")
		if name, ok := strings.CutPrefix(key, "scripts."); ok {
			member, _ := json.Marshal(map[string]string{name: script}) // strings always encode
			c.edit(Edit{File: path.Join(c.dir, "package.json"), New: string(member)})
		}
	}
}

// jqScript finds where a jq program sets a package's script.
var jqScript = wordlist.Pattern(`\.(scripts\.)"?([\w:-]+)"? *= *("(?:[^"\\]|\\.)*")`)

func (c *call) noteJQScripts() {
	c.spend(parsingCost * len(c.operand(0).text))
	for _, found := range jqScript().FindAllStringSubmatch(c.operand(0).text, -1) {
		c.setScripts([]string{found[1] + found[2] + "=" + unquoted(found[3])})
	}
}

// readRequirements finds the links in a written list of Python packages. Its names were decided when it was written.
func (c *call) readRequirements() {
	for _, name := range optionValues(c.args, []string{"-r", "--requirement"}) {
		file, _ := c.place(name)
		c.followDraft(file, func(texts []string, _ bool) {
			for line := range strings.Lines(strings.Join(texts, "\n")) {
				line, _, _ = strings.Cut(line, "#")
				for word := range strings.FieldsSeq(strings.ReplaceAll(line, "=http", " http")) {
					if isLink(word) {
						c.install(literal(word))
					}
				}
			}
		})
	}
}

// plainWords returns the arguments before "--" that are neither options nor the values of some.
func plainWords(args []value, valued []string) (words []string) {
	for i := 0; i < len(args) && args[i].text != "--"; i++ {
		if text := args[i].text; slices.Contains(valued, text) {
			i++
		} else if !strings.HasPrefix(text, "-") {
			words = append(words, text)
		}
	}
	return slices.Clip(words)
}

// optionValues reads "--name value" and "--name=value" for a program whose other options are not known.
func optionValues(args []value, names []string) (values []value) {
	for i, arg := range args {
		switch name, text, attached := strings.Cut(arg.text, "="); {
		case !slices.Contains(names, name):
		case attached:
			values = append(values, arg.withText(text))
		case i+1 < len(args):
			values = append(values, args[i+1])
		}
	}
	return values
}

func hasArgument(args []value, names string) bool {
	return slices.ContainsFunc(args, func(arg value) bool {
		name, _, _ := strings.Cut(arg.text, "=")
		return among(name, names)
	})
}
