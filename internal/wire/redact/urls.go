package redact

import "strings"

// login masks the password of a URL, of a connection string or of a line of .pgpass.
func (f *finder) login(n *name) bool {
	isOracle := f.at(n.end) == '/' && isAny(f.previous, "sqlplus", "expdp", "impdp", "rman", "thin") // scott/x@db
	if f.at(n.end) != ':' && !isOracle {
		return false
	}
	rest := f.ahead(n.end + 1)
	if end := strings.IndexAny(rest, " \t\r\n\"`<>"); end >= 0 {
		rest = rest[:end]
	}
	rest = strings.TrimRight(rest, "'),;")
	start := n.end + 1
	if isOracle {
		if at := strings.LastIndexByte(rest, '@'); at >= 0 && !isDigit(f.at(start+at+1)) {
			rest = rest[:at]
		}
		return f.mask(span{start, start + len(rest)}, passwordRole)
	}
	if authority, isURL := strings.CutPrefix(rest, "//"); isURL {
		return f.urlLogin(start+len("//"), authority)
	}
	if fields := strings.SplitN(rest, ":", 4); len(fields) == 4 && isPort(fields[0]) && !makeupOf(fields[1]+fields[2]).structure {
		named := isLetter(f.at(start+len(fields[0])+1)) && len(fields[2]) > 0 && !isDigit(fields[2][0]) || fields[1] == "*"
		return named && f.mask(span{start + len(rest) - len(fields[3]), start + len(rest)}, passwordRole)
	}
	// bob:x@tcp(db), but not mailto:bob@example.org or nginx:1.27@sha256:...
	at := strings.LastIndexByte(rest, '@')
	if at <= 0 || n.role() >= secretRole || strings.Contains(rest[:at], "/") {
		return false
	}
	r := doubtfulRole
	if strings.HasPrefix(rest[at:], "@tcp(") || strings.HasPrefix(rest[at:], "@unix(") {
		r = passwordRole
	}
	return !isAny(n.text, "mailto", "to", "from", "cc", "bcc") && f.maskIfHidden(span{start, start + at}, r)
}

func isPort(text string) bool {
	return len(text) == 4 && consistsOf(text, digits) || text == "*"
}

// urlLogin masks what stands before the host. People leave "/", "#" and "@" unescaped in a password.
func (f *finder) urlLogin(start int, rest string) bool {
	user, _, hasPassword := strings.Cut(rest, ":")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 && (!hasPassword || end < len(user)) {
		rest, hasPassword = rest[:end], false
	}
	if !hasPassword {
		at := strings.LastIndexByte(rest, '@')
		return at > 0 && f.maskIfHidden(span{start, start + at}, doubtfulRole)
	}
	after := rest[len(user)+1:]
	afterPort := strings.TrimLeft(after, digits)
	at := strings.IndexByte(after, '@')
	if at < 0 || afterPort != after && strings.IndexAny(afterPort, "/?#") == 0 || strings.HasPrefix(user, "[") {
		return false
	}
	host, _, _ := strings.Cut(after[at:], "/")
	host, _, _ = strings.Cut(host, "?")
	at += strings.LastIndexByte(host, '@')
	f.maskIfHidden(span{start, start + len(user)}, doubtfulRole) // a token, with a filler for a password
	start += len(user) + 1
	return f.mask(span{start, start + at}, passwordRole)
}

// parameter masks a value in a URL's query or fragment.
func (f *finder) parameter(n *name) bool {
	if f.at(n.end) != '=' || !isOneOf(f.at(n.start-1), "?&#") {
		return false
	}
	r := n.role()
	if f.isPasswordOfUser(n) && !consistsOf(f.slice(f.shortWord(n.end+1)), digits) {
		r = passwordRole
	}
	if n.last&urlWord != 0 && r == noRole || r == doubtfulRole && classOf(n.lastWord)&aboutWord == 0 {
		r = secretRole
		if len(n.lastWord) == 1 || n.words > 1 && isAny(n.lastWord, "code") { // ?t=20, ?country_code=BR
			r = doubtfulRole
		}
	}
	if r == noRole {
		return false
	}
	value := f.shortWord(n.end + 1)
	if r >= secretRole {
		value = f.word(n.end + 1)
	}
	return f.maskIfHidden(value, r) || r >= secretRole && f.mask(value, r)
}

// nextInPath masks the token in a link such as /reset-password/x.
func (f *finder) nextInPath(n *name, r role) {
	if r >= secretRole && f.at(n.end) == '/' {
		segment, _, _ := strings.Cut(f.slice(f.shortWord(n.end+1)), "/")
		segment, _, _ = strings.Cut(segment, "?")
		if !isPlace(segment) {
			f.maskIfHidden(span{n.end + 1, n.end + 1 + len(segment)}, doubtfulRole)
		}
	}
}
