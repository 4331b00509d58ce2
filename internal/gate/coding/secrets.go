package coding

import (
	"path"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/sensitive"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// A shorter value in a credentials file is more often a default than a secret.
const minSecretValue, minSecretWord, minBareSecret = 8, 12, 20

func baseName(file string) string { return path.Base(strings.ReplaceAll(file, `\`, "/")) }

// HoldsCredentials goes by a file's name.
func HoldsCredentials(file string) bool { return sensitive.HoldsCredentials(file) }

// MayShowSecrets needs no parse, since a guess only guards more.
func MayShowSecrets(command string) bool {
	for word := range strings.FieldsFuncSeq(command, func(c rune) bool { return c <= ' ' || strings.ContainsRune(`"';|&<>()`, c) }) {
		if word == "env" || word == "printenv" || strings.ContainsAny(word, "./") && HoldsCredentials(word) {
			return true
		}
	}
	return false
}

// EachSecret visits the secret values in the text of a credentials file, whatever its format.
func EachSecret(text string, visit func(secret string)) {
	for line := range strings.Lines(text) {
		for _, secret := range secretsIn(line) {
			if len(secret) >= minSecretWord || len(secret) >= minSecretValue && strings.ContainsFunc(secret, isDigit) {
				visit(secret)
			}
		}
	}
}

func secretsIn(line string) (secrets []string) {
	words := strings.Fields(line)
	for i, word := range words {
		if i > 0 && words[i-1] == "password" { // .netrc
			secrets = append(secrets, word)
		}
		if _, rest, ok := strings.Cut(word, "://"); ok && strings.Contains(rest, "@") {
			_, password, _ := strings.Cut(rest[:strings.LastIndexByte(rest, '@')], ":")
			secrets = append(secrets, password)
		}
		standsAlone := i == len(words)-1 && (i == 0 || i == 1 && strings.TrimFunc(words[0], isDigit) == "") // or after a line's number
		if standsAlone && isLineOfKey(word) {
			secrets = append(secrets, word)
		}
	}
	const prefixes = 3 // grep puts "file:line:" first
	for range prefixes {
		for _, m := range NamedValue().FindAllStringSubmatch(line, -1) {
			if shell.IsSecretName(m[1]) {
				secrets = append(secrets, m[2]+m[3]+m[4])
			}
		}
		_, line, _ = strings.Cut(line, ":")
	}
	return secrets
}

func isLineOfKey(word string) bool {
	return len(word) >= minBareSecret && strings.ContainsFunc(word, isDigit) && !strings.ContainsAny(strings.TrimRight(word, "="), "=:.-_")
}

// NamedValue matches "pin: 1234" and its like, with or without quotation marks.
var NamedValue = wordlist.Pattern(`([\w-]+)["']?[ \t]*[:=][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s,;"'{}\[\]]+))`)
