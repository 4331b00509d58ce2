package redact

import (
	"path"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/secret"
	"github.com/vouchgate/vouchgate/internal/wire/sensitive"
)

// role is what a name says about its value.
type role uint8

const (
	noRole role = iota
	// doubtfulRole is that of a name such as "key". Its value is masked if it looks made up.
	doubtfulRole
	secretRole
	passwordRole
)

func (r role) kind() string {
	if r == passwordRole {
		return kindPassword
	}
	return kindSecret
}

// hides reports whether a value under such a name must be masked.
func (r role) hides(value string) bool {
	switch {
	case r == noRole, value == "", isMask(value), isReference(value):
		return false
	case r == doubtfulRole:
		return looksMadeUp(value)
	}
	if r == secretRole && (isFilePath(value) || isTicker(value)) {
		return false
	}
	return !isAny(value, "true", "false", "null", "none", "nil")
}

// isFilePath reports where a secret is kept, as in CREDENTIALS=/etc/app/key.json.
func isFilePath(value string) bool {
	return isOneOf(value[0], "/~.") && strings.Contains(value[1:], "/") && !strings.Contains(value, " ") && isPlace(path.Base(value))
}

// isTicker reports a coin's symbol, which is called a token too.
func isTicker(value string) bool { return len(value) <= len("USDC") && consistsOf(value, upperCase) }

// isSecretFile reports a file that holds secrets and no code, such as .env or secrets/db_password.
func isSecretFile(file string) bool {
	var last class
	holdsSecrets := false
	name := path.Base(strings.ReplaceAll(file, `\`, "/"))
	for word := range wordsOf(name) {
		last = classOf(word)
		holdsSecrets = holdsSecrets || last&secretFile != 0
	}
	namedForSecrets := holdsSecrets && last&(secretFile|dataEnding) != 0
	return !strings.Contains(name, " ") && (namedForSecrets || isCredentialsFile(file))
}

func isCredentialsFile(file string) bool {
	p := sensitive.Split(file)
	return p.Is(sensitive.Credentials) && !p.Is(sensitive.Template|sensitive.PublicKey)
}

// longestName is how much of the end of a name is read.
const longestName = 256

// reading is what the words of a name or label say.
type reading struct {
	// mentioned is the strongest role that any word has, and final that of the last word.
	mentioned, final role
	// carried is the role of a word that more may follow, as in PASSWORD_PROD and not in HostKeyChecking.
	carried  role
	lastWord string
	// last is the class of that word, if it is a cue.
	last  class
	words int
	// cued is false if no word can start a rule.
	cued bool
}

func readName(name string) (r reading) {
	words().read(name, &r)
	return r
}

func (v *vocabulary) read(name string, r *reading) {
	for word, rest := nextWord(name[max(0, len(name)-longestName):]); word != ""; word, rest = nextWord(rest) {
		if r.final, r.last = noRole, 0; v.mayBeCue(word) {
			v.readCue(word, r)
		}
		r.lastWord = word
		r.words++
	}
}

func (v *vocabulary) readCue(word string, r *reading) {
	r.cued, r.last = true, classOf(word)
	if !isASCII(word) && v.unspaced.Any(strings.Contains, word) {
		r.last |= passwordWord
	}
	switch {
	case r.last&nounWord != 0 || isAny(word, "token"):
		r.final = roleOfNoun(word, r.lastWord)
	case r.last&passwordWord != 0:
		r.final = passwordRole
	case r.last&(secretWord|lastWord) != 0:
		r.final = secretRole
	case r.last&doubtfulWord != 0:
		r.final = doubtfulRole
	}
	if r.last&lastWord == 0 {
		r.mentioned = max(r.mentioned, r.final)
	}
	if r.last&(lastWord|nounWord) == 0 || word == "KEY" {
		r.carried = max(r.carried, r.final)
	}
}

// roleOfNoun judges a word by the one before it: "API key" and "sort key", "door code" and "zip code".
func roleOfNoun(noun, before string) role {
	switch {
	case qualifies(before, noun):
		return secretRole
	case !isAny(noun, "key", "keys", "token", "tokens"), classOf(before)&harmlessWord != 0:
		return noRole
	case isAny(noun, "tokens"), before == "" && !isAny(noun, "token"):
		return doubtfulRole
	}
	return secretRole
}

// qualifies reports a word that makes a secret of the noun after it.
func qualifies(word, noun string) bool {
	var qualifiers class
	switch {
	case isAny(noun, "key"):
		qualifiers = beforeKey
	case isAny(noun, "code", "codes"):
		qualifiers = beforeCode
	case isAny(noun, "number", "no", "num"):
		qualifiers = beforeNumber
	case isAny(noun, "phrase", "words"):
		qualifiers = beforePhrase
	case isAny(noun, "answer"):
		qualifiers = beforeAnswer
	}
	return classOf(word)&qualifiers != 0
}

// role returns what a whole name says: "password_file" mentions a password, and holds none.
func (r *reading) role() role {
	switch {
	case r.final >= secretRole:
		return max(r.final, r.mentioned)
	case r.mentioned < secretRole:
		return r.final
	case classOf(r.lastWord)&aboutWord != 0:
		return doubtfulRole
	case r.last&valueWord != 0:
		return r.mentioned
	}
	return max(r.carried, doubtfulRole)
}

func roleOfName(name string) role {
	r := readName(name)
	return r.role()
}

// roleOfLabel judges text that describes a field, such as "PIN input" or "#login-pwd".
func roleOfLabel(label string) role {
	r := readName(label)
	if classesIn(label)&lastWord != 0 {
		return max(r.mentioned, secretRole)
	}
	return r.mentioned
}

// isReference reports a value that only names a variable or a slot in a template.
func isReference(value string) bool {
	for _, marks := range [...][2]string{{"${{", "}}"}, {"{{", "}}"}, {"${", "}"}, {"$", ""}, {"%", "%"}} {
		name, opens := strings.CutPrefix(value, marks[0])
		name, closes := strings.CutSuffix(name, marks[1])
		if !opens || !closes || name == "" {
			continue
		}
		if marks[1] == "" { // "$ummer2027" is a password
			return consistsOf(name, upperCase+"_")
		}
		return !strings.ContainsAny(name, `:|"'=`) // these may bring a default
	}
	return false
}

// makeup says which groups of characters a value has.
type makeup struct{ lower, upper, digit, symbol, structure bool }

func makeupOf(value string) (m makeup) {
	for _, c := range []byte(value) {
		switch {
		case isUpper(c):
			m.upper = true
		case isLetter(c):
			m.lower = true
		case isDigit(c):
			m.digit = true
		case isOneOf(c, "!#$%^&*?+~@"):
			m.symbol = true
		case c <= ' ' || isOneOf(c, `/\()[]{}<>"'=:,`):
			m.structure = true
		}
	}
	return m
}

// looksMadeUp reports a value that is no word, number, path or everyday name.
func looksMadeUp(value string) bool {
	const shortest = 8
	if len(value) < shortest || strings.ContainsAny(value, " \n") {
		return false
	}
	m := makeupOf(value)
	if m.structure || isAddress(value) {
		return isRandom(value)
	}
	return m.lower && m.digit && (m.upper || m.symbol) || secret.LooksGenerated(value)
}

// isRandom reports a key with no known prefix. Hashes and UUIDs, which have one case, are not meant.
func isRandom(value string) bool {
	const shortest = 20
	if len(value) < shortest || strings.ContainsAny(value, `.\:%`) || strings.Count(value, "/") > len(value)/16 {
		return false
	}
	m := makeupOf(value)
	return m.lower && m.upper && m.digit && secret.LooksGenerated(value)
}

// isAddress reports a mail address, or a package with its version.
func isAddress(value string) bool {
	_, host, _ := strings.Cut(strings.TrimRight(value, "."), "@")
	dot := strings.LastIndexByte(host, '.')
	ending := makeupOf(host[dot+1:])
	return dot > 0 && !ending.symbol && ending.digit != (ending.lower || ending.upper)
}
