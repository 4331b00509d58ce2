// Package hot holds what the loops over every byte of a text share. Each function is
// small enough to be inlined.
package hot

import "unsafe"

// Masks for testing eight bytes at once.
const (
	LowBits  = 0x0101010101010101
	HighBits = 0x8080808080808080
)

// EightBytes reads the start of s in one load, with the first byte lowest.
func EightBytes(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// OneIf counts a condition without a branch.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Borrow views a buffer as a string, which nobody may keep once the buffer changes.
// Copying each text and token instead costs a tenth of a scan, most of it in the collector.
func Borrow(buffer []byte) string {
	return unsafe.String(unsafe.SliceData(buffer), len(buffer)) //nolint:gosec // as said above
}

// ReadOnly views a string as bytes for a function that only reads them, such as a hash.
func ReadOnly(text string) []byte {
	return unsafe.Slice(unsafe.StringData(text), len(text)) //nolint:gosec // as said above
}
