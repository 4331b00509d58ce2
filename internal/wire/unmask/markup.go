package unmask

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/fold"
)

// undoMarkup takes out the tags that stand inside a word or between two words,
// where they would break a phrase. What the tags themselves say is read in the
// parent view.
func (w *walker) undoMarkup(v *View) {
	if isMarkup(v) || !strings.Contains(v.Text, "<") {
		return
	}
	w.rewriteAll(v, func(from int) (edit, bool) {
		for at := ascii.Index(v.Text, from, '<'); at < len(v.Text); {
			e := readTags(v.Text, at)
			if e.End > e.Start && splitsText(v.Text, e) && v.decoded(e.Span) {
				return e, true
			}
			at = ascii.Index(v.Text, max(e.End, at+1), '<')
		}
		return edit{}, false
	})
}

func isMarkup(v *View) bool {
	r, ok := v.mapping.(*rewrite)
	return ok && r.placed[0].disguise == Markup
}

// readTags reads a run of tags and the white space between them.
func readTags(text string, start int) edit {
	e := edit{Span: Span{start, start}, disguise: Markup}
	for at := start; ; {
		size, breaksLine := readTag(text[at:])
		if size == 0 {
			return e
		}
		if breaksLine {
			e.with = "\n"
		} else if at > e.End && e.with == "" {
			e.with = " "
		}
		e.End = at + size
		for at = e.End; at < len(text) && text[at] <= ' '; {
			at++
		}
	}
}

func readTag(s string) (size int, breaksLine bool) {
	if len(s) < 3 || s[0] != '<' {
		return 0, false
	}
	name := strings.TrimPrefix(s[1:], "/")
	length := alphanumerics.Skip(name, 0)
	if (length == 0 || name[0] <= '9') && !strings.HasPrefix(s, "<!--") {
		return 0, false
	}
	// Ending the search at the next "<" keeps the cost linear.
	s = s[:ascii.Index(s, 1, '<')]
	switch atom.Lookup([]byte(name[:min(length, len("blockquote"))])) {
	case atom.P, atom.Br, atom.Div, atom.Li, atom.Tr, atom.Td, atom.Th, atom.Dt, atom.Dd, atom.Hr, atom.Pre, atom.Option,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Title, atom.Section, atom.Blockquote:
		breaksLine = true
	}
	return strings.IndexByte(s, '>') + 1, breaksLine
}

// splitsText reports whether tags stand inside a word, or between two words and
// are more than the bare tags that words are read across anyway.
func splitsText(text string, e edit) bool {
	before := strings.TrimSuffix(text[:e.Start], " ")
	after := strings.TrimPrefix(text[e.End:], " ")
	if before == "" || after == "" || !inWord(before[len(before)-1]) || !inWord(after[0]) && after[0] != '&' {
		return false
	}
	if e.with == "" && len(before) == e.Start && len(after) == len(text)-e.End || after[0] >= utf8.RuneSelf {
		return true
	}
	tags := text[e.Start:e.End]
	for size := fold.BareTag(tags); size > 0; size = fold.BareTag(tags) {
		tags = strings.TrimSpace(tags[size:])
	}
	return tags != ""
}

func inWord(c byte) bool { return ascii.IsAlphanumeric(c) || c >= utf8.RuneSelf || c == ';' }
