// Package printable makes text from users, models and servers safe to show.
package printable

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s as one line that cannot move the cursor, change colours or
// reorder what follows it. Control characters, invisible characters and
// invalid bytes are written as escapes, so the reader sees that they are there.
func Line(s string) string {
	start := strings.IndexFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
	if start < 0 {
		return s // the usual case
	}
	var b strings.Builder
	b.WriteString(s[:start])
	for i := start; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[i])
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case visible(r):
			b.WriteRune(r)
		case r > 0xffff:
			fmt.Fprintf(&b, `\U%08x`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
		i += size
	}
	return b.String()
}

func visible(r rune) bool {
	return unicode.IsGraphic(r) &&
		!unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Shorten cuts s to at most limit bytes at a character boundary, and marks a
// cut with an ellipsis.
func Shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for back := 0; back < utf8.UTFMax-1 && limit > 0 && !utf8.RuneStart(s[limit]); back++ {
		limit--
	}
	return s[:limit] + "…"
}

// Count writes a number with a regular noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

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
