package secret

import (
	"encoding/base64"
	"slices"
	"strings"
)

// urlPassword reads the authority after the "://" at i and returns where to go on.
func (s *search) urlPassword(i int) int {
	text, userStart := s.text, i+len("://")
	colon := (dotted | plus | percent | atSign | tilde).skip(text, userStart)
	if s.at(colon) != ':' {
		return userStart
	}
	end, at, inHost := colon+1, 0, false
	for ; end < len(text) && !endsAuthority(text[end], inHost); end++ {
		switch text[end] {
		case '@':
			at, inHost = end, false
		case '.', ':':
			inHost = at > 0 // until then, the "@" may have been the password's
		}
	}
	s.tie(i, end+1)
	if at == 0 || at+1 == end {
		return userStart
	}
	user, password, host := text[userStart:colon], text[colon+1:at], text[at+1:end]
	if loginPassword(user, password) && !portThenText(password) && !isTutorialLogin(password, host) {
		s.report(colon+1, at, urlPassword)
	}
	return userStart
}

func endsAuthority(c byte, inHost bool) bool {
	switch c {
	case '/', '"', '\'', '`', '\\', '<', '>':
		return true
	case '?', '#', ',', ';', ')':
		return inHost // people leave these unescaped in a password
	}
	return c <= ' ' || c > '~' && inHost
}

// portThenText reports what follows the host in "http://host:80?to=a@b.org".
func portThenText(value string) bool {
	end := digit.skip(value, 0)
	return end > 0 && end <= 5 && end < len(value) && (value[end] > '~' || strings.IndexByte("?#,;)", value[end]) >= 0)
}

// loginPassword reports whether a password is more than what a manual prints.
// It may be weak: its place already says what it is.
func loginPassword(user, password string) bool {
	if len(password) < 4 || password == user || reference(password) || placeholder(password) {
		return false
	}
	stem := password[:digit.skipBack(password, len(password), 3)]
	wordy := (letter|dash|underscore).skip(stem, 0) == len(stem)
	return !wordy || !endsWithAny(stem, "password", "passwd", "pass", "pwd", "secret", "token", "key", "senha") &&
		!isAny(stem, "test", "admin", "root", "guest", "postgres", "user", "foobar", "open", "xxxx", "xxxxx")
}

// basicCredentials reports whether value is a user name and a password in base64.
func basicCredentials(value string) bool {
	var encoded, decoded [256]byte
	n := copy(encoded[:], strings.TrimRight(value, "="))
	n, err := base64.RawStdEncoding.Decode(decoded[:], encoded[:n])
	if err != nil || slices.ContainsFunc(decoded[:n], func(c byte) bool { return c < ' ' }) {
		return false
	}
	user, password, found := strings.Cut(string(decoded[:n]), ":")
	if password == "" { // some services take a key as the user name
		return found && LooksGenerated(user)
	}
	return password != "open sesame" && loginPassword(user, password) // the standard's own example
}
