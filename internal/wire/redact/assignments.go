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
	before := strings.TrimRight(f.lineBehind(n.start), letters+digits+"_.")
	_, isQuoted := f.opensQuote(i)
	afterBlockMark := f.skip(i, "|>+- ")
	switch {
	case isQuoted && strings.HasSuffix(before, ", ") && isBlank(f.at(n.end)): // user, password = "bob", "x"
		return f.maskStrings(i, r)
	case isQuoted:
		return f.mask(f.word(i), r)
	case f.endsLine(afterBlockMark):
		return f.valueBelow(afterBlockMark, len(before), r)
	case strings.HasPrefix(f.text[i:], maskOpening), isQuote(f.at(i)):
		return false
	case f.callsWithStrings(i):
		return f.maskStrings(i, r)
	case isOneOf(f.at(i), "([{") && f.at(i+1) != '{':
		return f.mask(span{i + 1, max(f.bracketed(i).end, f.word(i).end)}, r)
	case n.text == "PWD" && f.at(i) == '/':
		return false
	case !spaced:
		return f.mask(f.word(i), r)
	}
	return f.spacedValue(n, i, before, r)
}

// spacedValue masks the unquoted value at i. That of a setting or header runs to the end of its line.
func (f *finder) spacedValue(n *name, i int, before string, r role) bool {
	enclosing := byte('\n')
	if before != "" && isQuote(before[len(before)-1]) && !isQuote(f.at(f.skip(n.end, `\`))) {
		enclosing = before[len(before)-1] // as in -H "Cookie: a=1; b=2"
	}
	startsLine := strings.Trim(before, " \t-*>+") == ""
	startsString := enclosing != '\n' && n.last&lastWord == 0
	if startsLine || startsString || isAny(n.lastWord, "cookie", "authorization") {
		return f.mask(f.withoutScheme(f.restOfLine(i, enclosing)), r)
	}
	value := f.word(i)
	if !unlikeAWord(f.slice(value)) { // the secret may stand further on
		f.sentence.until = value.end + sentenceReach
		f.maskStrings(value.end, r)
	}
	return f.mask(value, r)
}

// afterSeparator returns where the value of an assignment starts, and whether a blank stands before it.
func (f *finder) afterSeparator(n *name) (i int, spaced, ok bool) {
	i = f.skipBlanks(f.skip(n.end, `\"'`+"`]*?"))
	if strings.HasPrefix(f.ahead(i), "<- ") { // R
		return f.skipBlanks(i + len("<-")), true, true
	}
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
	if !assigned || strings.ContainsAny(declared, `"=,;(`) || classesIn(declared)&typeName == 0 {
		return i
	}
	return i + strings.Index(f.lineAhead(i), " = ") + 1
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

// withoutScheme leaves the word "Bearer" or "Basic" to be read.
func (f *finder) withoutScheme(value span) span {
	if scheme, _, found := strings.Cut(f.slice(value), " "); found && isAny(scheme, "bearer", "basic", "token", "digest") {
		value.start += len(scheme) + 1
	}
	return value
}

// element masks the content of an XML element.
func (f *finder) element(n *name, r role) bool {
	tag := strings.TrimRight(f.lineBehind(n.start), letters+digits+":")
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
