package secret

import (
	"math/bits"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

const (
	maxDigits = 19 // of a card, the longest number that is personal
	maxGroups = 8
	// cueWindow is how far before a value a word may stand and still say what it is.
	cueWindow = 32
)

// number is a run of groups of digits, joined by single separators or brackets.
type number struct {
	stretch
	digits        [maxDigits]byte
	count, groups int
	shape         uint64 // the groups' lengths, a byte each, the last lowest
	joins         charset
	international bool // starts with "+"
	bracketed     bool
}

func (n *number) value() []byte { return n.digits[:n.count] }

// numbers visits every run of digits.
func (s *search) numbers() {
	for i := nextDigit(s.text, 0); i < len(s.text); {
		if letter.has(s.at(i - 1)) {
			i = alnum.skip(s.text, s.iban(i))
		} else {
			i = s.numbersAt(i)
		}
		i = nextDigit(s.text, i)
	}
}

func nextDigit(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		x := hot.EightBytes(text[i : i+8])
		if found := atLeast(x, '0') &^ atLeast(x, '9'+1); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && !digit.has(text[i]) {
		i++
	}
	return i
}

// numbersAt judges the number at i, and failing that its parts between spaces.
func (s *search) numbersAt(i int) int {
	var n number
	s.readNumber(&n, i, len(s.text), true)
	end := n.end
	s.tie(n.start, s.nextGroup(end, true)+1)
	if n.count < 7 || s.judgeNumber(&n) || n.joins&blank == 0 {
		return end
	}
	// A card may be followed by its expiry date and code.
	const spacedCard = len("0000 0000 0000 0000")
	if tail := i + spacedCard; tail < end && n.groups <= 6 && s.text[tail] == ' ' && digit.skip(s.text, tail+1)-tail <= 4 {
		s.readNumber(&n, i, tail, true)
		if n.shape == 0x04040404 && s.judgeNumber(&n) {
			return end
		}
	}
	for ; i < end; i = nextDigit(s.text[:end], n.end) {
		if s.readNumber(&n, i, end, false); n.count >= 9 {
			s.judgeNumber(&n)
		}
	}
	return end
}

// readNumber reads the groups from the digit at i up to limit.
func (s *search) readNumber(n *number, i, limit int, spaces bool) {
	*n = number{}
	n.start = i
	if s.at(i-1) == '(' && s.at(digit.skip(s.text, i)) == ')' {
		n.start--
	}
	if s.at(n.start-1) == '+' {
		n.start--
		n.international = true
	}
	for {
		n.end = digit.skip(s.text, i)
		if n.count < maxDigits {
			copy(n.digits[n.count:], s.text[i:n.end])
		}
		n.count, n.groups = n.count+n.end-i, n.groups+1
		n.shape = n.shape<<8 | uint64(min(n.end-i, 0xFF))
		if i = s.nextGroup(n.end, spaces); i >= limit || !digit.has(s.text[i]) {
			break
		}
		for _, c := range []byte(s.text[n.end:i]) {
			n.joins |= charsets[c] & (blank | dash | dot)
			n.bracketed = n.bracketed || c == ')'
		}
	}
	if n.groups == 1 && s.text[n.start] == '(' {
		n.start++
	}
}

// nextGroup skips what may join the group that ends at i to another.
func (s *search) nextGroup(i int, spaces bool) int {
	if s.at(i) == ')' {
		i++
	}
	if c := s.at(i); c == '-' || c == '.' || c == ' ' && spaces {
		i++
	}
	if s.at(i) == '(' {
		i++
	}
	return i
}

// judgeNumber reports the number if it is personal.
func (s *search) judgeNumber(n *number) bool {
	if n.count > maxDigits || n.groups > maxGroups || s.partOfName(n) {
		return false
	}
	at, cue := s.cueBefore(n.start)
	s.tie(at, n.end)
	kind, end := phoneNumber, n.end
	standsAlone := !n.international && !n.bracketed && !word.has(s.at(end)) && (s.at(end) != '-' || !alnum.has(s.at(end+1)))
	switch {
	case standsAlone && n.isCard(cue):
		kind = paymentCard
	case standsAlone && n.isSSN(cue):
		kind = usSSN
	case standsAlone && n.isCPF(cue):
		kind = brazilCPF
	default:
		if s.at(end) == 'x' && digit.has(s.at(end+1)) { // an extension
			end = digit.skip(s.text, end+1)
		}
		if word.has(s.at(end)) || s.at(end) == ':' && digit.has(s.at(end+1)) || !n.isPhone(cue) {
			return false
		}
	}
	s.report(n.start, end, kind)
	return true
}

// partOfName reports a number that is a piece of an id, a path, an amount or a sum.
func (s *search) partOfName(n *number) bool {
	switch before := s.at(n.start - 1); before {
	case '-', '/':
		return alnum.has(s.at(n.start - 2))
	case ':':
		return digit.has(s.at(n.start - 2))
	case '.':
		return n.groups == 1
	default:
		return before == '$' || word.has(before)
	}
}

// cue is what a nearby word says that a number is.
type cue uint8

const (
	noCue cue = iota
	cardCue
	ssnCue
	cpfCue
	phoneCue
	otherCue // something that is not personal
)

// cueBefore returns the nearest cue within cueWindow before i and its start, or else i.
func (s *search) cueBefore(i int) (int, cue) {
	const longestCue = 12
	floor := max(0, i-cueWindow)
	for end := i; end > floor; end-- {
		start := letter.skipBack(s.text, end, longestCue+1)
		if start < floor {
			break
		}
		if n := end - start; n >= 2 && n <= longestCue {
			var folded [longestCue]byte
			for j := range n {
				folded[j] = s.text[start+j] | 0x20
			}
			if cue := cueOf(string(folded[:n])); cue != noCue {
				return start, cue
			}
		}
		end = start
	}
	return i, noCue
}

func cueOf(word string) cue {
	switch word {
	case "card", "cards", "cc", "visa", "mastercard", "amex", "maestro", "creditcard", "cardnumber",
		"cartao", "tarjeta", "carte", "karte", "kreditkarte":
		return cardCue
	case "ssn", "social":
		return ssnCue
	case "cpf":
		return cpfCue
	case "phone", "telephone", "phonenumber", "tel", "mobile", "cell", "cellphone", "fax", "call", "dial",
		"whatsapp", "sms", "telefone", "telefon", "telefono", "celular":
		return phoneCue
	case "isbn", "issn", "ean", "upc", "gtin", "sku", "tracking", "order", "invoice", "serial", "imei",
		"timestamp", "version", "seed", "doi":
		return otherCue
	}
	return noCue
}

// emails visits every "@".
func (s *search) emails() {
	text := s.text
	for at := ascii.Index(text, 0, '@'); at < len(text); at = ascii.Index(text, at+1, '@') {
		start := (dotted | plus | percent).skipBackLatin(text, at)
		if s.at(start-1) == '\\' && start < at { // the letter of an escape
			start++
		}
		start = (dot | dash | plus).skip(text, start)
		end := (alnum | dash | dot).skip(text, at+1)
		end = (dot | dash).skipBack(text, end, end-at-1)
		if start < at && text[start:at] != "git" && mailDomain(text[at+1:end]) && !s.inAuthority(start) {
			s.report(start, end, emailAddress)
		}
	}
}

// inAuthority reports a name at i that is part of a URL or a path.
func (s *search) inAuthority(i int) bool {
	if s.at(i-1) == ':' {
		i = (dotted | percent).skipBack(s.text, i-1, i)
	}
	return s.at(i-1) == '/' && s.at(i-2) == '/'
}

func mailDomain(domain string) bool {
	i := strings.LastIndexByte(domain, '.')
	top := domain[i+1:]
	return i > 0 && alnum.has(domain[0]) && len(top) >= 2 && letter.skip(top, 0) == len(top) &&
		!isAny(top, "png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css", "go", "txt", "service", "plt")
}
