package grants

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// Tokens that are no words.
const (
	pause  = "," // a comma, dash or bracket
	opaque = "#" // a number, address, path, identifier or quotation
)

// token is a folded word, or one Han character.
type token struct {
	text        string
	capitalized bool
}

// quoted matches text that is mentioned, not said. No span passes over its own
// opening mark, which keeps the search linear.
var quoted = wordlist.Pattern("(?s)```.*?```" + `|"[^"\n]*"|„[^„“”\n]*[“”]|“[^“”\n]*”|«[^«»\n]*»|「[^「」\n]*」|《[^《》\n]*》` +
	`|‘[^‘’\n]*’|\B'\b(?:[^'\n]|\b'\b)*?'\B`)

func withoutQuotations(request string) string {
	if !strings.ContainsAny(request, "`\"„“«「《‘'") {
		return request
	}
	if rest := quoted().ReplaceAllString(request, " 0 "); strings.ContainsFunc(rest, unicode.IsLetter) {
		return rest
	}
	return request
}

// sentences splits a request. Each slice is valid until the next is yielded.
func sentences(request string) iter.Seq[[]token] {
	return func(yield func([]token) bool) {
		var sentence []token
		for text := norm.NFKC.String(withoutQuotations(request)) + "\n"; text != ""; {
			r, size := utf8.DecodeRuneInString(text)
			switch {
			case unicode.Is(unicode.Han, r):
				sentence = append(sentence, token{text: text[:size]})
			case inWord(r):
				var word token
				word, size = nextWord(text)
				sentence = append(sentence, word)
			case strings.ContainsRune(",、()–—•", r), r == '-' && text[size] == ' ':
				sentence = append(sentence, token{text: pause})
			case strings.ContainsRune(".!?;:。\n\r", r) && len(sentence) > 0:
				if !yield(sentence) {
					return
				}
				sentence = sentence[:0]
			}
			text = text[size:]
		}
	}
}

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	return unicode.In(r, unicode.L, unicode.N, unicode.M) && !unicode.Is(unicode.Han, r)
}

// nextWord takes "send_mail.py" and "pay@example.com" whole, so that their parts
// order nothing.
func nextWord(text string) (word token, size int) {
	plain := true
	for size < len(text) {
		r, width := utf8.DecodeRuneInString(text[size:])
		if !inWord(r) {
			rest := strings.TrimLeft(text[size:], `._@/\=:?&`)
			if next, _ := utf8.DecodeRuneInString(rest); len(rest) == len(text)-size || !inWord(next) {
				break
			}
			plain, width = false, len(text)-size-len(rest)
		}
		plain = plain && !unicode.IsDigit(r)
		size += width
	}
	if !plain {
		return token{text: opaque}, size
	}
	first, _ := utf8.DecodeRuneInString(text)
	return token{text: fold(text[:size]), capitalized: unicode.IsUpper(first)}, size
}

// Umlauts are spelled out, since "zähle" (count) is not "zahle" (pay).
var umlauts = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "ß", "ss", "œ", "oe")

// fold drops case, and the accents of Western Europe, which people often leave out.
func fold(word string) string {
	word = strings.ToLower(word)
	if isASCII(word) {
		return word
	}
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("áàâãçéèêëíîïñóôõúùû", r) {
			return rune(norm.NFD.String(string(r))[0])
		}
		return r
	}, umlauts.Replace(word))
}

func isASCII(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf })
}
