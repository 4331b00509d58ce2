package ident

import (
	"iter"
	"math/bits"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// AfterID yields the rest of a text after each "id ", "ID " or "Id " that is no
// end of a longer word.
func AfterID(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := skipToID(text, 0); i+3 <= len(text); i = skipToID(text, i+1) {
			cue := text[i : i+3]
			if (cue == "id " || cue == "ID " || cue == "Id ") && (i == 0 || !ascii.IsAlphanumeric(text[i-1])) && !yield(text[i+3:]) {
				return
			}
		}
	}
}

// skipToID passes over eight places at a time, and may stop early.
func skipToID(text string, i int) int {
	const lowerCase = 0x20 * hot.LowBits
	for ; i+10 <= len(text); i += 8 {
		block := text[i : i+10]
		differs := (hot.EightBytes(block) | lowerCase ^ 'i'*hot.LowBits) |
			(hot.EightBytes(block[1:]) | lowerCase ^ 'd'*hot.LowBits) |
			(hot.EightBytes(block[2:]) ^ ' '*hot.LowBits)
		if same := (differs - hot.LowBits) &^ differs & hot.HighBits; same != 0 {
			return i + bits.TrailingZeros64(same)/8
		}
	}
	return i
}
