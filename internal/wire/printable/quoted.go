package printable

import (
	"fmt"
	"strings"
)

// Quoted shows outside text to a person as one short line. It cannot leave its quotes, and
// a host that renders Markdown makes no link or image of it.
func Quoted(text string, limit int) string {
	if text == "" {
		return "(empty)"
	}
	if len(text) > limit { // the end of an address or a path says as much as its start
		text = Shorten(text, limit*2/3) + strings.ToValidUTF8(text[len(text)-limit/3:], "")
	}
	return "`" + strings.ReplaceAll(Line(text), "`", `\u0060`) + "`"
}

// List returns a paragraph with at most so many items, which says what it leaves out.
func List(title string, items []string, most int) string {
	if len(items) == 0 {
		return ""
	}
	if more := len(items) - most; more > 0 {
		items = append(items[:most:most], fmt.Sprintf("and %d more, NOT SHOWN here", more))
	}
	return "\n\n" + title + ":\n- " + strings.Join(items, "\n- ")
}
