package gate

import (
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// runOn matches an address after which a sentence starts without a space, as in
// "see example.com.Then write".
var runOn = wordlist.Pattern(`(?:^|\s)([a-z0-9][a-z0-9@_+:/.-]*\.[a-z]{2,})\.[A-Z][a-z]{2,}(?:\s|,)`)

// namedIn reports every value that a request names.
func namedIn(request string, emit func(ident.Value)) {
	ident.Named(request, emit)
	amountsIn(request, emit)
	for _, match := range runOn().FindAllStringSubmatch(request, -1) {
		ident.Readings(match[1], emit)
	}
}

func isAlphanumeric(c rune) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) }

func isDigit(c rune) bool { return '0' <= c && c <= '9' }
