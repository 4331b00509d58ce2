package unmask

import (
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// shortestReadable is the least that counts as text among decoded bytes. Random
// bytes give that much about once in 100,000.
const shortestReadable = 12

// nextReadable returns the first stretch of text in decoded bytes, at or after
// from. Binary data before, between or after does not hide it.
func nextReadable(b []byte, from int) (Span, bool) {
	// A stretch that is long enough covers one of the places sampled here.
	for probe := from + shortestReadable - 1; probe < len(b); probe += shortestReadable {
		start := probe
		for start > from && mayBeText[b[start]] && mayBeText[b[start-1]] {
			start--
		}
		for start <= probe {
			end, letters := readableEnd(b, start)
			if end-start >= shortestReadable && 3*letters > end-start {
				return Span{start, end}, true
			}
			start = end + 1
		}
		from, probe = start, start-1
	}
	return Span{}, false
}

var mayBeText = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= ' ' && c != 0x7f && c != 0xc0 && c != 0xc1 && c < 0xf5 || c == '\t' || c == '\n' || c == '\r' || c == 0
	}
	return table
}()

// readableEnd returns where the text that starts at b[i] ends, and how many of
// its bytes belong to letters and digits.
func readableEnd(b []byte, i int) (end, letters int) {
	for i < len(b) && mayBeText[b[i]] {
		size := 1
		switch c := b[i]; {
		case c >= utf8.RuneSelf:
			if _, size = utf8.DecodeRune(b[i:]); size == 1 {
				return i, letters
			}
			letters += size
		case c == 0: // every other byte of UTF-16
			if i == 0 || b[i-1] == 0 {
				return i, letters
			}
		case c > ' ':
			letters += hot.OneIf(ascii.IsAlphanumeric(c))
		default:
			letters += hot.OneIf(i > 0 && b[i-1] > ' ')
		}
		i += size
	}
	return i, letters
}
