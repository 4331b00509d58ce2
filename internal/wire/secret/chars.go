package secret

import (
	"slices"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// charset is a set of groups of ASCII bytes.
type charset uint32

const (
	digit charset = 1 << iota
	lower
	upper
	hexLetter
	dash
	underscore
	dot
	slash
	plus
	equals
	tilde
	percent
	atSign
	blank  // space and tab
	quote  // and the backslash that escapes one
	star   // Markdown's emphasis
	joiner // see wordStart

	letter    = lower | upper
	alnum     = letter | digit
	hex       = digit | hexLetter
	word      = alnum | underscore
	base64URL = word | dash
	base64Std = alnum | plus | slash
	dotted    = base64URL | dot
	padding   = blank | quote | star
	tokenChar = dotted | plus | slash | equals | tilde
)

var charsets = func() (table [256]charset) {
	for c := '!'; c <= '~'; c++ {
		table[c] = joiner
	}
	for _, c := range ",;{}<>[]|" {
		table[c] = 0
	}
	for bit, members := range [...]string{
		ascii.Digits, ascii.LowerCase, ascii.UpperCase, "abcdefABCDEF",
		"-", "_", ".", "/", "+", "=", "~", "%", "@", " \t", "\"'`\\", "*",
	} {
		for _, c := range members {
			table[c] |= 1 << bit
		}
	}
	return table
}()

func (set charset) has(c byte) bool { return charsets[c]&set != 0 }

// skip returns the end of the run of members that starts at i.
func (set charset) skip(text string, i int) int {
	for uint(i) < uint(len(text)) && set.has(text[i]) { // unsigned, to drop the bounds check
		i++
	}
	return i
}

// skipAtMost is skip for a run of at most limit bytes.
func (set charset) skipAtMost(text string, i, limit int) int {
	return set.skip(text[:min(len(text), i+limit)], i)
}

// skipBack returns the start of the run of at most limit members that ends at i.
func (set charset) skipBack(text string, i, limit int) int {
	for floor := max(0, i-limit); i > floor && set.has(text[i-1]); {
		i--
	}
	return i
}

// atLeast sets the high bit of each byte of x that is ASCII and at least c.
func atLeast(x, c uint64) uint64 { return (x&^hot.HighBits + (0x80-c)*hot.LowBits) &^ x & hot.HighBits }

func endsWithAny(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return ascii.HasSuffixFold(text, suffix) })
}

func isAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return len(text) == len(w) && ascii.HasPrefixFold(text, w) })
}

// accentedBefore returns how many bytes before i belong to one accented Latin letter.
func accentedBefore(text string, i int) int {
	switch {
	case i > 0 && text[i-1]-0xC3 < 3:
		return 1
	case i > 1 && text[i-1]&0xC0 == 0x80 && text[i-2]-0xC3 < 3:
		return 2
	}
	return 0
}

// skipBackLatin returns the start of the run of members and accented letters that ends at i.
func (set charset) skipBackLatin(text string, i int) int {
	for {
		i = set.skipBack(text, i, i)
		n := accentedBefore(text, i)
		if n == 0 {
			return i
		}
		i -= n
	}
}
