package unmask

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// undoNumbers decodes lists of character codes: "49 67 6e", "0x49, 0x67",
// "73 103 110" or "01001001 01100111".
func (w *walker) undoNumbers(v *View) {
	var items []Span
	for list, ok := nextList(v.Text, 0); ok; list, ok = nextList(v.Text, list.End) {
		for at := list.Start; at < list.End && w.err == nil; {
			start := at
			items, at = readNumbers(items[:0], v.Text[:list.End], start)
			if len(items) >= shortestReadable && v.Reveals(Span{start, at}) {
				w.decodeNumbers(v, items)
			}
			if at = max(at, start+1); len(items) == mostNumbers {
				at = items[mostNumbers-mostNumbers/8].Start
			}
		}
	}
}

const mostNumbers = 8 << 10

// inList holds the bytes that a list of numbers is made of.
var inList = ascii.SetOf("0123456789abcdefABCDEFx" + separators)

const separators = " ,:;-\r\n"

// nextList returns the next stretch that is long enough for a list and holds
// nothing else. It samples the text, since such a stretch is many blocks long.
func nextList(text string, from int) (Span, bool) {
	const shortest, stride = 3*shortestReadable - 1, 16
	for i := from; i+8 <= len(text); i += stride {
		block := hot.EightBytes(text[i:i+8]) ^ '0'*hot.LowBits
		if hasDigit := (block-10*hot.LowBits)&^block&hot.HighBits != 0; !hasDigit {
			continue
		}
		list := Span{from + inList.SkipBack(text[from:], i-from), inList.Skip(text, i)}
		if list.End-list.Start >= shortest {
			return list, true
		}
	}
	return Span{}, false
}

// readNumbers appends the digits of each item in the list at text[i:], and
// returns where to look for the next list.
func readNumbers(items []Span, text string, i int) ([]Span, int) {
	const longestItem, widestSeparator = 8, 4
	for len(items) < mostNumbers {
		if strings.HasPrefix(text[i:], "0x") {
			i += 2
		}
		item := Span{i, hexDigits.Skip(text, i)}
		i = item.End
		if size := item.End - item.Start; size < 2 || size > longestItem {
			return items, i
		}
		items = append(items, item)
		for i < min(len(text), item.End+widestSeparator) && !ascii.IsAlphanumeric(text[i]) {
			i++
		}
	}
	return items, i
}

func (w *walker) decodeNumbers(v *View, items []Span) {
	decoded := make([]byte, len(items))
	for _, base := range []rune{2, 10, 16} {
		for i, item := range items {
			size := item.End - item.Start
			value, n := digits(v.Text[item.Start:item.End], base, size)
			decoded[i] = notADigit
			if n == size && value <= 0xff {
				decoded[i] = byte(value)
			}
		}
		for found, ok := nextReadable(decoded, 0); ok; found, ok = nextReadable(decoded, found.End) {
			w.descend(v, string(decoded[found.Start:found.End]), numberMapping(items[found.Start:found.End]))
		}
	}
}

type numberMapping []Span

func (m numberMapping) source(s Span) (Span, Disguise) {
	return Span{m[min(s.Start, len(m)-1)].Start, m[max(s.End, 1)-1].End}, CharacterCodes
}
