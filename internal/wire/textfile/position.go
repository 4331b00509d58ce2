package textfile

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Position is a place as an editor shows it. Both numbers start at 1, and
// columns count characters.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// Locate returns the position of each byte offset, in one pass over the text.
// A lone carriage return ends a line only in a text with no line feed.
func Locate(text string, offsets []int) []Position {
	order := make([]int, len(offsets))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(offsets[a], offsets[b]) })

	lineEnd := "\n"
	if len(offsets) > 0 && !strings.Contains(text, lineEnd) {
		lineEnd = "\r"
	}
	positions := make([]Position, len(offsets))
	at, here := len(text)-len(strings.TrimPrefix(text, byteOrderMark)), Position{Line: 1, Column: 1}
	for _, i := range order {
		passed := text[at:min(max(offsets[i], at), len(text))]
		at += len(passed)
		if last := strings.LastIndex(passed, lineEnd); last >= 0 {
			here = Position{Line: here.Line + strings.Count(passed, lineEnd), Column: 1}
			passed = passed[last+1:]
		}
		here.Column += utf8.RuneCountInString(passed)
		positions[i] = here
	}
	return positions
}
