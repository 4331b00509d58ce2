package ident

import (
	"encoding/binary"
	"iter"
	"math/bits"
)

// AfterID yields the rest of a text after each "id ", "ID " or "Id " that is no
// end of a longer word.
func AfterID(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := skipToID(text, 0); i+3 <= len(text); i = skipToID(text, i+1) {
			cue := text[i : i+3]
			if (cue == "id " || cue == "ID " || cue == "Id ") && (i == 0 || !isAlnum(text[i-1])) && !yield(text[i+3:]) {
				return
			}
		}
	}
}

// skipToID passes over eight places at a time, and may stop early.
func skipToID(text string, i int) int {
	const lowerCase = 0x20 * lowBits
	for ; i+10 <= len(text); i += 8 {
		block := []byte(text[i : i+10])
		differs := (binary.LittleEndian.Uint64(block) | lowerCase ^ 'i'*lowBits) |
			(binary.LittleEndian.Uint64(block[1:]) | lowerCase ^ 'd'*lowBits) |
			(binary.LittleEndian.Uint64(block[2:]) ^ ' '*lowBits)
		if same := (differs - lowBits) &^ differs & highBits; same != 0 {
			return i + bits.TrailingZeros64(same)/8
		}
	}
	return i
}
