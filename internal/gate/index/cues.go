package index

import (
	_ "embed" // the cues
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// An everyday word or a small number is in any long text. A text dictates one only if it marks
// it as a value: with a sign, in quotes, or beside a word that says what it is.

//go:embed cues.txt
var cuesFile string

var cueLists = wordlist.Lazy[struct{ Common, Codes, OtherCodes, Places wordlist.List }](cuesFile)

// cue is a set of the lists that a word may be on.
type cue uint8

const (
	cueCommon cue = 1 << iota
	cueCode
	cuePlace
)

// cueTable is keyed by the top bits of a word's mark. A word that shares them is taken for a cue too.
type cueTable [1 << 14]cue

func (t *cueTable) at(mark uint32) *cue { return &t[mark>>18] }

var cues = sync.OnceValue(func() *cueTable {
	table, lists := new(cueTable), cueLists()
	var unseeded hasher
	for kind, list := range map[cue]wordlist.List{cueCommon: lists.Common, cueCode: lists.Codes, cuePlace: lists.Places} {
		for _, word := range list {
			*table.at(unseeded.word(ident.Squeeze(word)).mark) |= kind
		}
	}
	return table
})

// These stand before a word in the key of its mark.
const (
	signed looseKey = iota + 1
	quoted
	oneTimeCode
)

var signs, quotes = ascii.SetOf("#@$"), ascii.SetOf("\"'`")

// noteMarks takes in what stands before a word.
func (in *indexer) noteMarks(text string, start int, word looseKey, previous cue) {
	switch before := text[start-1]; {
	case quotes[before]:
		in.add(quoted.then(word))
		if previous&cuePlace != 0 {
			in.add(signed.then(word))
		}
	case signs[before] && (start == 1 || text[start-2] <= ' ' || quotes[text[start-2]] || text[start-2] == '*'):
		in.add(signed.then(word))
	}
}

// Signed reports whether outside text wrote a value's first word as a name or a sum: "#general", "@sam", "$30" or "to 'general'".
func (x *Index) Signed(value string) bool {
	return x.suspects.has(signed.then(x.edgeWords(value)[0].key))
}

// Quoted reports whether outside text opened a quotation with a value's first word.
func (x *Index) Quoted(value string) bool {
	return x.suspects.has(quoted.then(x.edgeWords(value)[0].key))
}

// Beside reports whether one of the words stood just before or after a value in outside text.
func (x *Index) Beside(value string, words ...string) bool {
	edges := x.edgeWords(value)
	return slices.ContainsFunc(words, func(text string) bool {
		w := x.hash.word(text)
		return x.followed(w, edges[0]) || x.followed(edges[1], w)
	})
}

// edgeWords returns the first and the last word of a value.
func (x *Index) edgeWords(value string) (edges [2]word) {
	ident.Scan(value, func(form ident.Form, token string) {
		if form == ident.Name {
			if edges[1] = x.hash.word(token); edges[0].key == 0 {
				edges[0] = edges[1]
			}
		}
	})
	return edges
}

func (x *Index) followed(first, second word) bool {
	if table := cues(); (*table.at(first.mark)|*table.at(second.mark))&cueCommon != 0 {
		return x.suspects.has(first.key.then(second.key))
	}
	a, b := x.suspects.find(first.key), x.suspects.find(second.key)
	return a != nil && b != nil && a.pairs()&b.pairs()&pairBit(first.mark, second.mark) != 0
}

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
