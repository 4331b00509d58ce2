package secret

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

// maxPadding is how much padding may stand on each side of ":" or "=".
const maxPadding = 32

// role is what the name on the left of an assignment says about its value.
type role uint8

const (
	noRole role = iota
	passwordRole
	keyRole
	tokenRole // a bare "token", which is as often an id
	headerRole
)

// assignments visits every separator, ':' or '='.
func (s *search) assignments(separator byte) {
	text := s.text
	for i := ascii.Index(text, 0, separator); i < len(text); {
		next := i + 1
		switch {
		case separator == ':' && s.at(next) == '/' && s.at(next+1) == '/':
			next = s.urlPassword(i)
		case separator == ':' && s.at(next) == 'A' && digit.has(s.at(i-1)):
			s.telegram(i)
		case mayFollowName(text, i):
			if end, role := s.nameBefore(i); role != noRole {
				next = s.assignment(end, i, role)
			}
		}
		for next < len(text) && text[next] == separator { // a ruled line
			next++
		}
		i = ascii.Index(text, next, separator)
	}
}

// mayFollowName rules out most separators by the three bytes before them.
func mayFollowName(text string, i int) bool {
	if i < 3 {
		return false
	}
	if c := text[i-1]; !letter.has(c) {
		return padding.has(c) || c == ']'
	}
	return endsLikeName(text[:i])
}

// endsLikeName reports whether text, of three bytes or more, ends as a name with a role does.
func endsLikeName(text string) bool {
	tail := text[len(text)-3:]
	folded := [...]byte{tail[0] | 0x20, tail[1] | 0x20, tail[2] | 0x20}
	switch string(folded[:]) {
	case "ord", "swd", "pwd", "ase", "nha", "ret", "key", "ion", "ken":
		return true
	}
	return ascii.HasSuffixFold(text, "pass")
}

// nameBefore returns the end and the role of the name before a separator at i.
func (s *search) nameBefore(i int) (int, role) {
	end := padding.skipBack(s.text, i, maxPadding)
	if s.at(end-1) == ']' && quote.has(s.at(end-2)) { // env["TOKEN"] = ...
		end = quote.skipBack(s.text, end-1, 2)
	}
	if end < 3 {
		return end, noRole
	}
	return end, roleOf(s.text[:end])
}

// roleOf judges the name with which text ends, by its last words.
func roleOf(text string) role {
	switch text[len(text)-1] | 0x20 {
	case 'd':
		if endsWithAny(text, "password", "passwd", "pwd") {
			return passwordRole
		}
	case 'a', 'e', 's':
		if endsWithAny(text, "passphrase", "senha") || ascii.HasSuffixFold(text, "pass") && !letter.has(last(text[:len(text)-4])) {
			return passwordRole
		}
	case 't':
		if ascii.HasSuffixFold(text, "secret") {
			return keyRole
		}
	case 'y':
		if ascii.HasSuffixFold(text, "key") && endsWithAny(qualifier(text, "key"), "api", "secret", "access", "private",
			"account", "auth", "app", "client", "master", "signing", "encryption", "subscription", "license") {
			return keyRole
		}
	case 'n':
		if ascii.HasSuffixFold(text, "authorization") {
			return headerRole
		}
		if ascii.HasSuffixFold(text, "token") {
			return roleOfToken(qualifier(text, "token"))
		}
	}
	return noRole
}

func roleOfToken(qualifier string) role {
	switch {
	case endsWithAny(qualifier, "page", "next", "continuation", "pagination", "cursor", "sync", "resume",
		"csrf", "xsrf", "idempotency", "request", "client", "publickey", "from", "to", "base", "quote"):
		return noRole
	case endsWithAny(qualifier, "api", "auth", "access", "refresh", "secret"):
		return keyRole
	}
	return tokenRole
}

// qualifier returns text without its last word and the dash or underscore before that.
func qualifier(text, lastWord string) string {
	return text[:(dash|underscore).skipBack(text, len(text)-len(lastWord), 1)]
}

func last(text string) byte {
	if text == "" {
		return 0
	}
	return text[len(text)-1]
}

// assignment judges the value after the separator at i and returns where to go on.
func (s *search) assignment(nameEnd, i int, role role) int {
	text, next := s.text, i+1
	start := next
	if c := s.at(start); c == '=' || c == '>' { // ":=", "==", "=>"
		start++
	}
	start = padding.skipAtMost(text, start, maxPadding)
	if role == headerRole {
		s.authorization(nameEnd, start)
		return next
	}
	// Only what comes before the next separator is judged, which keeps a chain of them linear.
	quoted := quote.has(text[start-1])
	end := valueEnd(text, start, quoted, true)
	s.tie(nameEnd-1, end+1)
	if !quoted && (s.at(end) == '(' || s.at(end) == '[' || s.at(end) == '{') {
		return next // a call or a look-up
	}
	kind, ok := judgeValue(text[start:end], role, quoted)
	if !ok {
		return next
	}
	end = valueEnd(text, end, quoted, false)
	s.tie(nameEnd-1, end+1)
	if !quoted {
		end = dot.skipBack(text, end, end-start)
	}
	s.report(start, end, kind)
	return end
}

func valueEnd(text string, i int, quoted, stopAtSeparator bool) int {
	for ; i < len(text); i++ {
		switch c := text[i]; c {
		case '"', '\'', '`', '\\':
			return i
		case ':', '=':
			if stopAtSeparator {
				return i
			}
		case ',', ';', '(', ')', '[', ']', '{', '}', '<', '>':
			if !quoted {
				return i
			}
		case '&':
			if !quoted && startsParameter(text, i+1) {
				return i
			}
		default:
			if c <= ' ' || c > '~' {
				return i
			}
		}
	}
	return i
}

// startsParameter reports a "name=" at i, as in a query string.
func startsParameter(text string, i int) bool {
	end := base64URL.skip(text, i)
	return end < len(text) && text[end] == '='
}

func judgeValue(value string, role role, quoted bool) (kindID, bool) {
	if value == "" || reference(value) || !quoted && identifier(value) {
		return 0, false
	}
	if role == passwordRole {
		return assignedPassword, passwordValue(value) && !isPath(value)
	}
	if tokenChar.skip(value, 0) < len(value) && role == tokenRole {
		return 0, false
	}
	isUUID := len(value) == 36 && value[8] == '-' && (hex|dash).skip(value, 0) == len(value)
	isAddress := len(value) == 42 && strings.HasPrefix(value, "0x") // of a contract
	return assignedSecret, (role != tokenRole || !isUUID && !isAddress) && LooksGenerated(value) && !isPath(value)
}

// identifier reports a name in code, such as cfg.oauth2Password: most of it is lower-case words.
func identifier(value string) bool {
	if !(letter | underscore).has(value[0]) || (word|dot).skip(value, 0) < len(value) {
		return false
	}
	if roleOf(value) != noRole {
		return true
	}
	inWords := 0
	for i := 0; i < len(value); i++ {
		end := lower.skip(value, i)
		if end-i >= 3 {
			inWords += end - i
		}
		i = end
	}
	m := measure(value)
	return m.upper+m.separators > 0 && inWords*5 >= len(value)*3
}

func isPath(value string) bool {
	return (slash | dot | tilde).has(value[0]) && strings.Count(value, "/") > 1 && measure(value).upper*5 < len(value)
}

// authorization judges the value of an Authorization header, which starts at i.
func (s *search) authorization(nameEnd, i int) {
	text := s.text
	start, kind := i, bearerToken
	if end := letter.skipAtMost(text, i, len("bearer")); s.at(end) == ' ' {
		start = end + 1
		if isAny(text[i:end], "basic") {
			kind = basicAuth
		}
	}
	end := equals.skip(text, (tokenChar&^equals).skip(text, start))
	s.tie(nameEnd-1, end+1)
	end = dot.skipBack(text, end, end-start)
	if value := text[start:end]; kind == basicAuth && basicCredentials(value) || kind == bearerToken && LooksGenerated(value) {
		s.report(start, end, kind)
	}
}

// telegram reports a bot's number, the colon at i and its key.
func (s *search) telegram(i int) {
	const keyLength = 35
	start, end := digit.skipBack(s.text, i, i), base64URL.skip(s.text, i+1)
	if i-start >= 8 && end-(i+1) >= keyLength && s.text[i+2] == 'A' && generated(s.text[i+1:end]) {
		s.report(start, end, telegramToken)
	}
}
