package redact

import "strings"

// The methods in this file find where a value ends. They may read any length, so what
// they return must be masked or skipped, or the search would not stay linear.

// opensQuote returns the offset of the quote that opens a string at i, after a prefix such as b or @.
func (f *finder) opensQuote(i int) (int, bool) {
	if isOneOf(f.at(i), `bfruEN@$\`) && isQuote(f.at(i+1)) {
		i++
	}
	return i, isQuote(f.at(i)) && !f.closesQuote(i)
}

// closesQuote reports the end of another string, as in `echo "Password:"; read p`.
func (f *finder) closesQuote(i int) bool {
	next := f.at(i + 1)
	if next <= ' ' || next == ')' {
		return true
	}
	return isOneOf(next, ";,|&>+]}") && strings.Count(f.lineBehind(i), f.text[i:i+1])%2 == 1
}

// quoted returns the inside of the string whose quote is at i. One that is not closed ends with its line.
func (f *finder) quoted(i int) span {
	quote := f.text[i : i+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(f.text[i:], triple) {
		inside, _, _ := strings.Cut(f.text[i+3:], triple)
		return span{i + 3, i + 3 + len(inside)}
	}
	if f.at(i-1) == '\\' {
		quote = f.text[i-1 : i+1]
	}
	end := i + 1
	for !f.endsLine(end) {
		rest := f.text[end:]
		switch {
		case strings.HasPrefix(rest, `'\''`):
			end += len(`'\''`)
		case strings.HasPrefix(rest, "''") && quote == "'" && end > i+1:
			end += len("''")
		case strings.HasPrefix(rest, quote), quote == `"` && strings.HasPrefix(rest, "$("):
			return span{i + 1, end}
		case rest[0] == '\\' && len(rest) > 1:
			end += 2
		default:
			end++
		}
	}
	return span{i + 1, end}
}

// word returns the string or the unquoted word at i.
func (f *finder) word(i int) span {
	if quote, ok := f.opensQuote(i); ok {
		return f.quoted(quote)
	}
	return f.trimmed(i, f.endOfWord(i))
}

// endOfWord remembers its answer, since a long word may hold many names.
func (f *finder) endOfWord(i int) int {
	if i >= f.lastWord.start && i < f.lastWord.end {
		return f.lastWord.end
	}
	end := i
	for f.at(end) > ' ' && !f.endsWord(end) {
		if f.text[end] == '\\' && f.at(end+1) == ' ' {
			end++
		}
		end++
	}
	f.lastWord = span{i, end}
	return end
}

// endsWord reports what starts at i and is no part of a value: the quote that closes
// a string around it, a tag, a command, or the next setting of a query or connection string.
func (f *finder) endsWord(i int) bool {
	next := f.at(i + 1)
	switch c := f.text[i]; c {
	case '"', '\'', '`':
		return !isNameByte(next)
	case '\\':
		return isQuote(next)
	case '<':
		return next == '/'
	case '$':
		return next == '('
	case '&', ';':
		return next == c || next <= ' ' || isLetter(next) && f.startsSetting(i+1)
	}
	return false
}

// startsSetting reports a name and an equals sign at i.
func (f *finder) startsSetting(i int) bool {
	for isNameByte(f.at(i)) || f.at(i) == '.' {
		i++
	}
	return f.at(i) == '='
}

// trimmed leaves the punctuation after a value to the text around it.
func (f *finder) trimmed(start, end int) span {
	if start >= end {
		return span{}
	}
	value := strings.TrimRight(f.text[start:end], ",; \t")
	if !strings.ContainsAny(value, "([{") {
		value = strings.TrimRight(value, ")]}")
	}
	return span{start, start + len(value)}
}

// restOfLine returns a value that may hold spaces. It ends before another command, which
// must not be hidden, and at the quote that closes a string around it.
func (f *finder) restOfLine(i int, enclosing byte) span {
	end := i
	for ; !f.endsLine(end); end++ {
		rest := f.text[end:]
		if rest[0] == enclosing || rest[0] == '\\' && f.at(end+1) == enclosing {
			break
		}
		if f.startsCommand(end) {
			break
		}
	}
	return f.trimmed(i, end)
}

func (f *finder) startsCommand(i int) bool {
	rest := f.text[i:]
	if strings.HasPrefix(rest, "; ") { // unless it is the next cookie
		return !f.startsSetting(i + len("; "))
	}
	return strings.HasPrefix(rest, "$(") || strings.HasPrefix(rest, " && ") || strings.HasPrefix(rest, " | ")
}

// bracketed returns the inside of the brackets that open at i. If they do not close, it is all the rest.
func (f *finder) bracketed(i int) span {
	depth := 0
	for end := i; end < len(f.text); end++ {
		switch c := f.text[end]; {
		case isOneOf(c, "([{"):
			depth++
		case isOneOf(c, ")]}"):
			if depth--; depth == 0 {
				return span{i + 1, end}
			}
		case isQuote(c):
			end = max(end, f.quoted(end).end)
		}
	}
	return span{i + 1, len(f.text)}
}

// indented returns the lines after the one that ends at i which are indented more than a column.
func (f *finder) indented(i, column int) (block span) {
	for i < len(f.text) {
		lineStart := f.skip(i, "\r\n")
		first := f.skipBlanks(lineStart)
		listed := first-lineStart == column && strings.HasPrefix(f.text[first:], "- ")
		if first-lineStart <= column && !listed {
			break
		}
		if block.start == 0 {
			block.start = first
		}
		i = f.endOfLine(first)
		block.end = i
	}
	return block
}

// nextArgument skips what separates a flag at i from its value: blanks, a continued line, or
// the punctuation of a list in JSON or YAML.
func (f *finder) nextArgument(i int) (start int, ok bool) {
	start = i
	if isQuote(f.at(start)) && (f.at(start+1) <= ' ' || f.at(start+1) == ',') {
		start++
	}
	if start > i && f.at(start) == ',' {
		return f.skip(start+1, " \t\r\n"), true
	}
	start = f.skipBlanks(start)
	if f.at(start) == '\\' && f.endsLine(start+1) {
		return f.skip(start+1, " \t\r\n"), true
	}
	if item := f.skip(start, " \t\r\n"); item > start && strings.HasPrefix(f.ahead(item), "- ") {
		return item + len("- "), true
	}
	return start, start > i && !f.endsLine(start)
}

// shortWord is word for a value that may be left unmasked. It is none if it is out of reach.
func (f *finder) shortWord(i int) span {
	limit := i + 2*reach
	quote, isQuoted := f.opensQuote(i)
	if !isQuoted {
		if f.endOfWord(i) >= limit {
			return span{}
		}
		return f.word(i)
	}
	near := finder{text: f.text[:min(len(f.text), limit)]}
	if value := near.quoted(quote); value.end < limit {
		return value
	}
	return span{}
}
