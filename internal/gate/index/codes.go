package index

import (
	"iter"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

// codeReach is how many bytes may lie between a one-time code and the word for it.
const codeReach = 48

// noteCodes takes in the codes near a word such as "code".
func (in *indexer) noteCodes(text string, at ident.Span) {
	before := text[max(0, at.Start-codeReach):at.Start]
	previous := strings.TrimRight(before, " _-")
	previous = previous[strings.LastIndexFunc(previous, func(r rune) bool { return r < 'a' || r > 'z' })+1:]
	if word := text[at.Start:at.End]; len(word) < 8 && word[0] < 0x80 && !cueLists().Codes.Has(word) || cueLists().OtherCodes.Has(previous) {
		return
	}
	before = before[strings.LastIndexAny(before, ".\n")+1:]
	for _, near := range []string{before, text[at.End:min(len(text), at.End+codeReach)]} {
		for code := range Codes(near) {
			in.add(oneTimeCode.then(in.into.hash.loose(code)))
		}
	}
}

// A one-time code has from minCode to maxCode characters, of which two or more are digits.
const minCode, maxCode = 4, 10

var codeBytes = ascii.SetOf(ascii.Alphanumeric)

// Codes yields what could be a one-time code in a text, in lower case. Groups of digits are
// also joined, as in "482 139". A year is none.
func Codes(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		grouped, groups := "", 0
		for i := 0; i < len(text); i++ {
			start := i
			i = codeBytes.Skip(text, i)
			word := text[start:i]
			digits := countDigits(word)
			if digits == 0 || digits < len(word) || len(grouped) > maxCode {
				grouped, groups = "", 0
			}
			if digits > 0 && digits == len(word) {
				grouped, groups = grouped+word, groups+1
			}
			if isCode(word, digits) && !yield(strings.ToLower(word)) || groups > 1 && isCode(grouped, len(grouped)) && !yield(grouped) {
				return
			}
			if i < len(text) && text[i] != ' ' && text[i] != '-' {
				grouped, groups = "", 0
			}
		}
	}
}

func countDigits(word string) (digits int) {
	for i := range len(word) {
		if ascii.IsDigit(word[i]) {
			digits++
		}
	}
	return digits
}

func isCode(word string, digits int) bool {
	isYear := len(word) == 4 && digits == 4 && (word[:2] == "19" || word[:2] == "20")
	return len(word) >= minCode && len(word) <= maxCode && digits >= 2 && !isYear
}

// OneTimeCode returns where outside text gave one of [Codes] as a code.
func (x *Index) OneTimeCode(code string) SourceID {
	return x.suspects.sourceOf(oneTimeCode.then(x.hash.loose(code)))
}
