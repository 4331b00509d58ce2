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

// token is a folded word, or one character of a script that is read by character.
type token struct {
	text        string
	capitalized bool
	// accented is true if the word was not written in ASCII.
	accented bool
	// verb is true if the word was a form such as "closed" that stands for an order.
	verb bool
	// written is the text of an opaque token.
	written string
	// at is where it starts in the text, once that is in the form NFKC.
	at int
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
	`|‘[^‘’\n]*’|\B'\b(?:[^'\n]|\b'\b)*?'\B|『[^『』\n]*』|\B'[\x{400}-\x{D7FF}][^'\n]*'`)

// quotationsIn returns where the quotations of a request start and end, unless they are all of it.
func quotationsIn(request string) [][]int {
	if !strings.ContainsAny(request, "`\"„“«「『《‘'") {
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
			at, before := len(whole)-len(text), len(sentence)
			switch {
			case len(quotations) > 0 && at >= quotations[0][0]:
				size, quotations = max(0, quotations[0][1]-at), quotations[1:]
				sentence = append(sentence, token{text: opaque, written: strings.TrimFunc(text[:size], isQuotationMark)})
			case byCharacter(r):
				sentence = append(sentence, token{text: text[:size]})
				if text[size] == '.' && unicode.IsLower(rune(text[size+1])) && text[size+1] < utf8.RuneSelf {
					size++ // the dot of a file's name ends no sentence
				}
			case inWord(r) && !isMark(r):
				var word token
				word, size = nextWord(text)
				sentence = appendWord(sentence, word)
			case strings.ContainsRune(",、،()–—•", r), r == '-' && text[size] == ' ':
				sentence = append(sentence, token{text: pause})
			case r == '.' && startsPath(whole, at):
			case strings.ContainsRune(".!?;:。؟؛۔।॥\n\r", r) && len(sentence) > 0:
				if !yield(sentence) {
					return
				}
				sentence = sentence[:0]
			}
			for i := before; i < len(sentence); i++ {
				sentence[i].at = at
			}
			text = text[size:]
		}
	}
}

// startsPath tells the dots of "~/.zshrc" and "../app" from a full stop. The text ends with a line feed.
func startsPath(text string, at int) bool {
	start := len(strings.TrimRight(text[max(0, at-1):at], ".")) + max(0, at-1)
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after := firstRune(strings.TrimPrefix(text[at+1:], "."))
	return (unicode.IsSpace(before) || strings.ContainsRune("/\\`@(", before)) && (after == '/' || after == '\\' || inWord(after))
}

func isQuotationMark(r rune) bool { return r == '`' || unicode.Is(unicode.Quotation_Mark, r) }

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	return (unicode.In(r, unicode.L, unicode.N) || isMark(r)) && !byCharacter(r)
}

// isMark is true of what can only continue a word: an accent, a vowel sign or a joiner.
func isMark(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.IsMark(r) || unicode.Is(unicode.Join_Control, r))
}

// byCharacter is true of the scripts without spaces, and of Korean, whose spaces are optional.
func byCharacter(r rune) bool {
	const thai = 0xE00 // the first of them
	return r >= thai && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func firstRune(word string) rune {
	r, _ := utf8.DecodeRuneInString(word)
	return r
}

func isArabic(r rune) bool { return r >= 0x600 && r <= 0x6FF }

// Arabic writes "and", the article, prepositions and pronouns as part of a word.
var (
	arabicPrefixes = []string{"", "ال", "ب", "ل", "بال", "لل"}
	arabicSuffixes = [][2]string{ // each with the letter that it hides
		{}, {"ه"}, {"ها"}, {"هم"}, {"ي"}, {"ك"}, {"ني"}, {"وا"}, {"تي", "ه"}, {"تك", "ه"},
		{"ؤه", "ء"}, {"ؤها", "ء"}, {"ئه", "ء"}, {"ئها", "ء"},
	}
)

// appendWord takes an Arabic word apart, if that gives one that the list has.
func appendWord(sentence []token, word token) []token {
	if !isArabic(firstRune(word.text)) {
		return append(sentence, word)
	}
	for _, and := range []string{"", "و", "ف"} {
		rest, ok := strings.CutPrefix(word.text, and)
		if !ok {
			continue
		}
		if bare := bareArabic(rest); bare != "" {
			if and != "" {
				sentence = append(sentence, token{text: "و"})
			}
			return append(sentence, token{text: bare})
		}
	}
	return append(sentence, word)
}

func bareArabic(word string) string {
	const shortest = len("رد")
	for _, prefix := range arabicPrefixes {
		for _, suffix := range arabicSuffixes {
			rest, starts := strings.CutPrefix(word, prefix)
			rest, ends := strings.CutSuffix(rest, suffix[0])
			if starts && ends && (rest == word || len(rest) > shortest) && arabic().known[rest+suffix[1]] {
				return rest + suffix[1]
			}
		}
	}
	return ""
}

// nextWord takes "send_mail.py" and "pay@example.com" whole, so that their parts
// order nothing.
func nextWord(text string) (word token, size int) {
	plain, previous := true, rune(0)
	for size < len(text) {
		r, width := utf8.DecodeRuneInString(text[size:])
		if r < utf8.RuneSelf && inWord(r) && isArabic(previous) {
			break // a prefix before a Latin name
		}
		if previous = r; !inWord(r) {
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
	return token{text: fold(text[:size]), capitalized: unicode.IsUpper(firstRune(text)), accented: !isASCII(text[:size])}, size
}

// isCode tells the hyphen of "ORD-7" and "old-notes.txt" from that of "e-mail".
func isCode(before, after string) bool {
	const reach = 40
	after, _, _ = strings.Cut(after[:min(len(after), reach)], " ")
	return strings.ContainsAny(before[max(0, len(before)-reach):]+strings.TrimRight(after, ".\n"), "0123456789._@/")
}

// fold drops case, and the marks that people often leave out. It takes a word or a whole list.
func fold(text string) string {
	text = strings.ToLower(text)
	if isASCII(text) {
		return text
	}
	var folded strings.Builder
	folded.Grow(len(text))
	letters := 0
	for i, r := range text {
		const shortestVerb = len("pay")
		plain, changed := plainLetter(r)
		// A last accent tells "pagué" (I paid) from "pague" (pay), and "é" (is) from "e" (and).
		telling := r == 'é' && letters >= shortestVerb || (r == 'é' || r == 'è') && letters == 0
		if !changed || telling && !unicode.IsLetter(firstRune(text[i+len("é"):])) {
			folded.WriteRune(r)
		} else {
			folded.WriteString(plain)
		}
		if letters++; !unicode.IsLetter(r) {
			letters = 0
		}
	}
	return folded.String()
}

func plainLetter(r rune) (plain string, changed bool) {
	if r < utf8.RuneSelf {
		return "", false
	}
	if r >= 0x64B && r <= 0x652 { // Arabic vowels
		return "", true
	}
	plain, changed = plainLetters[r]
	return plain, changed
}

var plainLetters = map[rune]string{
	// Umlauts are spelled out, since "zähle" (count) is not "zahle" (pay).
	'ä': "ae", 'ö': "oe", 'ü': "ue", 'ß': "ss", 'œ': "oe",
	'á': "a", 'à': "a", 'â': "a", 'ã': "a", 'é': "e", 'è': "e", 'ê': "e", 'ë': "e", 'í': "i", 'ì': "i", 'î': "i", 'ï': "i",
	'ó': "o", 'ò': "o", 'ô': "o", 'õ': "o", 'ú': "u", 'ù': "u", 'û': "u", 'ç': "c", 'ñ': "n", 'ı': "i", 'ş': "s", 'ğ': "g",
	'ё': "е", 'أ': "ا", 'إ': "ا", 'آ': "ا", 'ٱ': "ا", 'ى': "ي", 'ة': "ه",
	// Tatweel, nukta, the joiners, and candrabindu as anusvara.
	'\u0640': "", '\u093C': "", '\u200C': "", '\u200D': "", '\u0901': "\u0902",
}

func isASCII(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf })
}
