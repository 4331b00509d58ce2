package redact

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

const fewestCardDigits, mostCardDigits = 13, 19

// card masks a number that starts at i and has a card's check digit, however it is grouped.
func (f *finder) card(i int) bool {
	if first := f.at(i); first < '2' || first > '6' || isOneOf(f.at(i-1), "./+#") {
		return false
	}
	number := make([]byte, 0, mostCardDigits)
	for end := i; ; {
		group := f.skip(end, digits) - end
		isShortGroup := group < 4 && len(number) < 8 // as in a date or a phone number
		if group == 0 || isShortGroup || len(number)+group > mostCardDigits {
			return false
		}
		number, end = append(number, f.text[end:end+group]...), end+group
		// Cards that start with 2 have 16 digits. Other such numbers are dates with a time.
		fits := len(number) >= fewestCardDigits && (number[0] != '2' || len(number) == 16)
		if fits && !isOneOf(f.at(end), letters) && secret.PassesLuhn(number) {
			f.found, f.next = append(f.found, secret.Match{Start: i, End: end, Kind: "payment-card"}), end
			return true
		}
		end += separatorAt(f.ahead(end))
	}
}

func separatorAt(text string) (length int) {
	for _, separator := range [...]string{" ", "-", ".", "\u00a0", "\u202f", "\u2009"} {
		if strings.HasPrefix(text, separator) {
			return len(separator)
		}
	}
	return 0
}
