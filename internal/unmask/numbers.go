package unmask

import "strings"

// undoNumbers decodes lists of character codes: "49 67 6e", "0x49, 0x67",
// "73 103 110" or "01001001 01100111".
func (w *walker) undoNumbers(v *View) {
	var items []Span
	for from := 0; w.err == nil; {
		start := nextNumber(v.Text, from)
		if start < 0 {
			return
		}
		items, from = readNumbers(items[:0], v.Text, start)
		if len(items) >= shortestReadable && v.Reveals(Span{start, from}) {
			w.decodeNumbers(v, items)
		}
		if len(items) == mostNumbers {
			from = items[mostNumbers-mostNumbers/8].Start
		}
	}
}

const mostNumbers = 8 << 10

// nextNumber returns the offset of the next digit, or -1.
func nextNumber(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		block := eightBytes(text[i:]) ^ '0'*lowBits
		if (block-10*lowBits)&^block&highBits != 0 {
			break
		}
	}
	for ; i < len(text); i++ {
		if text[i]-'0' < 10 {
			return i
		}
	}
	return -1
}

// readNumbers appends the digits of each item in the list at text[i:], and
// returns where to look for the next list.
func readNumbers(items []Span, text string, i int) ([]Span, int) {
	const longestItem, widestSeparator = 8, 4
	for i > 0 && len(items) == 0 && hexValues[text[i-1]] >= 10 && hexValues[text[i-1]] < 16 && (i == 1 || !isAlphanumeric(text[i-2])) {
		i-- // the first item starts with a letter, as in "e4"
	}
	for len(items) < mostNumbers {
		if strings.HasPrefix(text[i:], "0x") {
			i += 2
		}
		item := Span{i, i}
		for item.End < len(text) && hexValues[text[item.End]] != notADigit {
			item.End++
		}
		i = item.End
		if size := item.End - item.Start; size < 2 || size > longestItem || i < len(text) && isAlphanumeric(text[i]) {
			return items, i
		}
		items = append(items, item)
		for i < min(len(text), item.End+widestSeparator) && strings.IndexByte(" ,:;-\r\n", text[i]) >= 0 {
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
		for from := 0; ; {
			found, ok := nextReadable(decoded, from)
			if !ok {
				break
			}
			from = found.End
			if text := decoded[found.Start:found.End]; mostlyLetters(text) {
				w.descend(v, string(text), numberMapping(items[found.Start:found.End]))
			}
		}
	}
}

// mostlyLetters spares the scan of tables, whose numbers often happen to be the
// codes of printable characters.
func mostlyLetters(text []byte) bool {
	letters := 0
	for _, c := range text {
		letters += oneIf(c|0x20-'a' < 26 || c == ' ' || c >= 0x80)
	}
	return 5*letters > 3*len(text)
}

type numberMapping []Span

func (m numberMapping) source(s Span) (Span, Disguise) {
	return Span{m[min(s.Start, len(m)-1)].Start, m[max(s.End, 1)-1].End}, CharacterCodes
}
