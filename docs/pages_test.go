// Package docs_test checks the manual against the program.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"
)

// page is a Markdown file, divided into fenced blocks and the rest.
type page struct {
	path   string
	prose  string // with blank lines in place of the blocks
	blocks []block
}

type block struct {
	language, text string
	line           int // of the text's first line
}

var fence = regexp.MustCompile("^( *)(?:```+|~~~+)(\\w*)")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readPage(path string) page {
	p := page{path: path}
	var open *block
	var indent string
	var prose strings.Builder
	for i, line := range strings.Split(strings.ReplaceAll(string(must(os.ReadFile(path))), "\r\n", "\n"), "\n") {
		switch mark := fence.FindStringSubmatch(line); {
		case mark != nil && open == nil:
			open, indent = &block{language: mark[2], line: i + 2}, mark[1]
		case mark != nil:
			p.blocks, open = append(p.blocks, *open), nil
		case open != nil:
			open.text += strings.TrimPrefix(line, indent) + "\n"
		default:
			prose.WriteString(line)
		}
		prose.WriteByte('\n')
	}
	p.prose = prose.String()
	if open != nil {
		panic(path + " ends inside a fenced block")
	}
	return p
}

func readPages(patterns ...string) (pages []page) {
	for _, pattern := range patterns {
		for _, path := range must(filepath.Glob(pattern)) {
			pages = append(pages, readPage(path))
		}
	}
	return pages
}

// manual returns the pages whose examples run here. Those of the packages' READMEs run in .ci/packages.
func manual() []page { return readPages("../*.md", "*.md") }

func (p page) name() string { return strings.TrimSuffix(filepath.Base(p.path), ".md") }

var (
	codeSpan = regexp.MustCompile("``.+?``|`[^`]+`")
	link     = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)`)
)

// hasAnchor spells each heading as GitHub does.
func (p page) hasAnchor(anchor string) bool {
	for _, match := range heading.FindAllStringSubmatch(p.prose, -1) {
		if anchor == strings.Map(func(r rune) rune {
			switch {
			case r == ' ':
				return '-'
			case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
				return unicode.ToLower(r)
			}
			return -1
		}, match[1]) {
			return true
		}
	}
	return false
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, p := range append(manual(), readPages("../*/README.md", "../sdk/*/README.md", "../bench/*/README.md", "../bench/*/*/README.md")...) {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(p.prose, ""), -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(match[1], "#")
			target := p.path
			if file != "" {
				target = filepath.Join(filepath.Dir(p.path), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", p.path, file)
			} else if anchor != "" && !readPage(target).hasAnchor(anchor) {
				t.Errorf("%s links to %s, which is no heading", p.path, match[1])
			}
		}
	}
}
