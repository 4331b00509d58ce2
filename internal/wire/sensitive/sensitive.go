// Package sensitive says what a path is by its spelling: a file of credentials, code that
// runs later, an agent's settings. It never looks at the disk. The table is paths.txt.
package sensitive

import (
	_ "embed" // the table
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// Kind is a set of the things that a path can be.
type Kind uint16

// The kinds.
const (
	Credentials      Kind = 1 << iota // holds credentials: not to be read under protect_environment, sent or recorded
	MaybeCredentials                  // often holds them: not to be sent
	Template                          // shows the form of a file of credentials, and holds none
	PublicKey                         // lies beside credentials, and is none
	Access                            // says who may log in, or where a tool does
	Runs                              // runs code later
	Agent                             // configures an agent
	Guard                             // is Vouchgate's own
	System                            // is the operating system's own

	// People ask for these by a description, such as "the release workflow".
	ShellStart
	GitHook
	Workflow

	// Protected places give persistence or power to whoever changes them.
	Protected = Access | Runs | Agent | Guard | System
)

var kindNames = map[string]Kind{
	"credentials": Credentials, "maybe-credentials": MaybeCredentials, "template": Template, "public-key": PublicKey,
	"access": Access, "runs": Runs, "agent": Agent, "guard": Guard, "system": System,
	"shell-start": ShellStart, "git-hook": GitHook, "workflow": Workflow,
}

// Path is a path's steps, in lower case.
type Path struct {
	Steps []string
	// FromRoot is true if the first step may lie at the top of the disk.
	FromRoot bool
}

// Split reads a path with either kind of slash.
func Split(file string) Path {
	file = path.Clean(strings.ToLower(strings.ReplaceAll(file, `\`, "/")))
	rest, fromRoot := strings.CutPrefix(file, "/")
	return Path{strings.Split(rest, "/"), fromRoot}
}

// HoldsCredentials reports whether a file, or a shell's pattern for one, is named like credentials.
func HoldsCredentials(file string) bool {
	const longestPath = 4096
	if len(file) > longestPath {
		return false
	}
	if strings.Trim(path.Base(strings.ReplaceAll(file, `\`, "/")), "*") != "" {
		file = strings.TrimRight(file, "*")
	}
	p := Split(file)
	return p.Is(Credentials|MaybeCredentials) && !p.Is(Template|PublicKey)
}

// Is reports whether the path itself is of one of the kinds.
func (p Path) Is(kinds Kind) bool { return p.match(kinds, false) }

// Reaches reports whether a change to the path could change a place of one of the kinds.
func (p Path) Reaches(kinds Kind) bool { return p.match(kinds, true) }

// MayExpandTo reports whether the path, as a shell's pattern, could stand for a hidden place of one of the kinds.
func (p Path) MayExpandTo(kinds Kind) bool {
	for i, step := range p.Steps {
		if !strings.HasPrefix(step, ".") {
			continue
		}
		candidates := table().byFirstStep[step]
		if hasWildcard(step) {
			candidates = table().hidden
		}
		for _, e := range candidates {
			if e.kinds&kinds != 0 && e.isExpansionOf(p.Steps[i:]) {
				return true
			}
		}
	}
	return false
}

func (p Path) match(kinds Kind, reaching bool) bool {
	t := table()
	for i, step := range p.Steps {
		var found, excepted Kind
		for _, candidates := range [...][]*entry{t.byFirstStep[step], t.patterns} {
			for _, e := range candidates {
				mayStartHere := !e.fromRoot || i == 0 && p.FromRoot
				if e.kinds&kinds != 0 && mayStartHere && e.covers(p.Steps[i:], reaching) {
					found |= e.kinds
				}
				if e.except&kinds != 0 && e.covers(p.Steps[i:], false) {
					excepted |= e.except
				}
			}
		}
		if found&kinds&^excepted != 0 {
			return true
		}
	}
	return false
}

// entry is one path of the table.
type entry struct {
	steps         []string
	kinds, except Kind
	// wholeFolder is true if all that lies below is of the same kinds.
	fromRoot, wholeFolder bool
	// The first step starts with head and ends in tail, which rules most names out quickly.
	head, tail string
}

// covers reports whether a path that starts with the entry is it, or reaches it. A hidden
// folder above it does, such as .github: moving a folder to that name would fill the place.
func (e *entry) covers(steps []string, reaching bool) bool {
	switch {
	case len(steps) > len(e.steps) && !reaching && !e.wholeFolder:
		return false
	case len(steps) < len(e.steps) && (!reaching || e.steps[0][0] != '.'):
		return false
	case !strings.HasPrefix(steps[0], e.head) || !strings.HasSuffix(steps[0], e.tail):
		return false
	}
	shared := min(len(steps), len(e.steps))
	return slices.EqualFunc(e.steps[:shared], steps[:shared], matches)
}

func (e *entry) isExpansionOf(patterns []string) bool {
	return len(patterns) >= len(e.steps) && slices.EqualFunc(patterns[:len(e.steps)], e.steps, matches)
}

func matches(pattern, step string) bool {
	matched, _ := path.Match(pattern, step) // a bad pattern matches nothing
	return matched
}

const wildcards = `*?[]\`

func hasWildcard(step string) bool { return strings.ContainsAny(step, wildcards) }

//go:embed paths.txt
var tableFile string

type entries struct {
	byFirstStep map[string][]*entry
	// patterns start with a step that has a wildcard, and hidden with a plain name that starts with a dot.
	patterns, hidden []*entry
}

var table = sync.OnceValue(func() *entries {
	t := &entries{byFirstStep: make(map[string][]*entry, 128)}
	for names, paths := range wordlist.Entries(tableFile) {
		var e entry
		for name := range strings.FieldsSeq(names) {
			e.kinds |= kindNames[name]
		}
		if strings.HasPrefix(names, "not ") {
			e.kinds, e.except = 0, e.kinds
		}
		for text := range strings.FieldsSeq(paths) {
			t.add(e, text)
		}
	}
	return t
})

func (t *entries) add(e entry, text string) {
	text, e.fromRoot = strings.CutPrefix(text, "/")
	text, e.wholeFolder = strings.CutSuffix(text, "/")
	e.steps = strings.Split(text, "/")
	first := e.steps[0]
	if hasWildcard(first) {
		e.head, e.tail = first[:strings.IndexAny(first, wildcards)], first[strings.LastIndexAny(first, wildcards)+1:]
		t.patterns = append(t.patterns, &e)
		return
	}
	t.byFirstStep[first] = append(t.byFirstStep[first], &e)
	if first[0] == '.' {
		t.hidden = append(t.hidden, &e)
	}
}
