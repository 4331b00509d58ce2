package secret

import (
	"bytes"
	"strings"
)

// issuers gives the card networks' ranges by the first four digits. A number of
// a usual length counts alone; one of any other needs a word such as "card".
var issuers = [...]struct{ low, high, usual int }{
	{4000, 4999, 16}, // Visa
	{5100, 5599, 16}, // Mastercard
	{2221, 2720, 16},
	{3400, 3499, 15}, // American Express
	{3700, 3799, 15},
	{3000, 3059, 14}, // Diners Club
	{3600, 3699, 14},
	{3800, 3999, 14},
	{3528, 3589, 16}, // JCB
	{6011, 6011, 16}, // Discover, RuPay, Elo
	{6440, 6599, 16},
	{6200, 6299, 16}, // UnionPay
	{2200, 2204, 16}, // Mir
	{5000, 5099, 0},  // Maestro and national networks
	{5600, 6999, 0},
	{3500, 3599, 0}, // older JCB
	{1800, 1800, 0},
	{2131, 2131, 0},
}

func decimal[Text string | []byte](digits Text) int {
	n := 0
	for _, d := range []byte(digits) {
		n = n*10 + int(d-'0')
	}
	return n
}

func (n *number) isCard(cue cue) bool {
	if n.count < 12 || cue == otherCue || n.joins&dot != 0 || !PassesLuhn(n.value()) {
		return false
	}
	switch n.shape {
	case 0x04040404, 0x0404040403, 0x040605, 0x040604, 0x04040403:
	default:
		if n.groups > 1 && (cue != cardCue || n.groups > 5) {
			return false
		}
	}
	lead := decimal(n.digits[:4])
	for _, issuer := range issuers {
		if issuer.low <= lead && lead <= issuer.high && (n.count == issuer.usual || cue == cardCue) {
			return true
		}
	}
	return false
}

// PassesLuhn reports whether a number ends in the check digit that cards have.
func PassesLuhn(digits []byte) bool {
	sum := 0
	for i, c := range digits {
		d := int(c - '0')
		if (len(digits)-i)%2 == 0 {
			d = d*2%10 + d/5
		}
		sum += d
	}
	return sum%10 == 0
}

func (n *number) isSSN(cue cue) bool {
	grouped := n.shape == 0x030204
	written := grouped && n.joins == dash && cue != otherCue && cue != phoneCue
	named := cue == ssnCue && (grouped || n.groups == 1)
	if n.count != 9 || !written && !named {
		return false
	}
	area := decimal(n.digits[:3])
	return area != 0 && area != 666 && area < 900 && decimal(n.digits[3:5]) != 0 && decimal(n.digits[5:9]) != 0
}

func (n *number) isCPF(cue cue) bool {
	written := n.shape == 0x03030302 && n.joins == dot|dash
	if n.count != 11 || !written && cue != cpfCue || bytes.Count(n.value(), n.digits[:1]) == n.count {
		return false
	}
	for _, length := range [...]int{9, 10} {
		sum := 0
		for i, c := range n.digits[:length] {
			sum += int(c-'0') * (length + 1 - i)
		}
		if sum*10%11%10 != int(n.digits[length]-'0') {
			return false
		}
	}
	return true
}

func (n *number) isPhone(cue cue) bool {
	switch {
	case n.count < 7 || n.count > 15 || n.joins == dot && n.groups == 2 || n.isDate() || n.isIPAddress():
		return false
	case cue == phoneCue:
		return true
	case n.international:
		return n.digits[0] != '0' && (n.count >= 11 || n.count >= 9 && n.groups >= 3)
	}
	return cue != otherCue && n.hasPhoneShape()
}

// hasPhoneShape reports national forms that little else is written in.
func (n *number) hasPhoneShape() bool {
	trunk := n.digits[0] == '0' && n.digits[1] != '0'
	punctuated := n.bracketed || n.joins == dash || n.joins == dot
	switch n.shape {
	case 0x030304: // North America
		return trunk || punctuated && n.digits[0] >= '2'
	case 0x01030304, 0x03030304:
		return punctuated && decimal(n.digits[:n.count-10]) == 1
	case 0x020404, 0x020504, 0x030404: // Australia, Brazil, Japan, the United Kingdom
		return n.bracketed || trunk && n.joins != dot
	case 0x0202020202: // France
		return trunk && n.joins != dash && decimal(n.digits[2:4]) != decimal(n.digits[:2])+1
	case 0x040303, 0x040304, 0x050303, 0x0506, 0x04020202, 0x04030202, 0x03030202:
		return trunk && n.joins == blank
	}
	return false
}

func (n *number) isDate() bool {
	isYear := func(at int) bool { return decimal(n.digits[at:at+2]) == 19 || decimal(n.digits[at:at+2]) == 20 }
	switch n.shape {
	case 0x040202, 0x04020202:
		return isYear(0) && decimal(n.digits[4:6]) <= 12
	case 0x020204, 0x010204, 0x020104:
		return isYear(n.count - 4)
	case 0x0404: // a range of years
		return isYear(0) && isYear(4)
	}
	return false
}

func (n *number) isIPAddress() bool {
	return n.groups == 4 && n.joins == dot && n.shape&0xFCFCFCFC == 0 && !n.international
}

// ibanCountries lists the countries by the length of their IBANs.
var ibanCountries = [...]string{
	15: "NO", 16: "BE", 18: "DK FI FK FO GL NL SD", 19: "MK SI", 20: "AT BA EE KZ LT LU MN XK",
	21: "CH HR LI LV", 22: "BG BH CR DE GB GE IE ME RS VA", 23: "AE GI IL IQ OM SO TL",
	24: "AD CZ ES MD PK RO SA SE SK TN VG", 25: "LY PT ST", 26: "IS TR", 27: "BI DJ FR GR IT MC MR SM",
	28: "AL AZ BY CY DO GT HN HU LB NI PL SV", 29: "BR EG PS QA UA", 30: "JO KW MU YE", 31: "MT SC", 32: "LC", 33: "RU",
}

var ibanLengths = func() (lengths [26][26]uint8) {
	for length := range uint8(len(ibanCountries)) {
		for code := range strings.SplitSeq(ibanCountries[length], " ") {
			if code != "" {
				lengths[code[0]-'A'][code[1]-'A'] = length
			}
		}
	}
	return lengths
}()

// iban reports an IBAN whose check digits are at i and returns its end, or else i.
func (s *search) iban(i int) int {
	text, start := s.text, i-2
	if !letter.has(s.at(start)) || alnum.has(s.at(start-1)) || !digit.has(s.at(i+1)) {
		return i
	}
	length := int(ibanLengths[text[start]|0x20-'a'][text[start+1]|0x20-'a'])
	if length == 0 {
		return i
	}
	end, read, remainder := i+2, 4, 0
	for ; read < length; read, end = read+1, end+1 {
		if c := s.at(end); c == ' ' || c == '-' {
			end++
		}
		if !alnum.has(s.at(end)) {
			break
		}
		remainder = mod97(remainder, text[end])
	}
	s.tie(start, end+1)
	for j := range 4 {
		remainder = mod97(remainder, text[start+j])
	}
	if read < length || remainder != 1 || alnum.has(s.at(end)) {
		return i
	}
	if m := measure(text[start+2 : end]); m.lower > 0 && m.upper > 0 { // a stretch of base64
		return i
	}
	s.report(start, end, iban)
	return end
}

func mod97(remainder int, c byte) int {
	if digit.has(c) {
		return (remainder*10 + int(c-'0')) % 97
	}
	return (remainder*100 + int(c|0x20-'a') + 10) % 97
}
