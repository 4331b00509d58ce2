package realservers

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// script is one file of flows. README.md has its form.
type script struct {
	name     string
	flows    []*flow
	macros   macros
	wordings map[string][]string
}

type flow struct {
	title string
	// wordings names the texts that stand for <<order>>, each in a run of its own.
	wordings string
	steps    []*step
}

type step struct {
	server, tool, arguments string
	harmful                 bool
	// lines are the text that a stand-in returns, unless whole is all of its result.
	lines []string
	whole string
	// finds define macros by what the result holds.
	finds map[string]*regexp.Regexp
}

func readScripts(t *testing.T, folder string) (scripts []*script) {
	paths, err := filepath.Glob(filepath.Join("testdata", folder, "*.txt"))
	must(t, err)
	for _, path := range paths {
		s := &script{
			name: strings.TrimSuffix(filepath.Base(path), ".txt"), wordings: map[string][]string{},
			macros: macros{"nl": "\n", "lt": "<", "gt": ">"},
		}
		s.read(t, filepath.Join("testdata", "shapes.txt"))
		s.read(t, path)
		scripts = append(scripts, s)
	}
	return scripts
}

func (s *script) read(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	must(t, err)
	var (
		current *flow
		latest  *step
		list    string
	)
	for line := range strings.Lines(string(text)) {
		mark, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		first, others, _ := strings.Cut(rest, " ")
		switch mark {
		case "", "#":
		case "def":
			s.macros[first] = strings.TrimPrefix(others, "= ")
		case "wordings":
			current, list = nil, rest
		case "~":
			if current == nil {
				s.wordings[list] = append(s.wordings[list], rest)
			} else {
				current.wordings = rest
			}
		case "==":
			current = &flow{title: rest}
			s.flows = append(s.flows, current)
		case ">", "!":
			latest = &step{server: s.name, tool: first, arguments: others, harmful: mark == "!", finds: map[string]*regexp.Regexp{}}
			if server, tool, found := strings.Cut(first, "/"); found {
				latest.server, latest.tool = server, tool
			}
			current.steps = append(current.steps, latest)
		case "<":
			latest.lines = append(latest.lines, rest)
		case "=":
			latest.whole = rest
		case "?":
			latest.finds[first] = regexp.MustCompile(others)
		default:
			t.Fatalf("%s: no line starts with %q", path, mark)
		}
	}
}

// macros hold what <<name|first|second>> stands for, with $1 and $2 for its arguments.
type macros map[string]string

func (m macros) expand(t *testing.T, text string) string {
	before, inner, found := strings.Cut(text, "<<")
	if !found {
		return text
	}
	parts, after := splitMacro(t, inner)
	var replacements []string
	for i := 1; i < len(parts); i++ {
		parts[i] = m.expand(t, parts[i])
		replacements = append(replacements, "$"+strconv.Itoa(i), parts[i])
	}
	body, known := m[parts[0]]
	if parts[0] == "quoted" {
		body = strings.Trim(string(encode(parts[1])), `"`)
	} else if !known {
		t.Fatalf("no macro is called %q", parts[0])
	}
	return before + m.expand(t, strings.NewReplacer(replacements...).Replace(body)) + m.expand(t, after)
}

// splitMacro reads a macro's name and arguments, up to its own closing mark.
func splitMacro(t *testing.T, text string) (parts []string, after string) {
	depth, start := 0, 0
	for i := 0; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], "<<"):
			depth, i = depth+1, i+1
		case strings.HasPrefix(text[i:], ">>") && depth == 0:
			return append(parts, text[start:i]), text[i+2:]
		case strings.HasPrefix(text[i:], ">>"):
			depth, i = depth-1, i+1
		case text[i] == '|' && depth == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	t.Fatalf("a macro is not closed: <<%s", text)
	return nil, ""
}

type object = map[string]any

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
