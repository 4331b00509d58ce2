package secret

import (
	_ "embed" // the lists
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed tutorial.txt
var tutorialFile string

var tutorials = wordlist.Lazy[struct{ Hosts, Domains, PasswordWords wordlist.List }](tutorialFile)

// isTutorialLogin reports a password that nobody generated, for a host that is nobody's server.
// Either alone is not enough: real servers have weak passwords, and a real key may be tried at home.
func isTutorialLogin(password, host string) bool {
	return isTutorialHost(host) && (isShortWord(password) || spellsPassword(password))
}

func isTutorialHost(host string) bool {
	if port := strings.LastIndexByte(host, ':'); port > strings.LastIndexByte(host, ']') {
		host = host[:port]
	}
	host = strings.ToLower(host)
	for _, domain := range tutorials().Domains {
		if strings.HasSuffix("."+host, domain) {
			return true
		}
	}
	return tutorials().Hosts.Has(host) || strings.HasPrefix(host, "your") && !strings.Contains(host, ".")
}

// isShortWord reports a word in lower case that may end in a number, such as "tiger" or "hunter2".
func isShortWord(password string) bool {
	const longestWord, longestNumber = 10, 4
	word := password[:digit.skipBack(password, len(password), longestNumber)]
	return len(word) <= longestWord && lower.skip(word, 0) == len(word)
}

var signsAsLetters = strings.NewReplacer("%40", "a", "@", "a", "4", "a", "3", "e", "0", "o", "$", "s", "5", "s")

// spellsPassword reports one that ends by saying what it is, such as "s3cret" or "MyP@ssw0rd1!".
func spellsPassword(password string) bool {
	word := signsAsLetters.Replace(strings.ToLower(strings.TrimRight(password, "0123456789!")))
	return endsWithAny(word, tutorials().PasswordWords...)
}
