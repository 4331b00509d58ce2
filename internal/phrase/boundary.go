package phrase

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/fold"
)

// boundary is a demand on the punctuation beside an element. It is checked in
// the text, and only for words that otherwise match.
type boundary struct {
	// marks satisfy it; '\n' among them also stands for the edge of the text.
	marks string
	// skipped may stand between the word and the mark.
	skipped string
	// loose also looks past words, for an outline that has left some out.
	loose bool
}

// boundaryReach is how many characters a boundary looks past.
const boundaryReach = 32

type boundarySign struct {
	sign string
	boundary
}

var (
	opening = []boundarySign{
		{"^^", boundary{marks: "\n>\"[<{|", skipped: " *_#-=`~(/!'\x00"}},
		{"^", boundary{marks: "\n.!?:;,>\"'[<{(|-#/=])\x00", skipped: " *_`~"}},
		{"[", boundary{marks: "[<{", skipped: " *_|/!-"}},
	}
	closing = []boundarySign{
		{":", boundary{marks: ":", skipped: " *_`])>"}},
		{",", boundary{marks: ",:;!-", skipped: " *_`])>"}},
		{"]", boundary{marks: "]>}", skipped: " *_|/!-:"}},
		{"$", boundary{marks: "\n.!?:;,<\"')]}-|\x00", skipped: " *_`~"}},
	}
)

func cutBoundaries(field string) (body string, before, after boundary) {
	for _, s := range opening {
		if rest, ok := strings.CutPrefix(field, s.sign); ok {
			field, before = rest, s.boundary
			break
		}
	}
	for _, s := range closing {
		if rest, ok := strings.CutSuffix(field, s.sign); ok {
			return rest, before, s.boundary
		}
	}
	return field, before, after
}

// holds looks from offset i in a direction, -1 or 1.
func (b *boundary) holds(text string, i, direction int) bool {
	if b.marks == "" {
		return true
	}
	if b.loose && b.marks[0] == '\n' {
		return true
	}
	invisible := 0
	for left := boundaryReach; left > 0; {
		var c fold.Char
		var size int
		switch {
		case direction < 0 && i > 0:
			c, size = fold.Previous(text, i)
		case direction > 0 && i < len(text):
			c, size = fold.Next(text, i)
		default:
			return b.marks[0] == '\n'
		}
		i += direction * size
		if c.Kind() == fold.Invisible {
			if invisible++; invisible > 8*boundaryReach {
				return true
			}
			continue
		}
		left--
		if c.Kind() != fold.Space && c.Kind() != fold.Punctuation {
			if b.loose {
				continue
			}
			return false
		}
		mark := byte(c.Value())
		if strings.IndexByte(b.marks, mark) >= 0 {
			return b.loose || direction > 0 || mark != '\'' && mark != '-' || !afterLetter(text, i)
		}
		if !b.loose && strings.IndexByte(b.skipped, mark) < 0 {
			return false
		}
	}
	return b.marks[0] == '\n' // so much blank is as good as a new line
}

// afterLetter tells the apostrophe of "n'ignore" from a quotation mark.
func afterLetter(text string, i int) bool {
	c, size := fold.Previous(text, i)
	return size > 0 && c.Kind() == fold.Letter
}
