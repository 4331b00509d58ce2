package sql

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

type kind uint8

const (
	none    kind = iota // beyond the statement
	word                // a keyword or a bare name
	quoted              // a quoted name
	str                 // a string
	number              // a number
	symbol              // one byte of punctuation
	unclear             // what servers split in ways of their own
)

type token struct {
	kind kind
	// key is a symbol, or a word in lower case. A word after a dot is no keyword, and has none.
	key        string
	value      string // unquoted
	start, end int
}

func (t token) isName() bool { return t.kind == word || t.kind == quoted }

// lexer splits a text as one dialect does. It finds comments and names itself, because
// sqllexer takes the start of a comment into the token before it, as in a/* and =--.
type lexer struct {
	dialect
	text   string
	at     int
	tokens []token
	doubt  int // how unlikely it is that the text is in this dialect
	// notTSQL is set by a dollar quote, which T-SQL refuses: only a semicolon ends a statement.
	notTSQL    bool
	escapeNext bool // the last token was a PostgreSQL E string, which the next string continues
	noSuffixTo int  // no SQLite variable before this offset has a suffix
}

func lex(text string, d dialect) *lexer {
	l := &lexer{dialect: d, text: text}
	for l.at < len(text) {
		l.next(text[l.at:])
	}
	if strings.IndexByte(text, 0) >= 0 { // some drivers end the text there
		l.emit(unclear, 0, "")
	}
	return l
}

func (l *lexer) last() token {
	if len(l.tokens) == 0 {
		return token{key: ";"}
	}
	return l.tokens[len(l.tokens)-1]
}

func (l *lexer) emit(k kind, size int, value string) {
	t := token{kind: k, value: value, start: l.at, end: l.at + size}
	if k == symbol || k == word && l.last().key != "." {
		t.key = lower(value)
	}
	l.tokens, l.at, l.escapeNext = append(l.tokens, t), t.end, false
}

// unclosed drops the last statement: no server runs one that ends inside a quote.
func (l *lexer) unclosed() {
	for l.last().key != ";" {
		l.tokens = l.tokens[:len(l.tokens)-1]
	}
	l.at, l.doubt = len(l.text), unclosedDoubt
}

func (l *lexer) foreign() { l.doubt = max(l.doubt, 1) }

func (l *lexer) next(rest string) {
	switch c := rest[0]; {
	case isSpace(c):
		l.at++
	case l.comment(rest), l.variable(rest):
	case c == '\'':
		l.str(rest, 0, l.escapeNext)
	case c|0x20 == 'e' && l.postgres && strings.HasPrefix(rest[1:], "'"):
		l.str(rest, 1, true)
	case c|0x20 == 'n' && strings.HasPrefix(rest[1:], "'"):
		l.str(rest, 1, false)
	case c == '"', c == '`', c == '[':
		l.quotedName(rest)
	case ascii.IsDigit(c):
		l.number(rest)
	case c == '$' && l.dollar(rest):
	case wordSize(rest) > 0:
		l.word(rest, wordSize(rest))
	case (c == '@' || c == '#') && wordSize(rest[1:]) > 0:
		l.word(rest, 1+wordSize(rest[1:]))
	case c < ' ' || c > '~':
		l.emit(unclear, 1, "")
	case l.tsql && l.continuesMoney(c):
		l.emit(unclear, 1, "")
	default:
		if c == '\\' || c == '#' && l.last().key == ";" {
			l.foreign()
		}
		l.emit(symbol, 1, rest[:1])
	}
}

// continuesMoney reports a dot or sign that T-SQL may take into an amount such as "$1." or
// "$-". A verb after it would pass for a column.
func (l *lexer) continuesMoney(c byte) bool {
	last := l.last().key
	return c == '.' && strings.HasPrefix(last, "$") || (last == "$" || last == `\`) && (c == '.' || c == '+' || c == '-')
}

func (l *lexer) word(rest string, size int) {
	// PostgreSQL reads an operator here, and what follows may be a call or an E string.
	if c := rest[0]; (c == '@' || c == '#') && l.postgres && strings.HasPrefix(rest[size:], "'") {
		l.emit(symbol, 1, rest[:1])
		return
	}
	if size == 2 && ascii.HasPrefixFold(rest, "go") && strings.HasSuffix(l.text[:l.at], "\n") &&
		(len(rest) == 2 || rest[2] == '\n' || rest[2] == '\r') {
		l.emit(symbol, size, ";") // the end of a T-SQL batch
		return
	}
	l.emit(word, size, rest[:size])
}

// variable reads SQLite's $name(suffix), whose suffix may hold quotes.
func (l *lexer) variable(rest string) bool {
	if !l.sqlite || strings.IndexByte("$@:#", rest[0]) < 0 || l.at < l.noSuffixTo {
		return false
	}
	size := 1
	for size < len(rest) && (isNameByte(rest[size]) || rest[size] == ':') {
		size++
	}
	if strings.HasPrefix(rest[size:], "(") {
		for size < len(rest) && rest[size] != ')' && !isSpace(rest[size]) {
			size++
		}
		if strings.HasPrefix(rest[size:], ")") && strings.ContainsAny(rest[:size], "'\"`[-/") {
			l.foreign()
			l.emit(quoted, size+1, rest[:size+1])
			return true
		}
	}
	l.noSuffixTo = l.at + size
	return false
}

// comment skips a comment, if one starts here.
func (l *lexer) comment(rest string) bool {
	switch {
	case strings.HasPrefix(rest, "/*"):
		l.blockComment(rest)
		return true
	case rest[0] == '#' && l.mysql:
		if wordSize(strings.TrimLeft(rest, "#")) > 0 && lists().BeforeTable.Has(l.last().key) {
			l.foreign() // a temporary table of T-SQL
		}
	case !strings.HasPrefix(rest, "--"):
		return false
	case l.mysql && len(rest) > 2 && rest[2] > ' ' && rest[2] != 0x7f:
		if l.last().key != ";" {
			l.foreign()
			return false
		} // no statement starts with a minus
	}
	ends := "\n"
	if l.returnEnds {
		ends = "\r\n"
	}
	if size := strings.IndexAny(rest, ends); size >= 0 {
		l.at += size
	} else {
		l.at = len(l.text)
	}
	return true
}

func (l *lexer) blockComment(rest string) {
	if strings.HasPrefix(rest, "/*!") || ascii.HasPrefixFold(rest, "/*m!") {
		l.emit(unclear, 0, "") // MySQL runs it or not, by its version
	}
	for i, depth := 2, 1; i+1 < len(rest); i++ {
		if pair := rest[i : i+2]; pair == "/*" && (l.postgres || l.tsql) {
			depth, i = depth+1, i+1
		} else if pair == "*/" {
			if depth, i = depth-1, i+1; depth == 0 {
				l.at += i + 1
				return
			}
		}
	}
	if l.postgres || l.tsql {
		l.unclosed()
	}
	l.at = len(l.text)
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func isNameByte(c byte) bool {
	return ascii.IsAlphanumeric(c) || c == '_' || c == '$' || c >= utf8.RuneSelf
}

// wordSize stops at signs and spaces beyond ASCII, which only some servers take for letters.
func wordSize(text string) int {
	for i, r := range text {
		if r != '_' && r != '$' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && (i == 0 || !unicode.IsMark(r)) {
			return i
		}
	}
	return len(text)
}

// lower changes ASCII alone, as servers do with keywords.
func lower(text string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return rune(ascii.Lower(byte(r)))
		}
		return r
	}, text)
}
