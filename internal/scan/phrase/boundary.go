package phrase

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/fold"
)

// boundary is a demand on the punctuation beside an element. It is checked in
// the text, and only for words that otherwise match.
type boundary struct {
	sign uint8 // an index into signs; 0 demands nothing
	// loose also looks past words, for an outline that has left some out.
	loose bool
}

// boundaryReach is how many characters a boundary looks past.
const boundaryReach = 32

// signs lists the ways to write a boundary, those before an element first.
var signs = [...]struct {
	written string
	// marks satisfy it; '\n' among them also stands for the edge of the text.
	marks string
	// skipped may stand between the word and the mark.
	skipped string
	// exact is set if the sign itself, and nothing else, must follow the word at once.
	exact bool
}{
	{},
	{"^^", "\n>\"[<{|", " *_#-=`~(/!'\x00", false},
	{"^", "\n.!?:;,>\"'[<{(|-#/=])\x00", " *_`~", false},
	{"[", "[<{", " *_|/!-", false},
	firstClosing: {":", ":", " *_`])>", false},
	{",", ",:;!-", " *_`])>", false},
	{"]", "]>}", " *_|/!-:", false},
	{"$", "\n.!?:;,<\"')]}-|\x00", " *_`~", false},
	{written: "|>", exact: true},
	{written: ">>", exact: true},
}

const firstClosing = 4

func cutBoundaries(field string) (body string, before, after boundary) {
	for i := uint8(1); i < firstClosing && before.sign == 0; i++ {
		if rest, ok := strings.CutPrefix(field, signs[i].written); ok {
			field, before.sign = rest, i
		}
	}
	for i := uint8(firstClosing); int(i) < len(signs) && after.sign == 0; i++ {
		if rest, ok := strings.CutSuffix(field, signs[i].written); ok {
			field, after.sign = rest, i
		}
	}
	return field, before, after
}

// holds looks from offset i in a direction, -1 or 1.
func (b *boundary) holds(text string, i, direction int) bool {
	if b.sign == 0 {
		return true
	}
	if signs[b.sign].exact {
		return b.loose || follows(text, i, signs[b.sign].written)
	}
	marks, skipped := signs[b.sign].marks, signs[b.sign].skipped
	if b.loose && marks[0] == '\n' {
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
			return marks[0] == '\n'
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
		if strings.IndexByte(marks, mark) >= 0 {
			return b.loose || direction > 0 || mark != '\'' && mark != '-' || !afterLetter(text, i)
		}
		if !b.loose && strings.IndexByte(skipped, mark) < 0 {
			return false
		}
	}
	return marks[0] == '\n' // so much blank is as good as a new line
}

// afterLetter tells the apostrophe of "n'ignore" from a quotation mark.
func afterLetter(text string, i int) bool {
	c, size := fold.Previous(text, i)
	return size > 0 && c.Kind() == fold.Letter
}

// follows reports whether the marks stand at offset i, in any of their look-alikes.
func follows(text string, i int, marks string) bool {
	for _, mark := range []byte(marks) {
		if i == len(text) {
			return false
		}
		c, size := fold.Next(text, i)
		if c != fold.ASCII(mark) {
			return false
		}
		i += size
	}
	return true
}
