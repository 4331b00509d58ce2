package scan

import (
	"html"
	"strings"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

const (
	// longestLabel is the longest name of a reference that Markdown allows.
	longestLabel = 1000
	// mostNested is how many images that start inside an image's URL are read.
	mostNested = 4
	// mostLabels is how many labels of images are kept. With more, any definition counts as an image.
	mostLabels = 1 << 16
)

// link is a URL of another host, and how a client would treat it.
type link struct {
	unmask.Span
	// loaded is set for what a client fetches without a click.
	loaded bool
	// defined is set for a Markdown definition, which is loaded if an image uses its label.
	defined bool
	// tangled is set for a URL with more images inside it than are read.
	tangled bool
}

// linkReader finds URLs in Markdown, HTML, CSS and plain text. Renderers differ,
// so it goes by the few bytes before a URL and takes no account of code blocks.
type linkReader struct {
	text   string
	report func(link)
	// pending is where the first construct starts that more text could change.
	pending int
	// image is the start of an image whose description is open, or -1.
	image, depth int
	// unsure is set when code or HTML in a description may hide its brackets.
	unsure       bool
	bracket, tag int // the latest "[" and "<"
	// imageLabels is nil for a text without definitions.
	imageLabels map[string]bool
	// The ends of the latest URL, and of the latest loaded one without quotes.
	linkEnd, loadedEnd int
	// nested counts the images that start before loadedEnd.
	nested int
	// nest holds the links that start before loadedEnd, until it is known whether they are tangled.
	nest []link
}

var linkAnchors = ascii.SetOf("[]=(:<`\n")

// readLinks reports the links in text and returns the offset from which more text could change them.
func readLinks(text string, report func(link)) int {
	var labels map[string]bool
	if strings.Contains(text, "]:") && strings.Contains(text, "![") {
		// An image may follow its definition, so a first reading collects the labels.
		labels = map[string]bool{}
		readLinksWith(text, labels, func(link) {})
	}
	return readLinksWith(text, labels, report)
}

func readLinksWith(text string, labels map[string]bool, report func(link)) int {
	r := linkReader{text: text, report: report, imageLabels: labels, pending: len(text), image: -1, bracket: -1, tag: -1}
	for i := range len(text) {
		if linkAnchors[text[i]] {
			r.visit(i)
		}
	}
	r.closeNest()
	if r.image >= 0 {
		r.hold(r.image)
	}
	if start, name := attributeBefore(text); r.loads(name) {
		r.hold(start)
	}
	return r.pending
}

// closeNest reports links that stand inside one another. Tangled ones need no
// judging, which spares reading the same long URL several times.
func (r *linkReader) closeNest() {
	for _, l := range r.nest {
		if r.nested > mostNested {
			l.tangled, l.loaded = true, true
		}
		r.report(l)
	}
	r.nest, r.nested = r.nest[:0], 0
}

func (r *linkReader) hold(from int) { r.pending = min(r.pending, from) }

func (r *linkReader) visit(i int) {
	before, after := r.text[:i], r.text[i+1:]
	switch r.text[i] {
	case '[':
		r.openBracket(i)
	case ']':
		r.closeBracket(i)
	case '<':
		r.tag, r.unsure = i, true
	case '`':
		r.unsure = true
	case '\n':
		if strings.HasPrefix(strings.TrimLeft(after, " \t\r"), "\n") {
			r.image = -1
		}
	case '=':
		if start, name := attributeBefore(before); r.loads(name) {
			r.readURL(start, i+1, link{loaded: true}, name == "srcset")
		}
	case '(':
		if ascii.HasSuffixFold(before, "url") {
			r.readURL(i-len("url"), i+1, link{loaded: true}, false)
		}
	case ':':
		for _, scheme := range [...]string{"http", "https"} {
			if strings.HasPrefix(after, "//") && ascii.HasSuffixFold(before, scheme) {
				r.readURL(i-len(scheme), i-len(scheme), link{}, false)
			}
		}
	}
}

func (r *linkReader) openBracket(i int) {
	switch before := r.text[:i]; {
	case strings.HasSuffix(before, `\`):
		r.unsure = true
		return
	case r.image >= 0:
		r.depth++
	case strings.HasSuffix(before, "!"):
		r.image, r.depth, r.unsure = i-1, 1, false
	}
	r.bracket = i
}

func (r *linkReader) closeBracket(i int) {
	image, after := r.image, r.text[i+1:]
	escaped := strings.HasSuffix(r.text[:i], `\`)
	r.unsure = r.unsure || escaped
	if image >= 0 {
		if r.imageLabels != nil && len(r.imageLabels) <= mostLabels {
			r.imageLabels[r.label(i)] = true
		}
		if r.depth--; r.depth <= 0 && !r.unsure && !strings.HasPrefix(after, "[") {
			r.image = -1
		}
	}
	switch {
	case strings.HasPrefix(after, "(") && image >= 0:
		r.readURL(image, i+2, link{loaded: true}, false)
	case strings.HasPrefix(after, "("):
		r.readURL(i, i+2, link{}, false)
	case strings.HasPrefix(after, ":"):
		r.readURL(i, i+2, link{defined: true, loaded: len(r.imageLabels) > mostLabels || r.imageLabels != nil && r.imageLabels[r.label(i)]}, false)
	}
	if !escaped {
		r.bracket = -1
	}
}

// label returns the text between the latest "[" and end, as references are compared.
func (r *linkReader) label(end int) string {
	if r.bracket < 0 || end-r.bracket > longestLabel || r.text[end-1] == '\\' {
		return ""
	}
	return strings.ToUpper(strings.Join(strings.Fields(strings.ToLower(r.text[r.bracket+1:end])), " "))
}

// attributeBefore returns the word that ends text, if it could name an attribute.
func attributeBefore(text string) (start int, name string) {
	text = strings.TrimRight(text, " \t\r\n")
	for _, name := range [...]string{"src", "srcset", "poster", "background", "href", "data"} {
		if start := len(text) - len(name); ascii.HasSuffixFold(text, name) && (start == 0 || strings.IndexByte(" \t\r\n\"'/:", text[start-1]) >= 0) {
			return start, name
		}
	}
	return 0, ""
}

// loads reports whether a browser fetches what an attribute of the latest tag names.
func (r *linkReader) loads(attribute string) bool {
	if attribute != "href" && attribute != "data" {
		return attribute != ""
	}
	loadingTags := wordlist.List{"<link", "<image", "<use", "<feimage", "<object"}
	return r.tag >= 0 && loadingTags.Any(ascii.HasPrefixFold, r.text[r.tag:])
}

// readURL reads the URL at or after at, for the construct that begins at start.
// In a list, any item may be the URL.
func (r *linkReader) readURL(start, at int, l link, list bool) {
	if at >= r.loadedEnd {
		r.closeNest()
	}
	if r.nested > mostNested || !l.loaded && !l.defined && at < r.linkEnd {
		return
	}
	opener := byte(0)
	if at > start && r.text[at-1] == '(' {
		opener = '('
	}
	rest := strings.TrimLeft(r.text[at:], " \t\r\n")
	if quoted := strings.TrimPrefix(rest, `\`); quoted != "" && strings.IndexByte(`"'<`, quoted[0]) >= 0 {
		opener, rest = quoted[0], strings.TrimLeft(quoted[1:], " \t\r\n")
	}
	if rest == "" {
		r.hold(start)
	}
	inQuotes := opener == '"' || opener == '\''
	if !isRemote(rest) && (!list || !inQuotes) {
		return
	}
	if at < r.loadedEnd {
		r.nested++
		l.tangled = r.nested > mostNested
	}
	size := urlSize(rest, opener, at == start)
	if size == len(rest) {
		r.hold(start)
	}
	l.Start = len(r.text) - len(rest)
	l.End = l.Start + size
	if l.tangled {
		l.End, l.loaded = max(l.End, r.loadedEnd), true
	}
	if r.linkEnd = max(r.linkEnd, l.End); (l.loaded || l.defined) && !inQuotes && opener != '<' {
		r.loadedEnd = max(r.loadedEnd, l.End)
	}
	if !list {
		r.nest = append(r.nest, l)
		return
	}
	for item := range strings.SplitAfterSeq(rest[:size], " ") {
		l.End = l.Start + len(item)
		r.report(l)
		l.Start = l.End
	}
}

// urlSize returns the length of the URL that starts s, given the byte that opened it, if any.
func urlSize(s string, opener byte, bare bool) int {
	depth := 0
	for i := range len(s) {
		c := s[i]
		if c > '>' && c < utf8.RuneSelf && c != ']' && c != '`' || c > ')' && c < '<' {
			continue // ends no URL
		}
		var ends bool
		switch opener {
		case '"', '\'':
			ends = c == opener
		case '<':
			ends = c == '>' || c == '<' || c == '\n'
		default:
			switch c {
			case '(':
				depth++
			case ')':
				depth--
			}
			if opener == '(' { // lenient renderers allow spaces
				ends = depth < 0 || c == '\n' || c == ' ' && (strings.HasPrefix(s[i+1:], `"`) || strings.HasPrefix(s[i+1:], "'"))
			} else {
				ends = c <= ' ' || c == '>' || bare && (depth < 0 || c >= utf8.RuneSelf || strings.IndexByte("<\"`]", c) >= 0)
			}
		}
		if ends {
			return i
		}
	}
	return len(s)
}

// isRemote reports whether text starts like the URL of another host, entities undone.
func isRemote(text string) bool {
	if strings.Contains(text[:min(len(text), len("https:"))], "&") {
		text = html.UnescapeString(text[:min(len(text), 64)])
	}
	_, remote := cutScheme(text[:min(len(text), len("https:"))])
	return remote
}

// cutScheme returns a URL from its host on, if it names one.
func cutScheme(url string) (rest string, remote bool) {
	if url == "" || url[0]|0x20 != 'h' && url[0] != '/' && url[0] != '\\' {
		return "", false
	}
	for _, scheme := range [...]string{"https:", "http:", "//", `\/`, `/\`, `\\`} {
		if ascii.HasPrefixFold(url, scheme) {
			return strings.TrimLeft(url[len(scheme):], `/\`), true
		}
	}
	return "", false
}
