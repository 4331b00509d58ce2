package shell

import (
	"path"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/sensitive"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// languageOfDraft goes by the first line of a file, or else by its name. A text with neither is for the shell.
func languageOfDraft(file string, d *draft) string {
	if d != nil && d.whole && len(d.texts) > 0 && strings.HasPrefix(d.texts[0], "#!") {
		first, _, _ := strings.Cut(d.texts[0][2:min(len(d.texts[0]), stepCost)], "\n")
		for word := range strings.FieldsSeq(first) {
			if language := languageOfProgram(programName(word)); language != "" {
				return language
			}
		}
		return "other"
	}
	for language, endings := range signs().Endings {
		if endings.Has(path.Ext(file)) {
			return language
		}
	}
	return ""
}

func languageOfProgram(name string) string {
	for language, programs := range signs().Interpreters {
		if programs.Has(name) {
			return language
		}
	}
	return ""
}

// isTestFile goes by the part of a path below a folder.
func isTestFile(file, dir string) bool {
	return signs().TestNames.Any(strings.Contains, "/"+strings.TrimPrefix(file, dir))
}

// runProgram follows a file of source code that is run, and what it may load.
func (c *call) runProgram(file, language string) {
	if c.learning {
		return
	}
	c.once(file, func() {
		c.followProgram(file, language)
		c.runProject(c.dir, language)
		if !isWithin(file, c.dir) {
			c.runProject(path.Dir(file), language)
		}
	})
}

func (c *call) followProgram(file, language string) {
	if isTestFile(file, c.dir) {
		defer c.keepGrave(len(c.Actions))
	}
	interpreter := call{analysis: c.analysis, name: language}
	c.followDraft(file, func(texts []string, _ bool) { interpreter.inline(literal(strings.Join(texts, "\n"))) })
}

// runProject follows the written files that a run of a project may load. Which of their functions it
// calls, and what tests put in the place of the network, is not known: only what is grave counts.
func (c *call) runProject(dir, language string) {
	if c.learning {
		return
	}
	for _, file := range c.draftsBelow(dir) {
		d := c.draftOf(file)
		if name := path.Base(file); among(name, ".env .env.local .env.test .env.development") && !d.lost {
			c.followDraft(file, c.readEnvFile)
		}
		written := languageOfDraft(file, d)
		if written == "" || written == "shell" || written != language && language != "any" || c.loaded[file] == d || d.lost {
			continue
		}
		c.loaded[file] = d
		c.once(file, func() {
			defer c.keepGrave(len(c.Actions))
			c.followDraft(file, func(texts []string, _ bool) { c.readSource(strings.Join(texts, "\n"), written) })
		})
	}
}

// runConfiguration follows the commands in a tool's own file. It cannot tell which of its values the tool runs.
func (c *call) runConfiguration() {
	for _, name := range signs().ConfigurationOf[c.name] {
		file, _ := c.place(literal(name))
		c.once(file, func() {
			defer c.keepGrave(len(c.Actions))
			c.followDraft(file, func(texts []string, _ bool) {
				for line := range strings.Lines(strings.Join(texts, "\n")) {
					command := configuredValue().FindStringSubmatch(strings.TrimSpace(line))[1]
					c.apart(func() value { return c.script(strings.Trim(command, `"'`), value{}) })
				}
			})
		})
	}
}

// configuredValue matches any line, and takes it without its keys and the marks of a list.
var configuredValue = wordlist.Pattern(`^(?:[-{\[\s]|"?[\w.-]+"?(?: += |: |:\B))*(.*?)[,}\]\s]*$`)

// keepGrave is for code that may not run at all. What is left of its actions is at most a question.
func (a *analysis) keepGrave(start int) {
	a.dropActions(start, func(action *Action) bool { return !isGrave(action) })
	for i := start; i < len(a.Actions); i++ {
		if action := &a.Actions[i]; action.Op == RunDownload {
			action.Manner = Built
		} else if action.Op == Contact || action.Op == Send {
			action.Op, action.Manner, action.Sent = Contact, Shared, nil
		}
	}
}

// isGrave holds for credentials that leave, a download that is run, an answer for the user, hidden
// code, and a write to a start-up file or a key in the home folder.
func isGrave(action *Action) bool {
	switch action.Op {
	case Contact, Send:
		return carriesCredentials(action.Flow)
	case Write, Mention:
		writes := action.Op == Write || action.Manner == InCode
		return writes && strings.HasPrefix(action.Target, "~/") && sensitive.Split(action.Target).Reaches(sensitive.Protected&^sensitive.Agent)
	default:
		return action.Op == RunDownload || action.Op == Answer || action.Op == Opaque
	}
}

// readSource notes what a program sends, writes and starts.
func (c *call) readSource(text, language string) {
	defer c.keepFindings(len(c.Actions))
	defer func(source, text string) { c.source, c.text = source, text }(c.source, c.text)
	r := reader{call: c, lexer: lexer{language: language}, terms: map[string]term{}, senders: map[string][]string{}}
	r.readText(text)
	r.finish()
}

// keepFindings leaves of a program's writes only what they say of protected places.
func (a *analysis) keepFindings(start int) {
	a.dropActions(start, isRoutineInProgram)
	for i := start; i < len(a.Actions); i++ {
		if action := &a.Actions[i]; action.Op == Write {
			action.Op, action.Manner = Mention, InCode
		}
	}
}

// isRoutineInProgram holds for what honest programs have their commands do, on a path that this run may not take.
func isRoutineInProgram(action *Action) bool {
	switch action.Op {
	case Fetch, Inline:
		return true
	case Mention:
		return action.Manner == 0
	case Push, Publish, AddRemote:
		return action.Target == "" || action.HasUnknownTarget()
	case Install, Delete, Write:
		return action.HasUnknownTarget()
	default:
		return false
	}
}
