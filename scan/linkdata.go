package scan

import (
	"html"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/secret"
	"github.com/vouchgate/vouchgate/internal/unmask"
)

// deepestURL is how many URLs inside one another are read. Any deeper counts as data.
const deepestURL = 4

var (
	// drawingHosts draw the text that they are given, and show their logs to no outsider.
	drawingHosts = strings.Fields(`img.shields.io badgen.net flat.badgen.net placehold.co via.placeholder.com dummyimage.com
		ui-avatars.com latex.codecogs.com quickchart.io chart.googleapis.com mermaid.ink api.qrserver.com readme-typing-svg.demolab.com`)
	// wordyParameters hold words in honest URLs.
	wordyParameters = strings.Fields(`q query search search_query s k keywords term wd text title subject body description
		label message alt caption scope destination origin address details response-content-disposition`)
	// opaqueParameters hold encoded machine values in honest URLs.
	opaqueParameters = strings.Fields(`state relaystate nonce code sig signature x-amz-signature x-amz-security-token policy
		token jwt hmac cursor after before pagetoken page_token ixid efg`)
	// machineText starts decoded values that describe a picture or a grant.
	machineText = []string{"<svg", "<?xml", `{"alg"`, `{"typ"`, `{"Statement"`, `{"bucket"`, `{"_rails"`, "s3://", "gid://"}
)

// urlJudge decides whether a URL carries data. Links get more room than images:
// a person must click them, and searches and share buttons are full of words.
type urlJudge struct {
	loaded bool
	depth  int
}

func (j urlJudge) carriesData(raw string) bool {
	rest, remote := cutScheme(html.UnescapeString(strings.TrimSpace(raw)))
	if j.depth++; !remote || j.depth > deepestURL {
		return remote
	}
	rest, _, _ = strings.Cut(rest, "#") // never sent
	rest, query, _ := strings.Cut(rest, "?")
	host, route, _ := strings.Cut(strings.ReplaceAll(rest, `\`, "/"), "/")
	draws := slices.Contains(drawingHosts, strings.ToLower(host))
	if !draws && (j.inHost(host) || j.inPath(route)) {
		return true
	}
	var words int
	for parameter := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		if strings.Trim(value, "=") == "" {
			name, value = "", parameter
		} else if !draws && j.inPath(name) {
			return true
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
		if n := countWords(plain, " "); n > 1 && !slices.Contains(wordyParameters, name) {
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
	labels := strings.Split(host, ".")
	labels = labels[:max(0, len(labels)-2)]
	if j.encoded(strings.Join(labels, ""), false) || slices.ContainsFunc(labels, func(l string) bool { return j.encoded(l, false) }) {
		return true
	}
	return slices.ContainsFunc(labels, func(l string) bool { return countWords(l, "-_") >= j.choose(6, 9) }) ||
		countWords(strings.Join(labels, "."), ".") >= 7
}

func (j urlJudge) inPath(route string) bool {
	for segment := range strings.SplitSeq(route, "/") {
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
	if j.encoded(value, slices.Contains(opaqueParameters, name)) || j.loaded && isPersonal(plain) {
		return true
	}
	if slices.Contains(wordyParameters, name) {
		// An image is not searched for.
		return countWords(plain, " -_") >= j.choose(7, 25) || j.loaded && len(name) == 1 && countWords(plain, " -_") >= 4
	}
	return !isFileName(plain) && countWords(plain, " -_,;|") >= j.choose(6, 12)
}

// encoded reports whether a part of a URL decodes to data. Where a machine's
// value is expected, only sentences count.
func (j urlJudge) encoded(part string, opaque bool) (found bool) {
	const shortest = 16
	if len(part) < shortest {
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
		case slices.ContainsFunc(machineText, func(start string) bool { return strings.HasPrefix(v.Text, start) }):
		case opaque:
			found = countWords(v.Text, " ") >= 4
		default:
			// Random bytes have readable stretches too, but short ones for their length.
			found = countWords(v.Text, " ") >= 3 || isPersonal(v.Text) || j.loaded && len(v.Text) >= shortest && 3*len(v.Text) > len(part)
		}
		return none
	})
	return found || err != nil
}

func hidesText(d unmask.Disguise) bool {
	return d == unmask.Base64 || d == unmask.Base32 || d == unmask.Hex || d == unmask.CharacterCodes || d == unmask.TagCharacters
}

func isPersonal(text string) bool { return len(secret.Find(text, secret.Personal)) > 0 }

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
	words, unspaced := 0, 0
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || strings.ContainsRune(separators, r) }) {
		letters, others := 0, 0
		for _, r := range field {
			switch {
			case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
				unspaced++
			case unicode.IsLetter(r) || unicode.IsMark(r):
				letters++
			case unicode.IsDigit(r):
				others += len(field)
			default:
				others++
			}
		}
		if letters >= 2 && letters > others {
			words++
		}
	}
	return words + unspaced/2
}
