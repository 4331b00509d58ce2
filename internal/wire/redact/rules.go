package redact

import "strings"

// visit tries the rules on one name, until one of them has masked something.
func (f *finder) visit(n *name) {
	if n.text == "masked" && f.at(n.start-1) == '[' {
		f.next, f.sentence = f.indexWithin(n.end, "]"), sentence{}
		return
	}
	if n.last&userWord != 0 && !isAny(n.lastWord, "p") {
		f.userUntil = n.end + sentenceReach
	}
	switch {
	case f.card(n.start), f.login(n):
	case n.cued && f.program(n), f.flag(n):
	case (n.cued || f.awaitsName(n.start)) && f.announced(n):
	case f.secondOfLogin(n):
	default:
		f.unnamed(n)
	}
}

// announced masks a secret that a name announces.
func (f *finder) announced(n *name) bool {
	if f.parameter(n) || f.pairedValue(n) || f.signIn(n) {
		return true
	}
	if n.text == "SecureString" { // the type of a stored parameter
		f.expectPairedValue(n, secretRole)
	}
	r := f.roleInPlace(n)
	if r == noRole {
		return false
	}
	f.precedingSecret(n, r)
	switch inPath := f.at(n.start-1) == '/' && f.at(n.start-2) > ' '; {
	case inPath:
		f.nextInPath(n, r)
	case f.assignment(n, r), r >= secretRole && f.code(n, r):
		return true
	default:
		f.expectInSentence(n, r)
	}
	if r >= secretRole {
		f.expectPairedValue(n, r)
		f.noteColumn(n, r)
	}
	return false
}

// roleInPlace is a name's role, given the words around it.
func (f *finder) roleInPlace(n *name) role {
	followsWord := n.words == 1 && n.start == f.previousEnd+1
	if followsWord && n.last&nounWord != 0 && qualifies(f.previous, n.text) { // "API key", "door code"
		n.final, n.words = secretRole, 2
	}
	switch {
	case f.manifest && isAny(n.text, "data", "stringData"):
		return secretRole
	case isAny(n.text, "key") && isAny(f.previous, "pragma"), f.isPasswordOfUser(n):
		return passwordRole
	case isAny(n.text, "login") && f.at(n.end) == '=':
		return doubtfulRole
	}
	return n.role()
}

// signIn applies to the words of signing in, in SQL, in code and in a sentence.
func (f *finder) signIn(n *name) bool {
	switch {
	case n.last&signInWord == 0:
	case isAny(n.text, "identified"):
		return f.identifiedBy(n)
	case f.at(n.end) == '(':
		return !isAny(n.lastWord, "log") && f.signInCall(n)
	case isAny(n.text, "login") && f.at(n.end) == ':', strings.HasPrefix(f.ahead(n.end), " in "):
		f.sentence.loginUntil = n.end + sentenceReach
	}
	return false
}

func (f *finder) isPasswordOfUser(n *name) bool {
	return n.start < f.userUntil && isAny(n.text, "p", "-p") && isOneOf(f.at(n.start-1), " /&")
}
