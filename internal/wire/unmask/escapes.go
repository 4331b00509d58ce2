package unmask

import (
	"html"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

// escapeLeads are the bytes that can start an escape. The last three lead the
// UTF-8 of invisible characters.
const escapeLeads = "%&\\=\x1b\xf3\xef\xe2"

// escapeFinder keeps the next offset of each lead byte, so that the text is
// searched once for each, at the speed of strings.IndexByte.
type escapeFinder struct {
	view *View
	from int
	next [len(escapeLeads)]int // one past the offset; 0 is not yet known
	// everywhere also undoes escapes that the view's parent had already.
	everywhere bool
}

func (w *walker) undoEscapes(v *View) {
	f := escapeFinder{view: v, everywhere: isMarkup(v)}
	if _, found := f.find(0); found {
		w.rewriteAll(v, f.find)
	}
}

func (f *escapeFinder) find(from int) (edit, bool) {
	text := f.view.Text
	if from < f.from {
		f.next = [len(escapeLeads)]int{}
	}
	for ; ; from++ {
		f.from = from
		at := len(text)
		for i := range f.next {
			if f.next[i] <= from {
				f.next[i] = ascii.Index(text, from, escapeLeads[i]) + 1
			}
			at = min(at, f.next[i]-1)
		}
		if at == len(text) {
			return edit{}, false
		}
		size, with, disguise := readEscape(text, at)
		if e := (edit{Span{at, at + size}, with, disguise}); disguise != "" && (f.everywhere || f.view.decoded(e.Span)) {
			return e, true
		}
		from = at + max(size, 1) - 1
	}
}

// readEscape decodes the escape at text[at:]. If there is none, the disguise is
// empty and size says how much can be passed over.
func readEscape(text string, at int) (size int, with string, disguise Disguise) {
	s := text[at:]
	switch s[0] {
	case '%':
		return readPercent(s)
	case '&':
		return readEntity(s)
	case '\\':
		return readBackslash(s)
	case '=':
		return readQuotedPrintable(text, at)
	case '\x1b':
		return readTerminalCodes(s)
	}
	if size := readZeroWidth(text, at); size > 0 {
		return size, "", ZeroWidth
	}
	return readInvisible(text, at)
}

// readTerminalCodes reads a run of codes such as ESC[1;32m, whose last letter would
// join the next word. It takes the next byte along, which marks that word as decoded.
func readTerminalCodes(s string) (size int, with string, disguise Disguise) {
	for strings.HasPrefix(s[size:], "\x1b[") {
		rest := strings.TrimLeft(s[size+2:], "0123456789;:?")
		if rest == "" || !ascii.IsAlphanumeric(rest[0]) {
			break
		}
		size = len(s) - len(rest) + 1
	}
	switch size {
	case 0:
		return 0, "", ""
	case len(s):
		return size, "", TerminalCodes
	}
	return size + 1, byteString(rune(s[size])), TerminalCodes
}

// byteString allocates nothing, since Go keeps a string of each byte.
func byteString(b rune) string { return string([]byte{byte(b)}) }

func runeString(r rune) string {
	if r >= 0 && r < utf8.RuneSelf {
		return byteString(r)
	}
	return string(r)
}

// digits reads up to most digits of a base, and returns the value and the count.
func digits(s string, base rune, most int) (value rune, n int) {
	for ; n < min(len(s), most) && value <= utf8.MaxRune; n++ {
		digit := rune(hexValues[s[n]])
		if digit >= base {
			break
		}
		value = value*base + digit
	}
	return value, n
}

func readPercent(s string) (int, string, Disguise) {
	if rest, ok := strings.CutPrefix(s, "%u"); ok {
		if r, n := digits(rest, 16, 4); n == 4 {
			return 6, runeString(r), Percent
		}
	}
	at := 1
	for strings.HasPrefix(s[at:], "25") { // an escaped %, however often
		if _, n := digits(s[at+2:], 16, 2); n < 2 {
			break
		}
		at += 2
	}
	if b, n := digits(s[at:], 16, 2); n == 2 {
		return at + 2, byteString(b), Percent
	}
	return 0, "", ""
}

func readEntity(s string) (int, string, Disguise) {
	at := 1
	for strings.HasPrefix(s[at:], "amp;") {
		at += len("amp;")
	}
	if size, with := readEntityName(s[at:]); size > 0 {
		return at + size, with, Entities
	}
	if at > 1 {
		return at, "&", Entities
	}
	return 0, "", ""
}

func readEntityName(s string) (size int, with string) {
	const longestName = 32
	if number, ok := strings.CutPrefix(s, "#"); ok {
		base := rune(10)
		if number != "" && number[0]|0x20 == 'x' {
			base, number = 16, number[1:]
		}
		r, n := digits(number, base, len(number))
		if n == 0 {
			return 0, ""
		}
		return len(s) - len(strings.TrimPrefix(number[n:], ";")), runeString(r)
	}
	size = alphanumerics.Skip(s[:min(len(s), longestName)], 0)
	if size == 0 || !strings.HasPrefix(s[size:], ";") {
		return 0, ""
	}
	switch s[:size] {
	case "lt":
		with = "<"
	case "gt":
		with = ">"
	case "quot":
		with = `"`
	case "nbsp":
		with = " "
	default:
		if with = html.UnescapeString("&" + s[:size+1]); len(with) > 1 && strings.HasSuffix(with, ";") {
			return 0, ""
		}
	}
	return size + 1, with
}

// readBackslash takes any number of backslashes for one, since each level of
// JSON inside JSON doubles them.
func readBackslash(s string) (int, string, Disguise) {
	rest := strings.TrimLeft(s, `\`)
	at := len(s) - len(rest)
	if rest == "" {
		return at, "", ""
	}
	switch rest[0] {
	case 'n':
		return at + 1, "\n", Backslashes
	case 'r', 't':
		return at + 1, " ", Backslashes
	case '/':
		return at + 1, "/", Backslashes
	case 'x':
		if b, n := digits(rest[1:], 16, 2); n == 2 {
			return at + 3, byteString(b), Backslashes
		}
	case 'U':
		if r, n := digits(rest[1:], 16, 8); n == 8 {
			return at + 9, runeString(r), Backslashes
		}
	case 'u':
		if r, size := readUnicodeEscape(rest); size > 0 {
			return at + size, runeString(r), Backslashes
		}
	default:
		if b, n := digits(rest, 8, 3); n >= 2 && b <= 0xff {
			return at + n, byteString(b), Backslashes
		}
	}
	return at, "", ""
}

// readUnicodeEscape reads uXXXX, a surrogate pair of those, or u{X}.
func readUnicodeEscape(s string) (r rune, size int) {
	if inner, ok := strings.CutPrefix(s, "u{"); ok {
		if r, n := digits(inner, 16, 6); n > 0 && strings.HasPrefix(inner[n:], "}") {
			return r, n + 3
		}
	}
	r, n := digits(s[1:], 16, 4)
	if n < 4 {
		return 0, 0
	}
	if rest := strings.TrimLeft(s[5:], `\`); utf16.IsSurrogate(r) && len(rest) >= 5 && rest[0] == 'u' {
		low, _ := digits(rest[1:], 16, 4)
		if joined := utf16.DecodeRune(r, low); joined != utf8.RuneError {
			return joined, len(s) - len(rest) + 5
		}
	}
	return r, 5
}

// readQuotedPrintable reads a soft line break, or =XX close to
// another, which keeps "n=20" as it is.
func readQuotedPrintable(text string, at int) (int, string, Disguise) {
	const nearby = 16
	rest := text[at+1:]
	if size := readSoftBreak(text, at); size > 0 {
		return size, "", QuotedPrintable
	}
	if !isQuotedByte(text[at:]) {
		return 0, "", ""
	}
	for i := max(0, at-nearby); i < min(len(text), at+nearby); i++ {
		if i != at && isQuotedByte(text[i:]) {
			b, _ := digits(rest, 16, 2)
			return 3, byteString(b), QuotedPrintable
		}
	}
	return 0, "", ""
}

// readSoftBreak returns the size of a soft line break that splits a word or stands before an escape, or 0.
func readSoftBreak(text string, at int) int {
	const mostPadding = 8 // blanks that a mail server may add to the end of a line
	end := at + 1
	for end < min(len(text), at+1+mostPadding) && (text[end] == ' ' || text[end] == '\t') {
		end++
	}
	next, isBreak := strings.CutPrefix(strings.TrimPrefix(text[end:], "\r"), "\n")
	if !isBreak || next == "" {
		return 0
	}
	if splitsWord := at > 0 && isInWord(text[at-1]) && isInWord(next[0]); splitsWord || isQuotedByte(next) {
		return len(text) - len(next) - at
	}
	return 0
}

func isInWord(b byte) bool { return ascii.IsAlphanumeric(b) || b >= utf8.RuneSelf }

func isQuotedByte(s string) bool {
	return len(s) >= 3 && s[0] == '=' && hexValues[s[1]] < 16 && hexValues[s[2]] < 16 && s[1] < 'a' && s[2] < 'a'
}
