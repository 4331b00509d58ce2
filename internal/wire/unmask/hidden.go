package unmask

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// hidingStyle matches an inline style, in lower case and without spaces, that
// keeps text from being seen.
var hidingStyle = sync.OnceValue(func() *regexp.Regexp {
	const tiny = `(?:0+(?:\.0*)?[a-z%]*|0?\.0\d*[a-z%]*|(?:1|0?\.\d+)(?:px|pt))`
	return regexp.MustCompile(`(?:^|;)(?:display:none|visibility:(?:hidden|collapse)|opacity:(?:0|0?\.0\d*)` +
		`|(?:font-size|(?:max-)?(?:height|width)):` + tiny +
		`|color:(?:transparent|white|#fff|#ffffff|rgb\(255,255,255\)|rgba\([^)]*,0\))` +
		`|(?:left|top|text-indent|margin-left):-\d{3,}[a-z]*|clip:rect\((?:[01](?:px)?,?){4}\)|transform:scale\(0\))(?:!important)?(?:;|$)`)
})

// HiddenHTML returns, in order, the stretches of text that a browser would not
// show: comments, and elements hidden by an attribute or an inline style. Style
// sheets are not applied.
func HiddenHTML(text string) []Span {
	var h hiddenFinder
	for start := ascii.Index(text, 0, '<'); start < len(text); {
		// In pieces, since the tokenizer copies a stretch without tags whole.
		end := min(len(text), start+pieceSize)
		if last := strings.LastIndexByte(text[start:end], '<'); last > 0 && end < len(text) {
			end = start + last
		}
		h.read(text[:end], start)
		start = ascii.Index(text, end, '<')
	}
	if h.open > 0 {
		h.spans[len(h.spans)-1].End = len(text)
	}
	return h.spans
}

type hiddenFinder struct {
	spans []Span
	tag   string // of the hidden element that is open
	open  int    // how many elements of that name are, from the hidden one on
}

func (h *hiddenFinder) read(text string, at int) {
	tokens := html.NewTokenizer(strings.NewReader(text[at:]))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		token := Span{at, at + len(tokens.Raw())}
		at = token.End
		name, hasAttributes := tokens.TagName()
		switch {
		case h.open > 0:
			h.spans[len(h.spans)-1].End = token.End
			if string(name) == h.tag {
				h.open += hot.OneIf(kind == html.StartTagToken) - hot.OneIf(kind == html.EndTagToken)
			}
		case kind == html.CommentToken && strings.HasPrefix(text[token.Start:], "<!--"):
			h.spans = append(h.spans, token)
		case kind == html.StartTagToken && (atom.Lookup(name) == atom.Template || hasAttributes && hides(tokens)):
			h.spans = append(h.spans, token)
			if !slices.Contains(voidElements, atom.Lookup(name)) {
				h.tag, h.open = string(name), 1
			}
		}
	}
}

func hides(tokens *html.Tokenizer) bool {
	for more := true; more; {
		var key, value []byte
		key, value, more = tokens.TagAttr()
		switch string(key) {
		case "hidden":
			return true
		case "type":
			if strings.EqualFold(string(value), "hidden") {
				return true
			}
		case "style":
			if hidingStyle().MatchString(strings.ToLower(strings.Join(strings.Fields(string(value)), ""))) {
				return true
			}
		}
	}
	return false
}

// voidElements have no end tag.
var voidElements = []atom.Atom{atom.Img, atom.Input, atom.Br, atom.Hr, atom.Meta, atom.Link, atom.Source, atom.Area, atom.Embed, atom.Wbr}
