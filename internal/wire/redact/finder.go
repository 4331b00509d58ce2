package redact

import (
	"strings"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

// reach is how far a rule looks ahead or behind, which keeps the search linear.
const reach = 200

// span is a range of byte offsets. The zero value is no span.
type span struct{ start, end int }

// name is a run of letters, digits, dashes and underscores, and what its words say.
type name struct {
	span
	reading
	text string
}

// finder reads a text once, from name to name. Each rule looks at what follows a name.
type finder struct {
	text  string
	found []secret.Match
	// next is where reading goes on. Masking a value moves it past that value.
	next int
	// previous is the name before the current one, and previousEnd its end.
	previous    string
	previousEnd int

	// lastWord is the latest unquoted word whose end was sought.
	lastWord span
	// userUntil is how far a bare "p" is taken for the password of a user who was named.
	userUntil int

	command  command
	sentence sentence
	pair     pair
	table    table
	// manifest is true for a Kubernetes Secret, all of whose data is secret.
	manifest bool
}

func findByPlace(text string) []secret.Match {
	f := finder{text: text}
	f.manifest = strings.Contains(text, "kind: Secret") || strings.Contains(text, `"Secret"`)
	vocabulary := words()
	for f.skipToName() {
		start := f.next
		plain := f.skipName()
		n := name{span: span{start, f.next}, text: text[start:f.next]}
		// Most words of a sentence can start no rule.
		dull := plain && !vocabulary.cues[slot(n.text, len(n.text))] && f.standsAlone(n.start, n.end)
		if !dull || f.awaitsName(start) {
			vocabulary.read(n.text, &n.reading)
			f.visit(&n)
		}
		f.previous, f.previousEnd = n.text, n.end
	}
	return f.found
}

// awaitsName reports whether an earlier rule may want a name at i, whatever it says.
func (f *finder) awaitsName(i int) bool {
	return f.manifest || i < f.pair.until || i < f.sentence.loginUntil
}

// standsAlone reports a plain word that is no part of a longer one, nor of a login.
func (f *finder) standsAlone(start, end int) bool {
	after := f.at(end)
	ends := after <= ' ' || afterWords[after] && after != ':' || after == '.' && f.at(end+1) <= ' '
	return ends && !passwordSymbols[f.at(start-1)]
}

// skipToName reports whether there is another name, and tells the rules what ends on the way.
func (f *finder) skipToName() bool {
	for ; f.next < len(f.text); f.next++ {
		c := f.text[f.next]
		switch {
		case c == ' ':
		case isNameByte(c):
			return true
		case c == '\n':
			f.endLine()
		case c == '|' || c == '&' && f.at(f.next-1) == '&':
			if f.at(f.next+1) == ' ' {
				f.command, f.userUntil = command{}, 0
			}
		case c == '<' && strings.HasPrefix(f.text[f.next:], "<<<"):
			f.hereString()
		}
	}
	return false
}

func (f *finder) endLine() {
	lineEnd := f.next
	if f.at(lineEnd-1) == '\r' {
		lineEnd--
	}
	continued := f.at(lineEnd-1) == '\\' || f.at(f.skipBlanks(f.next+1)) == '-' // the second is a YAML list of arguments
	if !continued {
		f.command, f.userUntil = command{}, 0
	}
	f.sentence = sentence{}
	f.maskCells(f.next + 1)
}

// The groups of bytes that names are made of.
const (
	lowerByte = 1 << iota
	upperByte
	markByte // a digit, a dash or an underscore
	nonASCIIByte
)

var nameBytes = func() (groups [256]uint8) {
	for i := range groups {
		switch c := byte(i); {
		case isLower(c):
			groups[c] = lowerByte
		case isUpper(c):
			groups[c] = upperByte
		case isDigit(c) || c == '-' || c == '_':
			groups[c] = markByte
		case c >= utf8.RuneSelf:
			groups[c] = nonASCIIByte
		}
	}
	return groups
}()

func isNameByte(c byte) bool { return nameBytes[c] != 0 }

// skipName moves to the end of a name, and reports whether it is one plain word. A name
// also ends where the script changes to or from one without spaces.
func (f *finder) skipName() (plain bool) {
	const firstWideLead = 0xe0
	text, start := f.text, f.next
	end := start + 1
	for end < len(text) && isLower(text[end]) {
		end++
	}
	plain = nameBytes[text[start]] < markByte
	for wide := text[start] >= firstWideLead; end < len(text) && isNameByte(text[end]); end++ {
		if plain = false; utf8.RuneStart(text[end]) && (text[end] >= firstWideLead) != wide {
			break
		}
	}
	f.next = end
	return plain
}

// mask reports a value if its role hides it, and reading goes on behind it.
func (f *finder) mask(value span, r role) bool {
	if value.start >= value.end {
		return false
	}
	f.next = max(f.next, value.end)
	if r.hides(f.text[value.start:value.end]) {
		f.report(value, r)
	}
	return true
}

func (f *finder) report(value span, r role) {
	f.found = append(f.found, secret.Match{Start: value.start, End: value.end, Kind: r.kind()})
}

// maskIfHidden is mask for a doubtful value, which is read on if it is not masked.
func (f *finder) maskIfHidden(value span, r role) bool {
	return value.start < value.end && r.hides(f.text[value.start:value.end]) && f.mask(value, r)
}

// at returns the byte at i, or 0 outside the text.
func (f *finder) at(i int) byte {
	if i < 0 || i >= len(f.text) {
		return 0
	}
	return f.text[i]
}

func (f *finder) slice(s span) string { return f.text[s.start:s.end] }

// ahead returns the text from i that is within reach.
func (f *finder) ahead(i int) string {
	i = min(i, len(f.text))
	return f.text[i:min(len(f.text), i+reach)]
}

// lineAhead is ahead, up to the end of the line.
func (f *finder) lineAhead(i int) string {
	line, _, _ := strings.Cut(f.ahead(i), "\n")
	return line
}

// lineBehind returns what is within reach before i on its line.
func (f *finder) lineBehind(i int) string {
	behind := f.text[max(0, i-reach):i]
	return behind[strings.LastIndexByte(behind, '\n')+1:]
}

// indexWithin returns the first offset from i that holds one of some bytes, or else i.
func (f *finder) indexWithin(i int, set string) int {
	return i + max(0, strings.IndexAny(f.ahead(i), set))
}

func (f *finder) skip(i int, set string) int {
	ahead := f.ahead(i)
	return i + len(ahead) - len(strings.TrimLeft(ahead, set))
}

func (f *finder) skipBlanks(i int) int { return f.skip(i, " \t") }

func (f *finder) endOfLine(i int) int {
	if n := strings.IndexByte(f.text[i:], '\n'); n >= 0 {
		return i + len(strings.TrimSuffix(f.text[i:i+n], "\r"))
	}
	return len(f.text)
}

func (f *finder) endsLine(i int) bool { return i >= len(f.text) || isOneOf(f.text[i], "\r\n") }
