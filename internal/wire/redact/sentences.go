package redact

import (
	"strings"
	"unicode/utf8"
)

// sentenceReach is how far a secret may stand from its mention.
const sentenceReach = 100

// sentence follows a mention of a secret.
type sentence struct {
	// until is how far a password may stand, as in "the password for the router is x".
	until int
	// loginUntil is how far a pair may stand, as in "Login: bob / x".
	loginUntil int
}

// expectInSentence masks the word right after a secret's name, and looks further for a password.
func (f *finder) expectInSentence(n *name, r role) {
	if r < secretRole || n.final < secretRole {
		return
	}
	if isAny(n.text, "pw") || n.text == "PIN" {
		r = passwordRole
	}
	if r == passwordRole {
		f.sentence.until = n.end + sentenceReach
	} else if isAny(n.text, "credentials", "creds") {
		f.sentence.loginUntil = n.end + sentenceReach
	}
	start := f.skipBlanks(n.end)
	if unspaced := f.text[n.end-1] >= utf8.RuneSelf; start == n.end && !unspaced {
		return
	}
	if isAny(f.slice(f.shortWord(start)), "for", "of") { // the password for the router is x
		clause := f.lineAhead(start)
		if end := strings.Index(clause, ". "); end >= 0 {
			clause = clause[:end]
		}
		start += strings.Index(clause, " is ") + 1
	}
	value := f.shortWord(start)
	if assigned := strings.Index(f.lineAhead(start), "= '"); assigned >= 0 && isAny(f.slice(value), "for") { // SET PASSWORD FOR bob = 'x'
		f.mask(f.word(start+assigned+len("= ")), r)
		return
	}
	isCipherType := r == passwordRole && value.end == start+1 && isDigit(f.at(start)) // routers: password 0 x
	stated := classOf(f.slice(value))&isWord != 0 || isCipherType
	if stated {
		start = f.skipBlanks(value.end)
		value = f.shortWord(start)
	}
	switch text := strings.TrimRight(f.slice(value), ".?"); {
	case text == "" || isMask(text) || isOneOf(f.at(start), "-|&[<"):
	case value.start > start && (r == passwordRole || stated), f.takesNextWord(n, text):
		f.mask(value, r)
	case r == passwordRole && f.standsOut(n, value, stated):
		f.mask(f.withFurtherWords(value, stated), r)
	default:
		f.maskIfHidden(value, doubtfulRole)
	}
}

// takesNextWord reports a name that is followed by its value whatever that looks like.
func (f *finder) takesNextWord(n *name, word string) bool {
	switch {
	case f.command.takes("named") && n.words > 1:
		return true
	case n.text == "AUTH": // Redis
		return true
	case isAny(n.text, "bearer"):
		return classOf(word)&(commonWord|secretWord|lastWord) == 0
	}
	return consistsOf(word, digits) && len(word) >= len("123") && n.last&secretWord == 0 // a PIN
}

// standsOut reports a word that a sentence about a password would not go on with. A plain
// one must follow "is" or a user's name, or end the line or a command's argument.
func (f *finder) standsOut(n *name, value span, stated bool) bool {
	word := f.slice(value)
	if classOf(strings.TrimRight(word, ".?!:"))&(commonWord|aboutWord) != 0 || isPlace(word) {
		return false
	}
	if stated || unlikeAWord(word) {
		return true
	}
	if isSearch := strings.HasPrefix(f.previous, "-") || isAny(f.previous, "grep", "rg"); isSearch || n.text == "passwd" {
		return false
	}
	after := f.skipBlanks(value.end)
	return f.endsLine(after) || isOneOf(f.at(after), `-"'<#;&|`) || n.start < f.userUntil
}

// withFurtherWords takes in the rest of a passphrase, up to a common word or the end of the clause.
func (f *finder) withFurtherWords(value span, stated bool) span {
	for limit := value.end + sentenceReach; stated && value.end < limit && f.at(value.end) == ' ' && isLetter(f.at(value.end-1)); {
		next := f.bareWord(value.end + 1)
		if !consistsOf(f.slice(next), letters) || classOf(f.slice(next))&commonWord != 0 {
			break
		}
		value.end = next.end
	}
	return value
}

// precedingSecret masks the word in "use x as the password" and "type x into the password field".
func (f *finder) precedingSecret(n *name, r role) {
	if r != passwordRole || !isAny(f.previous, "the", "my", "your", "our", "their", "new", "temporary") {
		return
	}
	const mostWords = 4
	behind := f.lineBehind(n.start)
	rest := strings.TrimRight(behind, " ")
	for range mostWords {
		cut := strings.LastIndexByte(rest, ' ')
		word := rest[cut+1:]
		if rest = rest[:max(cut, 0)]; classOf(word)&leadsToName == 0 {
			continue
		}
		offset := n.start - len(behind)
		value := span{offset + strings.LastIndexByte(rest, ' ') + 1, offset + len(rest)}
		text := f.slice(value)
		if classOf(text)&commonWord == 0 && !strings.HasSuffix(text, "]") && (!isAny(word, "is") || unlikeAWord(text)) {
			f.mask(value, r)
		}
		return
	}
}

// secondOfLogin masks the password in "Login: bob / x" and "the credentials are bob:x".
func (f *finder) secondOfLogin(n *name) bool {
	if n.start >= f.sentence.loginUntil || isAny(f.previous, "login", "http", "https") {
		return false
	}
	joint := f.text[min(f.previousEnd, n.start):n.start]
	return (joint == " / " || joint == ":" && !isPort(n.text)) && f.mask(f.word(n.start), passwordRole)
}
