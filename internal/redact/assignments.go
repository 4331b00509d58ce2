package redact

import "strings"

// assignment masks the value that is assigned to a name, in any of the usual notations.
func (f *finder) assignment(n *name, r role) bool {
	if f.element(n, r) {
		return true
	}
	i, spaced, ok := f.afterSeparator(n)
	if !ok {
		return false
	}
	if r == doubtfulRole {
		return f.maskIfHidden(f.shortWord(i), r)
	}
	before := strings.TrimRight(f.lineBehind(n.start), "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.")
	startsLine := strings.Trim(before, " \t-*>+") == ""
	enclosing := byte('\n')
	if before != "" && isQuote(before[len(before)-1]) && !isQuote(f.at(f.skip(n.end, `\`))) {
		enclosing = before[len(before)-1] // as in -H "Cookie: a=1; b=2"
	}
	_, isQuoted := f.opensQuote(i)
	afterBlockMark := f.skip(i, "|>+- ")
	switch {
	case isQuoted:
		return f.mask(f.word(i), r)
	case f.endsLine(afterBlockMark):
		return f.valueBelow(afterBlockMark, len(before), r)
	case strings.HasPrefix(f.text[i:], maskOpening), isQuote(f.at(i)):
		return false
	case isOneOf(f.at(i), "([{") && f.at(i+1) != '{':
		return f.mask(span{i + 1, max(f.bracketed(i).end, f.word(i).end)}, r)
	case n.text == "PWD" && f.at(i) == '/':
		return false
	case spaced && (startsLine || enclosing != '\n' || isAny(n.lastWord, "cookie", "authorization")):
		return f.mask(f.withoutScheme(f.restOfLine(i, enclosing)), r)
	}
	value := f.word(i)
	if spaced && strings.Contains(f.slice(value), "(") { // a call, which may be given the secret
		value.end = max(value.end, f.restOfLine(i, enclosing).end)
	}
	if spaced && r == passwordRole && !unlikeAWord(f.slice(value)) { // the password may stand further on
		f.sentence.until = value.end + reach/2
	}
	return f.mask(value, r)
}

// afterSeparator returns where the value of an assignment starts, and whether a blank stands before it.
func (f *finder) afterSeparator(n *name) (i int, spaced, ok bool) {
	i = f.skipBlanks(f.skip(n.end, `\"'`+"`]*?"))
	i = f.skipType(i)
	separator := strings.TrimLeft(f.ahead(i), ":=")
	length := len(f.ahead(i)) - len(separator)
	if length == 0 || length > len("===") || strings.HasPrefix(f.ahead(i), "::") {
		return i, false, false
	}
	if i += length; f.at(i-1) == '=' && f.at(i) == '>' {
		i++
	}
	if strings.HasPrefix(f.ahead(i), "** ") { // Markdown's **Password:** x
		i += len("**")
	}
	return f.skipBlanks(i), isBlank(f.at(i)), true
}

// skipType passes over the type in `key: string = "x"` and in Go's `key string = "x"`.
func (f *finder) skipType(i int) int {
	declared, _, assigned := strings.Cut(f.lineAhead(i), " = ")
	declared = strings.TrimPrefix(declared, ":")
	if !assigned || strings.ContainsAny(declared, `"=,;(`) {
		return i
	}
	for word := range wordsOf(declared) {
		if isAny(word, "string", "str", "bytes", "byte", "char", "text", "secret", "any", "final") {
			return i + strings.Index(f.lineAhead(i), " = ") + 1
		}
	}
	return i
}

// valueBelow masks a YAML block, or a value that stands alone on the next line.
func (f *finder) valueBelow(lineEnd, column int, r role) bool {
	if f.mask(f.indented(lineEnd, column), r) {
		return true
	}
	value := f.shortWord(f.skip(lineEnd, " \t\r\n"))
	alone := value.end > 0 && f.endsLine(f.skip(value.end, `"' `)) && !strings.ContainsAny(f.slice(value), ":=")
	return alone && f.mask(value, r)
}

// shortWord is word for a value that may be left unmasked. It is none if it is out of reach.
func (f *finder) shortWord(i int) span {
	near := finder{text: f.text[:min(len(f.text), i+2*reach)]}
	value := near.word(i)
	if value.end == i+2*reach {
		return span{}
	}
	return value
}

// withoutScheme leaves the word "Bearer" or "Basic" to be read.
func (f *finder) withoutScheme(value span) span {
	if scheme, _, found := strings.Cut(f.slice(value), " "); found && isAny(scheme, "bearer", "basic", "token", "digest") {
		value.start += len(scheme) + 1
	}
	return value
}

// element masks the content of an XML element.
func (f *finder) element(n *name, r role) bool {
	tag := strings.TrimRight(f.lineBehind(n.start), "abcdefghijklmnopqrstuvwxyz0123456789:")
	if !strings.HasSuffix(tag, "<") || !isOneOf(f.at(n.end), "> ") {
		return false
	}
	i := f.indexWithin(n.end, ">")
	closing := strings.Index(f.text[i:min(len(f.text), i+16*reach)], n.text+">")
	if f.at(i) != '>' || f.at(i-1) == '/' || closing < 0 {
		return false
	}
	end := i + strings.LastIndex(f.text[i:i+closing], "</")
	return end > i && f.maskIfHidden(span{f.skip(i+1, " \t\r\n"), end}, r)
}

// code masks a string that a program passes beside a secret's name.
func (f *finder) code(n *name, r role) bool {
	line := f.lineAhead(n.end)
	if f.at(n.end) == '(' { // setPassword("x"), BasicAuth("bob", "x")
		return isOneOf(f.at(n.end+1), `"'`) && f.mask(f.bracketed(n.end), r) || f.maskLastQuoted(n.end)
	}
	for _, typing := range [...]string{".fill(", ".type(", ".send_keys(", ".sendKeys(", ".setValue(", ".pressSequentially("} {
		if at := strings.Index(line, typing); at >= 0 {
			return f.maskLastQuoted(n.end + at + len(typing) - 1)
		}
	}
	// setProperty("db.password", "x"), but not a list of names.
	opened := strings.LastIndexAny(f.lineBehind(n.start), "([{")
	if closed := f.skip(n.end, `]"'`); closed > n.end && f.at(closed) == ',' && opened >= 0 {
		if quote, ok := f.opensQuote(f.skipBlanks(closed + 1)); ok {
			value := f.shortWord(quote)
			isLast := f.at(f.skipBlanks(value.end+1)) == ')'
			return isLast && f.mask(value, r) || f.maskIfHidden(value, doubtfulRole)
		}
	}
	return false
}

// maskNextQuoted masks the next string on the line.
func (f *finder) maskNextQuoted(i int, r role) bool {
	line := f.lineAhead(i)
	if by := strings.Index(strings.ToUpper(line), " BY "); by >= 0 && by < len(line) && strings.Contains(line[:by+1], " ") {
		shouted := strings.HasPrefix(line[by:], " BY ")
		start := f.skipBlanks(i + by + len(" BY"))
		if _, quoted := f.opensQuote(start); quoted || shouted && !strings.HasPrefix(f.ahead(start), "PASSWORD") {
			return f.mask(f.word(start), r)
		}
		return f.maskIfHidden(f.shortWord(start), doubtfulRole)
	}
	return false
}

// maskLastQuoted masks the string that ends the arguments of the call whose bracket is at i.
func (f *finder) maskLastQuoted(i int) bool {
	var last span
	for end := i + len(f.lineAhead(i)); i < end && f.at(i) != ')'; i++ {
		if isQuote(f.at(i)) {
			last = f.shortWord(i)
			i = max(i, last.end)
		}
	}
	return f.mask(last, passwordRole)
}
