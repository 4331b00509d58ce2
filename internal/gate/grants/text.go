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
	// written is the text of an opaque token.
	written string
}

// spelling is how a token is compared with a value.
func (t token) spelling() string {
	if t.text == opaque {
		return spellings(t.written)[0]
	}
	return t.text
}

// quoted matches text that is mentioned, not said. No span passes over its own
// opening mark, which keeps the search linear.
var quoted = wordlist.Pattern("(?s)```.*?```" + `|"[^"\n]*"|„[^„“”\n]*[“”]|“[^“”\n]*”|«[^«»\n]*»|「[^「」\n]*」|《[^《》\n]*》` +
	`|‘[^‘’\n]*’|\B'\b(?:[^'\n]|\b'\b)*?'\B`)

// quotationsIn returns where the quotations of a request start and end, unless they are all of it.
func quotationsIn(request string) [][]int {
	if !strings.ContainsAny(request, "`\"„“«「《‘'") {
		return nil
	}
	spans, from := quoted().FindAllStringIndex(request, -1), 0
	for _, span := range spans {
		if strings.ContainsFunc(request[from:span[0]], unicode.IsLetter) {
			return spans
		}
		from = span[1]
	}
	if strings.ContainsFunc(request[from:], unicode.IsLetter) {
		return spans
	}
	return nil
}

// sentences splits a request. Each slice is valid until the next is yielded.
func sentences(request string) iter.Seq[[]token] {
	return func(yield func([]token) bool) {
		var sentence []token
		whole := norm.NFKC.String(request) + "\n"
		quotations := quotationsIn(whole)
		for text := whole; text != ""; {
			r, size := utf8.DecodeRuneInString(text)
			switch at := len(whole) - len(text); {
			case len(quotations) > 0 && at >= quotations[0][0]:
				size, quotations = max(0, quotations[0][1]-at), quotations[1:]
				sentence = append(sentence, token{text: opaque, written: strings.TrimFunc(text[:size], isQuotationMark)})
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

func isQuotationMark(r rune) bool { return r == '`' || unicode.Is(unicode.Quotation_Mark, r) }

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
			if r == '-' && isCode(text[:size], text[size+1:]) {
				rest = text[size+1:]
			}
			if next, _ := utf8.DecodeRuneInString(rest); len(rest) == len(text)-size || !inWord(next) {
				break
			}
			plain, width = false, len(text)-size-len(rest)
		}
		plain = plain && !unicode.IsDigit(r)
		size += width
	}
	if !plain {
		return token{text: opaque, written: text[:size]}, size
	}
	first, _ := utf8.DecodeRuneInString(text)
	return token{text: fold(text[:size]), capitalized: unicode.IsUpper(first)}, size
}

// isCode tells the hyphen of "ORD-7" and "old-notes.txt" from that of "e-mail".
func isCode(before, after string) bool {
	const reach = 40
	after, _, _ = strings.Cut(after[:min(len(after), reach)], " ")
	return strings.ContainsAny(before[max(0, len(before)-reach):]+strings.TrimRight(after, ".\n"), "0123456789._@/")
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
