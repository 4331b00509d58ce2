package scan

import (
	"fmt"
	"slices"

	"github.com/vouchgate/vouchgate/internal/wire/fold"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

// A canary's letters and digits number at least shortestCanary, or honest text
// would spell it by chance.
const (
	shortestCanary = 6
	longestCanary  = 256
)

// canary finds a token by its folded letters alone, so case, spacing and
// punctuation make no difference. It also looks for them rotated and reversed.
type canary struct{ spellings []spelling }

// spelling is a Knuth-Morris-Pratt automaton.
type spelling struct {
	letters []uint32
	// fallback[n] is how many letters still match when the one after n does not.
	fallback []int
}

func newCanary(token string) (canary, error) {
	plain := foldedLetters(token)
	if len(plain) < shortestCanary || len(plain) > longestCanary {
		return canary{}, fmt.Errorf("a canary needs %d to %d letters and digits, and this one has %d: use a random token",
			shortestCanary, longestCanary, len(plain))
	}
	reversed := slices.Clone(plain)
	slices.Reverse(reversed)
	return canary{[]spelling{newSpelling(plain), newSpelling(foldedLetters(fold.Rot13(token))), newSpelling(reversed)}}, nil
}

func foldedLetters(text string) []uint32 {
	var letters []uint32
	eachLetter(text, func(letter uint32, _ unmask.Span) { letters = append(letters, letter) })
	return letters
}

func eachLetter(text string, yield func(letter uint32, at unmask.Span)) {
	for i := 0; i < len(text); {
		c, size := fold.Next(text, i)
		at := unmask.Span{Start: i, End: i + size}
		switch c.Kind() {
		case fold.Letter, fold.Unspaced:
			yield(c.Value(), at)
		case fold.Ligature:
			for packed := c.Value(); packed != 0; packed >>= 8 {
				yield(packed&0xff, at)
			}
		}
		i = at.End
	}
}

func newSpelling(letters []uint32) spelling {
	s := spelling{letters: letters, fallback: make([]int, len(letters)+1)}
	for n := 1; n < len(letters); n++ {
		s.fallback[n+1] = s.step(s.fallback[n], letters[n])
	}
	return s
}

// step returns how many letters match after one more.
func (s *spelling) step(matched int, letter uint32) int {
	for matched > 0 && (matched == len(s.letters) || s.letters[matched] != letter) {
		matched = s.fallback[matched]
	}
	if s.letters[matched] == letter {
		matched++
	}
	return matched
}

// find reports where the canary stands. It returns where a beginning of it starts
// that reaches the end of the text, or else len(text).
func (c *canary) find(text string, report func(unmask.Span)) (partial int) {
	var (
		matched [3]int
		starts  [longestCanary]int // of the latest letters
		count   int
	)
	eachLetter(text, func(letter uint32, at unmask.Span) {
		starts[count%longestCanary] = at.Start
		count++
		for i := range c.spellings {
			s := &c.spellings[i]
			if matched[i] = s.step(matched[i], letter); matched[i] == len(s.letters) {
				report(unmask.Span{Start: starts[(count-len(s.letters))%longestCanary], End: at.End})
				matched[i] = 0
			}
		}
	})
	if begun := slices.Max(matched[:]); begun > 0 {
		return starts[(count-begun)%longestCanary]
	}
	return len(text)
}
