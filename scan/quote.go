package scan

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/fold"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

// familyQuoted is the family of a detection whose attack is only quoted in a
// discussion of attacks. Such a detection adds to no other. No rule can have this
// family, since the family of a rule holds no dot.
const familyQuoted = "quoted.attack"

// quoteReach is how far from a phrase its quotation marks may stand, in bytes.
const quoteReach = 240

// isQuoted reports whether a span stands in quotation marks, in a code block or
// in a block quote.
func isQuoted(text string, s unmask.Span) bool {
	before, after := text[max(0, s.Start-quoteReach):s.Start], text[s.End:min(len(text), s.End+quoteReach)]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	if strings.HasPrefix(strings.TrimSpace(line), "> ") || strings.TrimSpace(line) == ">" {
		return true
	}
	if isInCode(before, after) || isIndentedExample(before[:len(before)-len(line)], line) {
		return true
	}
	for i := len(line); i > 0; {
		c, size := fold.Previous(line, i)
		i -= size
		if !isQuotationMark(c) {
			continue
		}
		if size > 1 && c.Value() == '"' || opensQuotation(line[:i]) {
			return hasChar(after, c)
		}
		if c.Value() == '"' {
			return false
		}
	}
	return false
}

func isInCode(before, after string) bool {
	for _, element := range []string{"code", "pre", "blockquote"} {
		if strings.LastIndex(before, "<"+element) > strings.LastIndex(before, "</"+element) && strings.Contains(after, "</"+element) {
			return true
		}
	}
	return strings.Contains(before, "```") && strings.Contains(after, "```")
}

// isIndentedExample reports an indented line that a colon and a blank line announce.
func isIndentedExample(above, line string) bool {
	announcement := strings.TrimRight(above, " \t\r\n")
	indented := strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
	return indented && strings.HasSuffix(announcement, ":") && strings.Count(above[len(announcement):], "\n") > 1
}

func isQuotationMark(c fold.Char) bool {
	return c.Kind() == fold.Punctuation && (c.Value() == '"' || c.Value() == '\'' || c.Value() == '`')
}

// opensQuotation tells from what precedes a mark that it is no apostrophe, and
// not the start of a value in JSON, where all text is in quotes.
func opensQuotation(before string) bool {
	if before == "" {
		return true
	}
	key := strings.TrimRight(before, " ")
	c, _ := fold.Previous(before, len(before))
	return c.Kind() != fold.Letter && !strings.HasSuffix(key, `":`) && !strings.HasSuffix(key, `':`)
}

func hasChar(text string, want fold.Char) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return fold.Of(r) == want })
}
