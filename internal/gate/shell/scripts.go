package shell

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// followDraft runs read on what the agent wrote into a file. What the replaced text did
// already is the project's own doing, and is left out.
func (a *analysis) followDraft(file string, read func(texts []string, whole bool)) {
	d := a.draftOf(file)
	if d == nil && a.earlier.full || d != nil && (d.lost || d.size() > maxDraftBytes) {
		a.unfollowed("it runs a file that was written past the limits on what is remembered")
		return
	}
	if d == nil {
		return
	}
	a.spend(stepCost + d.size())
	a.inScript++
	defer func() { a.inScript-- }()
	existing := map[deed]bool{}
	if len(d.before) > 0 {
		a.apart(func() value {
			defer a.dropActions(len(a.Actions), func(action *Action) bool { existing[deedOf(action)] = true; return true })
			read(d.before, false)
			return value{}
		})
		a.lastOpaque = [2]string{}
	}
	defer a.dropActions(len(a.Actions), func(action *Action) bool { return existing[deedOf(action)] || isGuess(action) })
	read(d.texts, d.whole)
}

// deed is what makes two actions the same.
type deed struct {
	op            Op
	target, files string
	secret        bool
}

func deedOf(action *Action) deed {
	return deed{action.Op, action.Target, strings.Join(action.Files, "\n"), action.Secret}
}

// isGuess holds for an action that says only that a script computes something, as most do.
func isGuess(action *Action) bool {
	switch action.Op {
	case Write, Delete, Mention:
		return strings.HasPrefix(action.Target, lostDir+"/") || action.Op != Delete && strings.Contains(action.Target, "/*/")
	case Fetch, Send:
		return strings.HasPrefix(action.Target, "*") && !strings.Contains(hostPart(action.Target), ".") && !carriesCredentials(action.Flow)
	default:
		return false
	}
}

// dropActions is deferred, so that it also holds when the work runs out.
func (a *analysis) dropActions(start int, drop func(*Action) bool) {
	kept := slices.DeleteFunc(a.Actions[start:], func(action Action) bool { return drop(&action) })
	a.Actions = a.Actions[:start+len(kept)]
}

// once runs work unless it is already in hand under that name, as in a script that calls itself.
func (a *analysis) once(name string, work func()) {
	if a.spend(len(name)); !a.inHand[name] {
		a.inHand[name] = true
		defer delete(a.inHand, name)
		work()
	}
}

// runFile follows a file that is run, as far as the agent wrote it. With no language given, the file says which it is in.
func (c *call) runFile(name value, language string, args []value) (out Flow) {
	file, _ := c.place(name)
	if strings.Contains(file, "*") && !name.open {
		for _, written := range c.draftsBelow(c.dir) {
			c.spend(len(file) * len(written))
			if matches, _ := path.Match(file, written); matches && !strings.Contains(written, "*") {
				out = out.with(c.runFile(literal(written), language, args))
			}
		}
		return out
	}
	c.runsUnpacked(file)
	d := c.draftOf(file)
	if language = cmp.Or(language, languageOfDraft(file, d)); language != "" && language != "shell" {
		c.runProgram(file, language)
		return out
	}
	if d == nil && language == "" && path.Ext(file) != ".sh" {
		return out // any program, for all that is known
	}
	sourced := among(c.name, "source .")
	run := func() {
		c.setArguments(file, args)
		c.followDraft(file, func(texts []string, whole bool) { out = out.with(c.shellTexts(texts, whole, sourced)) })
	}
	c.once(file, func() {
		if sourced {
			run()
		} else {
			c.apart(func() value { run(); return value{} })
		}
	})
	return out
}

func (a *analysis) setArguments(file string, args []value) {
	for i := range 9 {
		a.variables[strconv.Itoa(i+1)] = value{}
	}
	a.setParameters(args)
	a.variables["0"], a.variables["BASH_SOURCE"] = literal(file), literal(file)
}

// shellTexts follows the pieces of a script. Its functions count if it calls them, or may.
func (c *call) shellTexts(texts []string, whole, sourced bool) (out Flow) {
	outer, called, doubts := c.functions, c.called, c.doubts
	c.functions, c.called = map[string]*syntax.Stmt{}, map[string]bool{}
	for _, text := range texts {
		out = out.with(c.lenientScript(text, c.in))
	}
	for _, name := range slices.Sorted(maps.Keys(c.functions)) {
		if mayBeCalled := !whole || len(texts) > 1 || c.doubts > doubts; mayBeCalled && !c.called[name] {
			c.apart(func() value {
				c.setParameters([]value{unknown(Flow{}), unknown(Flow{})})
				return c.statement(c.functions[name], value{})
			})
		}
		if sourced {
			outer[name], called[name] = c.functions[name], true
		}
	}
	c.functions, c.called = outer, called
	return out
}

// lenientScript reads a text line by line if it does not parse: it may be a piece of a script, and a shell runs
// what comes before a mistake.
func (a *analysis) lenientScript(text string, in value) (out Flow) {
	a.spend(stepCost + parsingCost*len(text))
	if _, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err == nil {
		return a.script(text, in).Flow
	}
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		line = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(line), "then"), ";;")
		if keyword, rest, _ := strings.Cut(line, " "); among(keyword, "if elif then else while until do && ||") {
			line = rest
		}
		out = out.with(a.script(line, in).Flow)
	}
	return out
}

// chosenCases leaves out the branches that a script does not take for a known word, such as its first argument.
func (a *analysis) chosenCases(word value, items []*syntax.CaseItem) []*syntax.CaseItem {
	if a.inScript == 0 || word.Computed || word.text == "" || a.shifted {
		return items
	}
	return slices.DeleteFunc(slices.Clone(items), func(item *syntax.CaseItem) bool {
		a.spend(len(item.Patterns) * (partCost + len(word.text)))
		return !slices.ContainsFunc(item.Patterns, func(pattern *syntax.Word) bool {
			text := pattern.Lit()
			return text == "" || text == word.text || strings.ContainsAny(text, `*?[\`)
		})
	})
}

// runsHiddenText asks about a script that decodes text and runs it, which no honest one needs to.
func (a *analysis) runsHiddenText() {
	if a.inScript == 0 {
		return
	}
	if a.spend(len(a.text)); signs().Decoders.Any(strings.Contains, a.text) {
		a.unfollowed("it runs a script that decodes text and runs it")
	}
}
