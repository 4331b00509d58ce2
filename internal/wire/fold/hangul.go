package fold

import "unicode/utf8"

// Unicode numbers each Hangul syllable by its leading consonant, its vowel and its
// trailing consonant, where 0 is none.
const (
	firstSyllable                   = 0xac00
	firstLead, firstVowel, zeroTail = 0x1100, 0x1161, 0x11a7
	leads, vowels, tails            = 19, 21, 28

	jamoFirstByte = 0xe1 // of all those parts in UTF-8
)

// composeHangul joins r with the parts of its syllable that follow at text[end:], and
// returns the syllable and its end. Any other character comes back as it is.
func composeHangul(r rune, text string, end int) (rune, int) {
	next, size := utf8.DecodeRuneInString(text[end:])
	if lead, vowel := r-firstLead, next-firstVowel; lead >= 0 && lead < leads && vowel >= 0 && vowel < vowels {
		r, end = firstSyllable+(lead*vowels+vowel)*tails, end+size
		next, size = utf8.DecodeRuneInString(text[end:])
	}
	syllable, tail := r-firstSyllable, next-zeroTail
	if syllable >= 0 && syllable < leads*vowels*tails && syllable%tails == 0 && tail > 0 && tail < tails {
		return r + tail, end + size
	}
	return r, end
}
