package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

var makeAssignment = wordlist.Pattern(`^(export +|override +)?([\w.-]+) *(:{0,2}=|[?+!]=) *(.*)`)

// makefile holds the rules of a Makefile or a justfile, or of some pieces of one.
type makefile struct {
	*call
	settings map[string]string
	// needs and recipes are by target. Lines whose target is not in their piece are under "".
	needs, recipes map[string][]string
	targets        []string
	exported       []string
	done           map[string]bool
}

func (c *call) runMake(words []string) {
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	if c.name == "just" {
		names = []string{"justfile", "Justfile", ".justfile"}
	} else if hasArgument(c.args, "-n --just-print") {
		return
	}
	if given := optionValues(c.args, []string{"-f", "--file", "--makefile", "--justfile"}); len(given) > 0 {
		names = []string{given[0].text}
	}
	for _, name := range names {
		file, _ := c.place(literal(name))
		c.once(file+" "+strings.Join(words, " "), func() {
			c.followDraft(file, func(texts []string, whole bool) {
				m := makefile{call: c, settings: map[string]string{}, needs: map[string][]string{}, recipes: map[string][]string{}, done: map[string]bool{}}
				c.apart(func() value { m.run(texts, whole, words); return value{} })
			})
		})
	}
}

func (m *makefile) run(texts []string, whole bool, words []string) {
	for _, text := range texts {
		m.read(text)
	}
	var goals []string
	for _, word := range words {
		if name, text, assigns := strings.Cut(word, "="); assigns {
			m.settings[name] = text
		} else if strings.Trim(word, "0123456789") != "" { // not the number of jobs
			goals = append(goals, word)
		}
	}
	switch {
	case len(goals) > 0:
	case m.settings[".DEFAULT_GOAL"] != "":
		goals = []string{m.settings[".DEFAULT_GOAL"]}
	case whole:
		goals = m.targets[:min(1, len(m.targets))]
	default: // any of them may be the first
		goals = m.targets
	}
	for _, name := range m.exported {
		m.export(name, literal(m.expand(m.settings[name])))
	}
	for _, goal := range slices.Concat([]string{""}, goals) {
		m.build(goal)
	}
}

func (m *makefile) read(text string) {
	m.spend(parsingCost * len(text))
	current := []string{""}
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		trimmed := strings.TrimSpace(line)
		if trimmed == "" || trimmed[0] == '#' {
			continue
		}
		if line[0] == '\t' || line[0] == ' ' && m.name == "just" {
			m.addRecipe(current, trimmed)
		} else if found := makeAssignment().FindStringSubmatch(trimmed); found != nil {
			m.set(found[2], found[3], found[4], found[1] != "")
		} else if targets, rest, isRule := strings.Cut(trimmed, ":"); isRule && !strings.HasPrefix(trimmed, "$(shell") && !strings.HasPrefix(rest, "//") {
			current = m.addRule(targets, rest)
		} else { // an edit may start in the middle of a line
			m.addRecipe([]string{""}, trimmed)
		}
	}
}

func (m *makefile) set(name, operator, text string, exported bool) {
	if m.name == "just" {
		text = strings.Trim(text, `"'`)
	}
	switch {
	case operator == "!=":
		m.addRecipe([]string{""}, text)
		text = "$$(:)"
	case operator[0] == ':' && strings.Contains(text, "$(shell"): // runs when the file is read
		m.addRecipe([]string{""}, ": "+text)
	case operator == "+=":
		m.spend(len(m.settings[name]))
		text = m.settings[name] + " " + text
	}
	if m.settings[name] = text; exported {
		m.exported = append(m.exported, name)
	}
}

func (m *makefile) addRule(names, rest string) (targets []string) {
	targets = strings.Fields(m.expand(strings.TrimPrefix(names, "@")))
	if m.name == "just" { // the other words are parameters
		targets = targets[:min(1, len(targets))]
	}
	rest, _, _ = strings.Cut(rest, "#")
	needs, recipe, _ := strings.Cut(rest, ";")
	for _, target := range targets {
		m.spend(stepCost + len(needs))
		m.needs[target] = append(m.needs[target], needs)
		if !strings.HasPrefix(target, ".") {
			m.targets = append(m.targets, target)
		}
	}
	m.addRecipe(targets, recipe)
	return targets
}

func (m *makefile) addRecipe(targets []string, line string) {
	for _, target := range targets {
		m.spend(partCost)
		m.recipes[target] = append(m.recipes[target], strings.TrimLeft(line, "@-+ "))
	}
}

func (m *makefile) build(target string) {
	if m.spend(stepCost); m.done[target] {
		return
	}
	m.done[target] = true
	m.nesting++
	defer func() { m.nesting-- }()
	for _, rule := range []string{target, "%" + path.Ext(target)} {
		for _, needs := range m.needs[rule] {
			for need := range strings.FieldsSeq(m.expand(needs)) {
				m.build(need)
			}
		}
		m.settings["@"] = target
		for _, line := range m.recipes[rule] {
			m.apart(func() value { return m.script(strings.TrimLeft(m.expand(line), "@"), value{}) })
		}
	}
}

// expand turns a line into what the shell is given. What is not known becomes a variable that the shell does not know either.
func (m *makefile) expand(line string) string {
	m.spend(partCost + len(line))
	var out strings.Builder
	for {
		before, reference, after, found := m.cutReference(line)
		if out.WriteString(before); !found {
			return out.String()
		}
		out.WriteString(m.resolve(reference))
		line = after
	}
}

func (m *makefile) cutReference(line string) (before, reference, after string, found bool) {
	if m.name == "just" {
		before, after, found = strings.Cut(line, "{{")
		reference, after, _ = strings.Cut(after, "}}")
		return before, strings.TrimSpace(reference), after, found
	}
	if before, after, found = strings.Cut(line, "$"); after == "" {
		return before, "", "", false
	}
	if after[0] != '(' && after[0] != '{' {
		return before, after[:1], after[1:], found
	}
	depth := 0
	for i, c := range []byte(after) {
		switch c {
		case '(', '{':
			depth++
		case ')', '}':
			if depth--; depth == 0 {
				return before, after[1:i], after[i+1:], true
			}
		}
	}
	return before, after[1:], "", true
}

func (m *makefile) resolve(reference string) string {
	m.nesting++
	defer func() { m.nesting-- }()
	if text, set := m.settings[reference]; set {
		delete(m.settings, reference) // it may refer to itself
		defer func() { m.settings[reference] = text }()
		return m.expand(text)
	}
	if command, ok := strings.CutPrefix(reference, "shell "); ok {
		return "$( " + m.expand(command) + ")"
	}
	if usual, ok := map[string]string{"$": "$", "MAKE": "make", "RM": "rm -f", "CURDIR": "${PWD}"}[reference]; ok {
		return usual
	}
	if reference == "" || strings.ContainsFunc(reference, func(c rune) bool { return c > 'z' || !isWordByte(byte(c)) }) {
		reference = "UNKNOWN"
	}
	return "${" + reference + "}"
}
