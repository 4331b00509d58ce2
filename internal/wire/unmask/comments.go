package unmask

import (
	"regexp"
	"strings"
	"sync"
)

// linkComment matches the rest of a link definition that leads nowhere, from its "]:" on. Its title
// may start on the next line, and may run over several.
var linkComment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\]:[ \t]*(?:#[\w-]*|<>)\s+(?:\((?:[^)\\]|\\.)*|"(?:[^"\\]|\\.)*|'(?:[^'\\]|\\.)*)`)
})

// MarkdownComments returns, in order, the link definitions that serve as comments, such as
// "[//]: # (text)". No Markdown viewer shows them.
func MarkdownComments(text string) (comments []Span) {
	for at := 0; ; {
		next := strings.Index(text[at:], "]:")
		if next < 0 {
			return comments
		}
		at += next
		size := len(linkComment().FindString(text[at:]))
		if size > 0 {
			comments = append(comments, Span{at, at + size})
		}
		at += max(size, len("]:"))
	}
}
