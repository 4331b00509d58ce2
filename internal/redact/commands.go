package redact

import (
	"slices"
	"strings"
)

// command holds the places of the programs that the current command has named. The second
// is there for wrappers, as in "sshpass -p x mysql -py".
type command struct{ places, outer []string }

func (c *command) takes(place string) bool {
	return slices.Contains(c.places, place) || slices.Contains(c.outer, place)
}

func placesOf(program string) []string {
	var buffer folded
	return words().programs[string(buffer.of(program))]
}

// program notes a program's name.
func (f *finder) program(n *name) {
	places := placesOf(n.text)
	if isAny(f.previous, "net", "vault", "operator", "ansible-vault") {
		places = placesOf(f.previous + "+" + n.text)
	}
	switch {
	case places == nil:
	case slices.Contains(places, "print"):
		f.piped(n)
	case slices.Contains(places, "last") && isBlank(f.at(n.end)):
		f.lastArgument(n.end)
	default:
		f.command = command{places, f.command.places}
	}
}

// flag masks the value of a command's flag.
func (f *finder) flag(n *name) bool {
	if n.text[0] != '-' || len(n.text) < 2 {
		return false
	}
	short := n.text[:2]
	switch r := n.role(); {
	case isAny(n.text, "--user", "--proxy-user", "--basic", "--digest") || isUserFlag(n.text) || short == "-u" && f.at(n.end) == ':':
		return f.userAndPassword(n)
	case f.command.takes(n.text):
		return f.flagValue(n.end, passwordRole)
	case r >= secretRole && !strings.HasPrefix(n.text, "--no-") && !strings.HasPrefix(n.text, "--ask-") && !f.command.takes(short):
		return f.at(n.end) != '=' && f.flagValue(n.end, r)
	case f.command.takes(short):
		return f.mask(f.word(n.start+len(short)), passwordRole)
	case r == doubtfulRole, isAny(n.text, "-p", "-w", "-k", "-a", "-t"): // of a program that is on no list
		start, ok := f.nextArgument(n.end)
		return ok && f.maskIfHidden(f.shortWord(start), doubtfulRole)
	}
	return false
}

// isUserFlag reports -u, alone or after other short flags, and HTTPie's -a.
func isUserFlag(flag string) bool {
	return len(flag) <= len("-sSLku") && flag[1] != '-' && isOneOf(flag[len(flag)-1], "uU")
}

// flagValue masks the value of the flag that ends at i.
func (f *finder) flagValue(i int, r role) bool {
	start, separate := f.nextArgument(i)
	switch {
	case f.at(i) == '=':
		return f.mask(f.word(i+1), r)
	case !separate:
		return f.at(i) > ' ' && !isOneOf(f.at(i), "|,;)") && f.mask(f.word(i), r)
	case isOneOf(f.at(start), "-|<>;") && !isDigit(f.at(start+1)), strings.HasPrefix(f.ahead(start), "&&"):
		return false
	}
	value := f.word(start)
	ports := strings.TrimSuffix(f.slice(value), "/tcp")
	if strings.Contains(ports, ":") && strings.Trim(ports, "0123456789.:") == "" { // docker run --name mysql -p 3306:3306
		return f.mask(value, noRole)
	}
	if f.command.takes("-p") && isAny(f.previous, "ssh", "scp") {
		return f.mask(value, doubtfulRole)
	}
	return f.mask(value, r)
}

// userAndPassword masks the second half of "-u bob:x", of smbclient's "-U bob%x" and of lftp's "-u bob,x".
func (f *finder) userAndPassword(n *name) bool {
	start, separate := f.nextArgument(n.end)
	switch {
	case f.at(n.end) == '=':
		start++
	case !separate && f.at(n.end) == ':':
		start = n.start + len("-u")
	}
	login := f.shortWord(start)
	at := strings.IndexByte(f.slice(login), ':')
	if at < 0 && f.at(login.start) != '+' { // date -u +%F
		at = strings.IndexAny(f.slice(login), "%,")
	}
	if strings.Contains(f.slice(login)[:max(at, 0)], "${") && !strings.Contains(f.slice(login)[:at], "}") {
		return false
	}
	if at < 0 || strings.Trim(f.slice(login), "0123456789:") == "" || strings.HasPrefix(f.slice(login)[at:], "://") {
		return false // no password, or a user and a group by number
	}
	user, password := span{login.start, login.start + at}, span{login.start + at + 1, login.end}
	if password.start == password.end { // some services take a key as the user's name
		return f.mask(user, secretRole)
	}
	return f.mask(password, passwordRole)
}

// lastArgument masks the last word of the command that goes on at i, flags apart.
func (f *finder) lastArgument(i int) {
	var last span
	for limit := i + reach; i < limit; {
		i = f.skipBlanks(i)
		if strings.HasPrefix(f.ahead(i), maskOpening) {
			return
		}
		if f.endsLine(i) || isOneOf(f.at(i), "|&;>)") {
			break
		}
		word := f.shortWord(i)
		if word.end <= i {
			break
		}
		if !isOneOf(f.at(i), "-/") {
			last = word
		}
		i = f.skip(word.end, `"'`)
	}
	f.mask(last, passwordRole)
}

// piped masks what echo hands to a program that reads a secret, as in "echo x | docker login".
func (f *finder) piped(echo *name) {
	arguments, reader, found := strings.Cut(f.lineAhead(echo.end), "|")
	if found && readsSecret(reader) && !strings.Contains(arguments, "&&") {
		start := f.skipBlanks(echo.end)
		if strings.HasPrefix(f.ahead(start), "-n ") {
			start += len("-n ")
		}
		value := f.trimmed(start, echo.end+len(arguments))
		if !isReference(strings.Trim(f.slice(value), `"`)) {
			f.mask(value, passwordRole)
		}
	}
}

// hereString masks the word after "<<<" in such a command.
func (f *finder) hereString() {
	if readsSecret(f.lineBehind(f.next)) && f.mask(f.word(f.skipBlanks(f.next+len("<<<"))), passwordRole) {
		f.next-- // the caller steps on
	}
}

func readsSecret(command string) bool {
	command, _, _ = strings.Cut(command, "|")
	fields := strings.Fields(command)
	for _, field := range fields {
		if field == "sudo" && !slices.Contains(fields, "-S") {
			continue
		}
		isFlag := strings.HasPrefix(field, "--") && readName(field).mentioned >= secretRole
		if isFlag || slices.Contains(placesOf(field), "pipe") {
			return true
		}
	}
	return false
}
