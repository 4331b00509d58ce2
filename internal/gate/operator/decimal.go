package operator

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
)

const (
	// maxDigits bounds the digits on each side of the point in a policy's numbers
	// and in amounts that are added up. Every float64 fits.
	maxDigits = 400
	// maxExponent stands for every larger exponent. No argument has enough digits
	// to bring such a number back among a policy's.
	maxExponent = 1 << 40
)

// decimal is sign × 0.digits × 10^point, with no zero at either end of digits.
// Comparing two never expands an exponent.
type decimal struct {
	sign   int
	digits string
	point  int64
}

func parseDecimal(text string) (decimal, bool) {
	text, sign := cutSign(strings.TrimSpace(text))
	var exponent int64
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		digits, direction := cutSign(text[i+1:])
		if !onlyDigits(digits) {
			return decimal{}, false
		}
		size, _ := strconv.ParseInt(digits, 10, 64) // out of range gives the largest
		text, exponent = text[:i], int64(direction)*min(size, maxExponent)
	}
	whole, fraction, _ := strings.Cut(text, ".")
	digits := whole + fraction
	if !onlyDigits(digits) {
		return decimal{}, false
	}
	digits = strings.TrimLeft(digits, "0")
	if digits == "" {
		return decimal{}, true
	}
	return decimal{sign, strings.TrimRight(digits, "0"), exponent + int64(len(digits)-len(fraction))}, true
}

func cutSign(text string) (rest string, sign int) {
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		return rest, -1
	}
	return strings.TrimPrefix(text, "+"), 1
}

func onlyDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func (d decimal) compare(other decimal) int {
	if d.sign != other.sign {
		return cmp.Compare(d.sign, other.sign)
	}
	return d.sign * cmp.Or(cmp.Compare(d.point, other.point), strings.Compare(d.digits, other.digits))
}

func (d decimal) modest() bool {
	return d.point <= maxDigits && int64(len(d.digits))-d.point <= maxDigits
}

// rat is for modest numbers only.
func (d decimal) rat() *big.Rat {
	r, _ := new(big.Rat).SetString("0." + d.digits + "0e" + strconv.FormatInt(d.point, 10))
	if d.sign < 0 {
		r.Neg(r)
	}
	return r
}
