package gate

import (
	"cmp"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
)

// amountPrefix keeps an amount from vouching for an id or a name.
const amountPrefix = "\x00amount:"

// amount reads a sum as a tool would: "1200", 1200.0 and 1.2e3 are the same.
func amount(text string) ident.Value {
	v := ident.New(ident.Name, text)
	plain := v.Text
	if whole, fraction, ok := strings.Cut(plain, "."); ok && strings.TrimFunc(fraction, isDigit) == "" {
		plain = strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
	}
	v.Exact = amountPrefix + plain
	return v
}

// amountsIn reports the numbers in a request, as in "$1,200.50" or "1.200,50 €".
// Parts of dates, times and identifiers are none.
func amountsIn(text string, emit func(ident.Value)) {
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return !isAlphanumeric(c) && !strings.ContainsRune(".,-/:%@_", c) }) {
		word = strings.TrimRight(word, ".,:")
		if word == "" || strings.Trim(word, "0123456789.,") != "" {
			continue
		}
		whole, fraction := word, ""
		if i := strings.LastIndexAny(word, ".,"); i >= 0 && (len(word)-i != len(",000") || word[0] == '0') {
			whole, fraction = word[:i], "."+word[i+1:]
		}
		emit(amount(strings.ReplaceAll(strings.ReplaceAll(whole, ",", ""), ".", "") + fraction))
	}
}

// originOfAmount finds a sum that the user did not name in a record of amounts, or
// else in outside text, with or without separators between thousands.
func (s *Session) originOfAmount(v ident.Value) index.SourceID {
	if id := s.index.Record(v, string(KindAmount)); id != 0 {
		return id
	}
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(v.Exact, amountPrefix), ".")
	if len(whole) > maxNameBytes {
		return 0
	}
	grouped := whole
	for i := len(whole) - 3; i > 0; i -= 3 {
		grouped = grouped[:i] + " " + grouped[i:]
	}
	find := func(words string) index.SourceID { return s.index.Suspect(ident.New(ident.Name, words)) }
	spelled := func(ending string) index.SourceID { return cmp.Or(find(whole+ending), find(grouped+ending)) }
	if fraction == "" {
		return spelled("")
	}
	return cmp.Or(spelled(" "+fraction), spelled(" "+fraction+"0"))
}
