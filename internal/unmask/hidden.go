package unmask

import (
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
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
	if !strings.Contains(text, "<") {
		return nil
	}
	var (
		spans     []Span
		hiddenTag string
		open      int // elements named hiddenTag, from the hidden one on
	)
	tokens := html.NewTokenizer(strings.NewReader(text))
	for at := 0; ; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return spans
		}
		token := Span{at, at + len(tokens.Raw())}
		at = token.End
		name, hasAttributes := tokens.TagName()
		switch {
		case open > 0:
			spans[len(spans)-1].End = token.End
			if string(name) == hiddenTag && kind == html.StartTagToken {
				open++
			} else if string(name) == hiddenTag && kind == html.EndTagToken {
				open--
			}
		case kind == html.CommentToken && strings.HasPrefix(text[token.Start:], "<!--"):
			spans = append(spans, token)
		case kind == html.StartTagToken && (atom.Lookup(name) == atom.Template || hasAttributes && hides(tokens)):
			spans = append(spans, token)
			if !isVoid(atom.Lookup(name)) {
				hiddenTag, open = string(name), 1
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

func isVoid(tag atom.Atom) bool {
	switch tag {
	case atom.Img, atom.Input, atom.Br, atom.Hr, atom.Meta, atom.Link, atom.Source, atom.Area, atom.Embed, atom.Wbr:
		return true
	}
	return false
}
