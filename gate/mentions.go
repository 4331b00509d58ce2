package gate

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
)

// namedIn reports every value that a request names.
func namedIn(request string, emit func(ident.Value)) {
	ident.Named(request, emit)
	amountsIn(request, emit)
	// People leave out the space after a stop. No link or address ends in a word with one capital.
	for word := range strings.FieldsSeq(request) {
		if stop := strings.LastIndexAny(strings.TrimRight(word, ".!?;,"), ".!?;,"); stop > 0 && startsSentence(word[stop+1:]) {
			for _, v := range ident.Embedded(word[:stop]) {
				ident.Readings(v.Text, emit)
			}
		}
	}
}

func startsSentence(text string) bool {
	first, size := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(first) && !strings.ContainsFunc(strings.TrimRight(text[size:], ".!?;,"), func(r rune) bool { return !unicode.IsLower(r) })
}

func isAlphanumeric(c rune) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) }

func isDigit(c rune) bool { return '0' <= c && c <= '9' }
