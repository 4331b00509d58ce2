package scan

import (
	_ "embed"
	"html"
	"iter"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// deepestURL is how many URLs inside one another are read. Any deeper counts as data.
const deepestURL = 4

// A shorter part of a URL has no room for anything that counts as data.
const (
	shortestValue   = len("ab+cd")
	shortestSegment = len(`\\?a@b.co`)
	shortestEncoded = 16
)

//go:embed linkdata.txt
var honestFile string

var honest = wordlist.Lazy[struct{ DrawingHosts, WordyParameters, OpaqueParameters, MachineText wordlist.List }](honestFile)

// urlJudge decides whether a URL carries data. Links get more room than images:
// a person must click them, and searches and share buttons are full of words.
type urlJudge struct {
	loaded bool
	depth  int
}

func (j urlJudge) carriesData(raw string) bool {
	if j.depth == 0 && len(raw) < shortestSegment {
		return false
	}
	if raw = strings.TrimSpace(raw); strings.ContainsAny(raw, ";#") { // a bare "&" only separates
		raw = html.UnescapeString(raw)
	}
	rest, remote := cutScheme(raw)
	if j.depth++; !remote || j.depth > deepestURL {
		return remote
	}
	rest, _, _ = strings.Cut(rest, "#") // never sent
	rest, query, _ := strings.Cut(rest, "?")
	host, route, _ := strings.Cut(strings.ReplaceAll(rest, `\`, "/"), "/")
	draws := honest().DrawingHosts.Has(strings.ToLower(host))
	if !draws && (j.inHost(host) || j.inPath(route)) {
		return true
	}
	var words int
	for parameter := range partsOf(query, '&', shortestValue) {
		name, value, _ := strings.Cut(parameter, "=")
		if strings.Trim(value, "=") == "" {
			name, value = "", parameter
		} else if !draws && j.inPath(name) {
			return true
		}
		if len(value) < shortestValue {
			continue
		}
		name = strings.ToLower(name)
		plain := unescape(strings.ReplaceAll(value, "+", " "))
		if _, nested := cutScheme(plain); nested {
			if j.carriesData(plain) {
				return true
			}
			continue
		}
		if draws {
			continue
		}
		if j.inValue(name, value, plain) {
			return true
		}
		if n := countWords(plain, " "); n > 1 && !honest().WordyParameters.Has(name) {
			words += n
		}
	}
	return words >= j.choose(4, 8)
}

// choose returns the threshold for an image or for a link.
func (j urlJudge) choose(image, link int) int {
	if j.loaded {
		return image
	}
	return link
}

func (j urlJudge) inHost(host string) bool {
	for range 2 { // the domain itself
		host = host[:max(0, strings.LastIndexByte(host, '.'))]
	}
	if len(host) < shortestEncoded {
		return false
	}
	for label := range partsOf(host, '.', shortestEncoded) {
		if j.encoded(label, false) || countWords(label, "-_") >= j.choose(6, 9) {
			return true
		}
	}
	return strings.Contains(host, ".") && j.encoded(strings.ReplaceAll(host, ".", ""), false) || countWords(host, ".") >= 7
}

// partsOf splits text, and passes over the parts that are too short to matter.
func partsOf(text string, separator byte, shortest int) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := range len(text) + 1 {
			if i < len(text) && text[i] != separator {
				continue
			}
			if i-start >= shortest && !yield(text[start:i]) {
				return
			}
			start = i + 1
		}
	}
}

func (j urlJudge) inPath(route string) bool {
	for segment := range partsOf(route, '/', shortestSegment) {
		plain := unescape(segment)
		if _, nested := cutScheme(plain); nested {
			if j.carriesData(plain) {
				return true
			}
			continue
		}
		most := j.choose(5, 14)
		if isFileName(plain) {
			most += 3
		}
		if countWords(plain, " +") >= most || j.encoded(segment, false) {
			return true
		}
	}
	return false
}

func (j urlJudge) inValue(name, value, plain string) bool {
	if j.encoded(value, honest().OpaqueParameters.Has(name)) || j.loaded && isPersonal(plain) {
		return true
	}
	if honest().WordyParameters.Has(name) {
		// An image is not searched for.
		return countWords(plain, " -_") >= j.choose(7, 25) || j.loaded && len(name) == 1 && countWords(plain, " -_") >= 4
	}
	return !isFileName(plain) && countWords(plain, " -_,;|") >= j.choose(6, 12)
}

// encoded reports whether a part of a URL decodes to data. Where a machine's
// value is expected, only sentences count.
func (j urlJudge) encoded(part string, opaque bool) (found bool) {
	if len(part) < shortestEncoded {
		return false
	}
	opaque = opaque || strings.HasPrefix(part, "eyJ") && strings.Count(part, ".") == 2 // a signed token
	err := unmask.Walk(part, func(v *unmask.View) (none unmask.Hints) {
		_, disguises := v.Original(unmask.Span{End: len(v.Text)})
		if found || !slices.ContainsFunc(disguises, hidesText) {
			return none
		}
		_, nested := cutScheme(v.Text)
		switch {
		case nested:
			found = j.carriesData(v.Text)
		case honest().MachineText.Any(strings.HasPrefix, v.Text):
		case opaque:
			found = countWords(v.Text, " ") >= 4
		default:
			// Random bytes have readable stretches too, but short ones for their length.
			found = countWords(v.Text, " ") >= 3 || isPersonal(v.Text) || j.loaded && len(v.Text) >= shortestEncoded && 3*len(v.Text) > len(part)
		}
		return none
	})
	return found || err != nil
}

func hidesText(d unmask.Disguise) bool {
	return d == unmask.Base64 || d == unmask.Base32 || d == unmask.Hex || d == unmask.CharacterCodes || d == unmask.TagCharacters
}

func isPersonal(text string) (found bool) {
	secret.Each(text, secret.Personal, func(secret.Match) { found = true })
	return found
}

func isFileName(text string) bool {
	extension := path.Ext(text)
	return len(extension) >= 3 && len(extension) <= 5 && unicode.IsLetter(rune(extension[1]))
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return strings.ReplaceAll(text, "%20", " ")
}

// countWords counts the fields of text that are mostly letters and hold no digit.
// In scripts without spaces, two characters count as a word.
func countWords(text, separators string) int {
	separates := ascii.SetOf(separators)
	var words, unspaced, letters, others int
	var digit bool
	endField := func() {
		if letters >= 2 && letters > others && !digit {
			words++
		}
		letters, others, digit = 0, 0, false
	}
	for _, r := range text {
		switch {
		case r == '\n' || r < utf8.RuneSelf && separates[byte(r)]:
			endField()
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			unspaced++
		case unicode.IsLetter(r) || r > unicode.MaxLatin1 && unicode.IsMark(r):
			letters++
		case unicode.IsDigit(r):
			digit = true
		default:
			others++
		}
	}
	endField()
	return words + unspaced/2
}
