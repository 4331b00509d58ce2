package shell

import "strings"

// token is a piece of source code, in any of the usual languages.
type token struct {
	kind tokenKind
	text string
}

type tokenKind uint8

const (
	markToken     tokenKind = iota // punctuation, or the end of a line
	nameToken                      // with its dots, as in "os.path.join" and ".read"
	stringToken                    // without its quotes
	templateToken                  // a string with code between braces
	commandToken                   // a string that a shell runs
)

func (t token) is(marks string) bool { return t.kind == markToken && among(t.text, marks) }

func (t token) endsLine() bool { return t.kind == markToken && t.text == "\n" }

func isWordByte(c byte) bool { return c == '_' || c-'0' < 10 || (c|0x20)-'a' < 26 }

// lexer cuts source code into tokens, and drops its comments.
type lexer struct {
	rest, language string
}

// next returns the zero token at the end.
func (l *lexer) next() token {
	l.skipBlanks()
	if l.rest == "" {
		return token{}
	}
	if strings.IndexByte("\"'`", l.rest[0]) >= 0 {
		return l.quoted("")
	}
	if name := l.name(); name != "" {
		if len(name) <= 2 && strings.Trim(name, "fFrRbBu") == "" && l.rest != "" && (l.rest[0] == '"' || l.rest[0] == '\'') {
			return l.quoted(strings.ToLower(name))
		}
		return token{nameToken, name}
	}
	size := 1
	if len(l.rest) > 1 && (l.rest[0] == '\\' || among(l.rest[:2], "== != <= >= => := += || ?? &&")) {
		size = 2
	}
	return token{markToken, l.take(size)}
}

func (l *lexer) take(size int) (text string) {
	text, l.rest = l.rest[:size], l.rest[size:]
	return text
}

func (l *lexer) skipBlanks() {
	hashes, slashes := among(l.language, "python ruby perl php"), !among(l.language, "python ruby perl")
	for {
		switch l.rest = strings.TrimLeft(l.rest, " \t\r"); {
		case hashes && strings.HasPrefix(l.rest, "#"), slashes && strings.HasPrefix(l.rest, "//"):
			line, _, _ := strings.Cut(l.rest, "\n")
			l.take(len(line))
		case slashes && strings.HasPrefix(l.rest, "/*"):
			_, l.rest, _ = strings.Cut(l.rest, "*/")
		default:
			return
		}
	}
}

var memberMarks = strings.NewReplacer("::", ".", "->", ".", "$", "")

func (l *lexer) name() string {
	end, plain := 0, true
	for end < len(l.rest) {
		rest := l.rest[end:]
		if strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, "->") {
			end, plain = end+2, false
			continue
		}
		startsWord := len(rest) > 1 && (rest[0] == '.' || rest[0] == '$') && isWordByte(rest[1])
		if !startsWord && !isWordByte(rest[0]) {
			break
		}
		end, plain = end+1, plain && rest[0] != '$'
	}
	if plain {
		return l.take(end)
	}
	return memberMarks.Replace(l.take(end))
}

// quoted ends a string of one line with that line, since its quote may be part of a pattern.
func (l *lexer) quoted(prefix string) token {
	quote := l.rest[:1]
	if triple := strings.Repeat(quote, 3); quote != "`" && strings.HasPrefix(l.rest, triple) {
		quote = triple
	}
	l.take(len(quote))
	oneLine, raw := quote == `"` || quote == "'", quote == "`" && l.language == "go"
	end := 0
	for ; end < len(l.rest) && !strings.HasPrefix(l.rest[end:], quote) && (!oneLine || l.rest[end] != '\n'); end++ {
		if l.rest[end] == '\\' && !raw && end+1 < len(l.rest) {
			end++
		}
	}
	text := unescape(l.take(end), `"'\`)
	l.rest = strings.TrimPrefix(l.rest, quote)
	switch {
	case quote == "`" && among(l.language, "ruby perl php"):
		return token{commandToken, text}
	case strings.Contains(prefix, "f"), quote == "`" && !raw, quote == `"` && l.language == "ruby":
		return token{templateToken, text}
	}
	return token{stringToken, text}
}
