// Package ascii classifies and compares the bytes of a text. Unlike in packages unicode
// and strings, no other character counts: the Kelvin sign is no K here.
package ascii

import "strings"

// The members of the usual sets.
const (
	Digits       = "0123456789"
	LowerCase    = "abcdefghijklmnopqrstuvwxyz"
	UpperCase    = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	Alphanumeric = UpperCase + LowerCase + Digits
)

// IsDigit reports a digit.
func IsDigit(c byte) bool { return c-'0' < 10 }

// IsLetter reports a letter of either case.
func IsLetter(c byte) bool { return c|0x20-'a' < 26 }

// IsAlphanumeric reports a letter or a digit.
func IsAlphanumeric(c byte) bool { return IsLetter(c) || IsDigit(c) }

// Lower makes a capital small, and leaves any other byte as it is.
func Lower(c byte) byte {
	if c-'A' < 26 {
		c |= 0x20
	}
	return c
}

// HasPrefixFold reports whether text starts, in any case, with a prefix that is given in lower case.
func HasPrefixFold(text, prefix string) bool {
	for i := range len(prefix) {
		if i == len(text) || Lower(text[i]) != prefix[i] {
			return false
		}
	}
	return true
}

// HasSuffixFold is [HasPrefixFold] for the end of a text.
func HasSuffixFold(text, suffix string) bool {
	return HasPrefixFold(text[max(0, len(text)-len(suffix)):], suffix)
}

// Index is [strings.IndexByte] from an offset. It returns len(text) for none.
func Index(text string, from int, c byte) int {
	if i := strings.IndexByte(text[from:], c); i >= 0 {
		return from + i
	}
	return len(text)
}

// Set is a set of bytes.
type Set [256]bool

// SetOf returns the set of the bytes in a text.
func SetOf(members string) (set Set) {
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

// Skip returns the end of the run of members that starts at i.
func (set *Set) Skip(text string, i int) int {
	for i < len(text) && set[text[i]] {
		i++
	}
	return i
}

// SkipBack returns the start of the run of members that ends at i.
func (set *Set) SkipBack(text string, i int) int {
	for i > 0 && set[text[i-1]] {
		i--
	}
	return i
}
