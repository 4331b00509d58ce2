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

// program notes a program's name, and reports whether it masked one of its arguments.
func (f *finder) program(n *name) bool {
	var places []string
	if n.start == f.previousEnd+1 && len(f.previous)+len(n.text) < longestWord {
		places = placesOf(f.previous + "+" + n.text)
	}
	if places == nil {
		places = placesOf(n.text)
	}
	switch {
	case places == nil, f.at(n.end) == ':', f.at(n.end) == '=':
	case places[0] == "print":
		f.piped(n)
	case isDigit(places[0][0]):
		return isBlank(f.at(n.end)) && f.argument(n.end, int(places[0][0]-'0'))
	default:
		f.command = command{places, f.command.places}
	}
	return false
}

// flag masks the value of a command's flag.
func (f *finder) flag(n *name) bool {
	if n.text[0] != '-' || len(n.text) < 2 {
		return false
	}
	short, r := n.text[:2], n.role()
	switch {
	case f.takesLogin(n):
		return f.userAndPassword(n)
	case f.command.takes(n.text):
		return f.flagValue(n.end, passwordRole)
	case f.command.takes(short):
		return f.mask(f.word(n.start+len(short)), passwordRole)
	case strings.HasPrefix(n.text, "--no-"), strings.HasPrefix(n.text, "--ask-"):
		return false
	case r >= secretRole:
		return f.at(n.end) != '=' && f.flagValue(n.end, r)
	case r != doubtfulRole && !isAny(n.text, "-p", "-w", "-k", "-a", "-t"):
		return false
	}
	// The program is on no list.
	start, ok := f.nextArgument(n.end)
	value := f.shortWord(start)
	isNumber := consistsOf(f.slice(value), digits) && value.end-value.start <= len("65535")
	if f.isPasswordOfUser(n) && !isNumber && !isPlace(f.slice(value)) {
		return f.flagValue(n.end, passwordRole)
	}
	return ok && f.maskIfHidden(value, doubtfulRole)
}

// takesLogin reports -u, alone or after other short flags, and its like.
func (f *finder) takesLogin(flag *name) bool {
	isShort := flag.text[1] != '-'
	endsInU := isShort && len(flag.text) <= len("-sSLku") && isOneOf(flag.text[len(flag.text)-1], "uU")
	holdsUser := flag.text[1] == 'u' && f.at(flag.end) == ':'
	return endsInU || holdsUser || isAny(flag.text, "--user", "--proxy-user") || f.command.places != nil && f.command.takes("user:"+flag.text)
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
	if strings.Contains(ports, ":") && consistsOf(ports, digits+".:") { // docker run --name mysql -p 3306:3306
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
	if tooLong := login.end == 0 && f.at(start) > ' '; tooLong { // it is no user's name alone
		return f.mask(f.word(start), passwordRole)
	}
	at := strings.IndexByte(f.slice(login), ':')
	if at < 0 && f.at(login.start) != '+' { // date -u +%F
		at = strings.IndexAny(f.slice(login), "%,")
	}
	if strings.Contains(f.slice(login)[:max(at, 0)], "${") && !strings.Contains(f.slice(login)[:at], "}") {
		return false
	}
	if at < 0 || consistsOf(f.slice(login), digits+":") || strings.HasPrefix(f.slice(login)[at:], "://") {
		return false // no password, or a user and a group by number
	}
	user, password := span{login.start, login.start + at}, span{login.start + at + 1, login.end}
	if password.start == password.end { // some services take a key as the user's name
		return f.mask(user, secretRole)
	}
	return f.mask(password, passwordRole)
}

// argument masks an argument, by its position, of the command that goes on at i.
func (f *finder) argument(i, position int) bool {
	var last span
	for limit := i + reach; i < limit && position > 0; {
		i = f.skipBlanks(i)
		if strings.HasPrefix(f.ahead(i), maskOpening) {
			return false
		}
		word := f.shortWord(i)
		if word.end <= i || isOneOf(f.at(i), "|&;<>)") {
			break
		}
		isWindowsFlag := f.at(i) == '/' && strings.Count(f.slice(word), "/") == 1
		if f.at(i) != '-' && !isWindowsFlag {
			last, position = word, position-1
		}
		i = f.skip(word.end, `"'`)
	}
	return f.mask(last, passwordRole)
}

// piped masks what echo hands to a file of secrets or to a program that reads one, as in "echo x | docker login".
func (f *finder) piped(echo *name) {
	line := f.lineAhead(echo.end)
	arguments, reader, _ := strings.Cut(line, "|")
	toSecret := readsSecret(reader)
	if written, file, found := strings.Cut(arguments, ">"); found && !strings.Contains(written, "=") {
		arguments, toSecret = written, isSecretFile(strings.Trim(file, `> "'`))
	}
	if toSecret && !strings.Contains(arguments, "&&") {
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
