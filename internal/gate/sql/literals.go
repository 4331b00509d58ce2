package sql

import (
	"strings"

	"github.com/DataDog/go-sqllexer"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

// scan returns the literal at the start of a text.
func scan(text string, as sqllexer.DBMSType) *sqllexer.Token {
	return sqllexer.New(text, sqllexer.WithDBMS(as)).Scan()
}

// str reads a string that follows a prefix of the given size.
func (l *lexer) str(rest string, prefix int, escape bool) {
	backslash, as := escape || strings.IndexByte(l.backslash, rest[prefix]) >= 0, sqllexer.DBMSSQLServer
	if backslash {
		as = sqllexer.DBMSMySQL
	}
	t := scan(rest[prefix:], as)
	value, closed := unquote(t.Value, backslash) // sqllexer calls a string complete that ends in \'
	if !closed {
		l.unclosed()
		return
	}
	k := str
	if rest[prefix] == '"' {
		k = quoted
	}
	l.emit(k, prefix+len(t.Value), value)
	l.escapeNext = escape
}

// unquote removes the quotes, and reports whether the closing one is there.
func unquote(text string, backslash bool) (string, bool) {
	var value strings.Builder
	for i := 1; i < len(text); i++ {
		c := text[i]
		switch {
		case i == len(text)-1:
			return value.String(), c == text[0]
		case c == text[0]:
			i++
		case c == '\\' && backslash:
			i++
			if at := strings.IndexByte("nrt\\'\"", text[i]); at >= 0 {
				c = "\n\r\t\\'\""[at]
			} else { // dialects differ on the rest, so it stays as written
				value.WriteByte(c)
				c = text[i]
			}
		}
		value.WriteByte(c)
	}
	return "", false
}

func (l *lexer) number(rest string) {
	text := scan(rest, sqllexer.DBMSPostgres).Value
	if l.last().key == "." && l.last().end == l.at { // .5
		l.tokens = l.tokens[:len(l.tokens)-1]
		l.at--
		text = l.text[l.at : l.at+1+len(text)]
	}
	// In 1e--x and 1delete, each server finds another end of the number.
	if end := text[len(text)-1]; end == '-' || end == '+' || wordSize(l.text[l.at+len(text):]) > 0 {
		l.emit(unclear, len(text), "")
		return
	}
	l.emit(number, len(text), text)
}

// dollar reads $1 or a dollar quote, if one starts here.
func (l *lexer) dollar(rest string) bool {
	if len(rest) > 1 && ascii.IsDigit(rest[1]) {
		if size := wordSize(rest); strings.Trim(rest[1:size], ascii.Digits) != "" {
			l.emit(unclear, size, "")
			return true
		}
		return false
	}
	tag := strings.IndexByte(rest[1:wordSize(rest)], '$') + 2
	if tag < 2 {
		return false
	}
	if l.mysql || l.sqlite { // a name or a variable there
		l.foreign()
		l.notTSQL = true
		return false
	}
	switch t := scan(rest, sqllexer.DBMSPostgres); t.Type {
	case sqllexer.DOLLAR_QUOTED_STRING, sqllexer.DOLLAR_QUOTED_FUNCTION:
		l.emit(str, len(t.Value), t.Value[tag:len(t.Value)-tag])
	case sqllexer.INCOMPLETE_STRING:
		l.unclosed()
	default:
		l.emit(unclear, wordSize(rest), "")
	}
	return true
}

func (l *lexer) quotedName(rest string) {
	open, end := rest[0], rest[:1]
	if open == '[' {
		end = "]"
	}
	switch {
	case open == '"' && strings.Contains(l.backslash, `"`):
		l.str(rest, 0, false)
		return
	case open == '"', l.sqlite, open == '`' && l.mysql, open == '[' && l.tsql:
	case !isPlainName(rest[1:], end) || l.last().key == "array":
		if open == '`' || l.mysql || l.last().key == "." || lists().BeforeTable.Has(l.last().key) {
			l.foreign()
		}
		l.emit(symbol, 1, rest[:1])
		return
	}
	for size := 1; ; size++ {
		if size = ascii.Index(rest, size, end[0]) + 1; size > len(rest) {
			l.unclosed()
			return
		}
		if !strings.HasPrefix(rest[size:], end) || open == '[' && !l.tsql {
			l.emit(quoted, size, strings.ReplaceAll(rest[1:size-1], end+end, end))
			return
		}
	}
}

// isPlainName reports words and spaces up to the given end. They can hide nothing, so
// they count as a name even in a dialect without such quotes.
func isPlainName(text, end string) bool {
	size := 0
	for size < len(text) && (isNameByte(text[size]) && text[size] != '$' || text[size] == ' ') {
		size++
	}
	return size > 0 && strings.HasPrefix(text[size:], end)
}
