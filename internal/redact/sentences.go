package redact

import (
	"bytes"
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

// sentence follows a mention of a password, as in "the password for the router is x".
type sentence struct {
	// until is how far the password may stand.
	until int
}

// expectInSentence masks the word right after a secret's name, and looks further for a password.
func (f *finder) expectInSentence(n *name, r role) {
	if r < secretRole || n.final < secretRole {
		return
	}
	if r == passwordRole {
		f.sentence.until = n.end + reach/2
	}
	start := f.skipBlanks(n.end)
	unspaced := f.text[n.end-1] >= utf8.RuneSelf
	if start == n.end && !unspaced {
		return
	}
	value := f.shortWord(start)
	if assigned := strings.Index(f.lineAhead(start), "= '"); assigned >= 0 && isAny(f.slice(value), "for") { // SET PASSWORD FOR bob = 'x'
		f.mask(f.word(start+assigned+len("= ")), r)
		return
	}
	stated := classOf(f.slice(value))&isWord != 0
	if stated {
		start = f.skipBlanks(value.end)
		value = f.shortWord(start)
	}
	text := strings.TrimRight(f.slice(value), ".?")
	if text == "" || isMask(text) || isOneOf(f.at(start), "-|&[<") {
		return
	}
	quoted := value.start > start
	isSet := f.command.takes("named") && n.words > 1
	isCode := strings.Trim(text, "0123456789") == "" && len(text) >= len("123") && n.last&secretWord == 0
	isCommand := n.text == "AUTH" && n.start == 0 // of Redis
	switch {
	case quoted && (r == passwordRole || stated), isSet, isCode, isCommand:
		f.mask(value, r)
	case r == passwordRole && f.standsOut(value, stated):
		f.mask(value, r)
	case isAny(n.text, "bearer") && classOf(text)&(commonWord|secretWord|lastWord) == 0:
		f.mask(value, r)
	default:
		f.maskIfHidden(value, doubtfulRole)
	}
}

// standsOut reports a word that a sentence about a password would not go on with. A plain
// one must follow "is", or end the line or a command's argument, as in .netrc.
func (f *finder) standsOut(value span, stated bool) bool {
	if classOf(strings.TrimRight(f.slice(value), ".?!:"))&(commonWord|aboutWord) != 0 || isPlace(f.slice(value)) {
		return false
	}
	after := f.skipBlanks(value.end)
	endsArgument := f.endsLine(after) || isOneOf(f.at(after), `-"'`)
	isSearch := strings.HasPrefix(f.previous, "-") || isAny(f.previous, "grep", "rg")
	return stated || endsArgument && !isSearch || unlikeAWord(f.slice(value))
}

// unnamed masks a word that has no name right before it, and looks like a secret all the same.
func (f *finder) unnamed(n *name) {
	if f.next > n.end {
		return
	}
	start := n.start
	for start > max(0, f.previousEnd) && isOneOf(f.text[start-1], "!#$%^&*+~@") {
		start--
	}
	before := f.at(start - 1)
	afterUnspaced := before >= utf8.RuneSelf && f.text[n.start] < utf8.RuneSelf
	if before > ' ' && !isOneOf(before, `"'=:(,`+"`") && !afterUnspaced {
		return
	}
	if attached := isOneOf(f.at(n.end), "!#$%^&*+~@./") || start < n.start; !attached && !strings.ContainsAny(n.text, "0123456789") {
		return
	}
	value := f.bareWord(start)
	text := f.slice(value)
	wholeText := len(text) == len(f.text) // an id, more likely than not
	switch {
	case n.start < f.sentence.until && unlikeAWord(text):
		f.mask(value, passwordRole)
	case looksLikeAPassword(text):
		f.mask(value, passwordRole)
	case !wholeText && isBareKey(text):
		f.mask(value, secretRole)
	}
}

// isBareKey leaves a sentence in base64, which is searched once it is decoded.
func isBareKey(text string) bool {
	if !isRandom(text) {
		return false
	}
	decoded, err := base64.RawStdEncoding.DecodeString(text)
	return err != nil || !utf8.Valid(decoded) || !bytes.Contains(decoded, []byte(" "))
}

// bareWord returns the word at i, up to any punctuation that gives a text structure.
func (f *finder) bareWord(i int) span {
	const firstWideLead = 0xe0
	end := i
	for f.at(end) > ' ' && f.text[end] < firstWideLead && !isOneOf(f.text[end], `\()[]{}<>"'=:,;|`+"`") {
		end++
	}
	return span{i, i + len(strings.TrimRight(f.text[i:end], "."))}
}

// unlikeAWord reports letters with a digit or a symbol among them, or a long number.
func unlikeAWord(text string) bool {
	const shortest = 5
	m := makeupOf(strings.TrimRight(text, "!?"))
	isDate := m.digit && !m.lower && !m.upper && strings.ContainsAny(text, "-.")
	return len(text) >= shortest && (m.digit || m.symbol) && !m.structure && !isDate && !isPlace(text)
}

// looksLikeAPassword reports what satisfies a site's rules for passwords, and is little else.
func looksLikeAPassword(text string) bool {
	const shortest, longest = 8, 64
	if len(text) < shortest || len(text) > longest {
		return false
	}
	if m := makeupOf(text); !m.lower || !m.upper || !m.digit || m.structure || isPlace(text) {
		return false
	}
	if isNameOrPattern := strings.Count(text, "-") > 1 || strings.Contains(text, ".*"); isNameOrPattern {
		return false
	}
	return strings.ContainsAny(strings.TrimLeft(text, "*#$"), "!#$^&*@")
}

// isPlace reports a mail address, a URL, a path, a host or a file's name, which an auditor needs.
func isPlace(text string) bool {
	text = strings.TrimRight(text, ".")
	ending := text[strings.LastIndexByte(text, '.')+1:]
	hasEnding := len(ending) < len(text) && len(ending) <= len("online") && strings.Trim(ending, "abcdefghijklmnopqrstuvwxyz") == ""
	return hasEnding || isAddress(text) || strings.Contains(text, "://") || strings.HasPrefix(text, "/")
}
