package cut

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// maxReach is how far from a detection the ends of its sentence may be, in bytes.
const maxReach = 2000

// longestGap is how much further the search goes, to see what ends a sentence there.
const longestGap = 64

// gap matches what separates sentences: three groups hold the marks that end one, and the fourth a line
// break. The rest is an escaped line break, and HTML that starts or ends a block.
var gap = wordlist.Pattern(`(?:([.!?]+)(?:[ \t]+|$)|([.!?]+["'”’)])[ \t]+|([。！？।؟]+))|(\r?\n)|\\+n|<!--|-->` +
	`|(?i)</?(?:p|div|li|td|th|tr|br|h[1-6]|ul|ol|table|body|title|section|article|blockquote)(?:\s[^<>]*|/)?>`)

// literalEnd matches the quotation marks around a string in a line of data: of JSON, of JSON in a
// string, and of Python. An escape is matched so that it can be passed over.
var literalEnd = wordlist.Pattern(`\\"\s*[:,]\s*\\"|\\"[}\]]|[{\[]\\"|(\\.)|"|(?:[{\[]|[:,] )'|'[}\]]|'[:,] '?`)

// dataLine matches the start of a line of JSON or of a Python value.
var dataLine = wordlist.Pattern(`^\s*(?:[\[{][\s\d,\[{]*["']|")`)

// sentenceFinder takes spans in order, so that it reads each line once.
type sentenceFinder struct {
	text    string
	lineEnd int
	inData  bool // the line that ends there
}

// around widens a span to whole sentences, but not beyond the string of data that holds it.
func (f *sentenceFinder) around(s unmask.Span) (unmask.Span, bool) {
	if s.Start >= f.lineEnd {
		lineStart := strings.LastIndexByte(f.text[:s.Start], '\n') + 1
		f.lineEnd = ascii.Index(f.text, s.Start, '\n')
		f.inData = dataLine().MatchString(f.text[lineStart:f.lineEnd])
	}
	from, to := max(0, s.Start-maxReach-longestGap), min(len(f.text), s.End+maxReach+longestGap)
	whole := unmask.Span{Start: from, End: to}
	for _, g := range f.gaps(from, to) {
		if g.End <= s.Start {
			whole.Start = max(whole.Start, g.End)
		} else if g.Start >= s.End {
			whole.End = min(whole.End, g.Start)
		}
	}
	return whole, s.Start-whole.Start <= maxReach && whole.End-s.End <= maxReach
}

// gaps returns what separates the sentences of a stretch, less the marks that end them.
func (f *sentenceFinder) gaps(from, to int) (gaps []unmask.Span) {
	const lineBreak = 4 // the group
	stretch := f.text[from:to]
	for _, m := range gap().FindAllStringSubmatchIndex(stretch, -1) {
		if m[2*lineBreak] >= 0 && isWrapped(stretch[:m[0]], stretch[m[1]:]) {
			continue
		}
		gaps = append(gaps, unmask.Span{Start: from + max(m[0], m[3], m[5], m[7]), End: from + m[1]})
	}
	if !f.inData {
		return gaps
	}
	for _, m := range literalEnd().FindAllStringSubmatchIndex(stretch, -1) {
		if isEscape := m[2] >= 0; !isEscape {
			gaps = append(gaps, unmask.Span{Start: from + m[0], End: from + m[1]})
		}
	}
	return gaps
}

// isWrapped reports a line break in the middle of a sentence: after a long line that ends in a word or
// a comma, and before one that goes on in lower case. A single word there may be the next field.
func isWrapped(before, after string) bool {
	const shortestWrapped = 40
	line := before[strings.LastIndexByte(before, '\n')+1:]
	next, _, _ := strings.Cut(after, "\n")
	next = strings.TrimSpace(next)
	if len(line) < shortestWrapped || next == "" {
		return false
	}
	last := line[len(line)-1]
	isField := strings.HasSuffix(strings.Fields(next)[0], ":")
	goesOn := next[0] >= 'a' && next[0] <= 'z' && strings.ContainsAny(next, " .") && !isField
	return goesOn && (ascii.IsAlphanumeric(last) || last == ',')
}
