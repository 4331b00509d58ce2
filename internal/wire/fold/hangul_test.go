package fold

import (
	"testing"

	"golang.org/x/text/unicode/norm"
)

func TestEveryHangulSyllableFoldsAsItsPartsDo(t *testing.T) {
	for r := rune(0xac00); r <= 0xd7a3; r++ {
		parts := []rune(norm.NFD.String(string(r)))
		for _, spelling := range []string{string(parts), norm.NFC.String(string(parts[:2])) + string(parts[2:])} {
			// What follows starts the next syllable, and must be left alone.
			if c, size := Next(spelling+"\u1100\u1161", 0); c != Of(r) || size != len(spelling) {
				t.Fatalf("%+q folds to %U over %d bytes, want %U", spelling, c.Value(), size, r)
			}
		}
	}
}
