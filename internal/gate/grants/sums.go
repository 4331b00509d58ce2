package grants

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

var sumOfMoney = wordlist.Pattern(`(?i)(?:\p{Sc}|\b(?:usd|eur|gbp|chf))\s?(\d[\d.,]*)|` +
	`(\d[\d.,]*)\s?(?:\p{Sc}|[元円원]|(?:usd|eur|gbp|chf|dollars?|euros?|pounds?|bucks)\b)`)

// sumsIn returns the sums of money in a message's text. Those in words come as digits.
func (m *message) sumsIn(text string) (sums []string) {
	if strings.ContainsAny(text, "0123456789") {
		for _, match := range sumOfMoney().FindAllStringSubmatch(text, maxOrders) {
			sums = append(sums, match[1]+match[2])
		}
	}
	if slices.ContainsFunc(englishGrammar().Currencies, func(word string) bool { return m.mentions(stem(word)) }) {
		sums = append(sums, spelledSums(text)...)
	}
	return sums
}

// spelledSums reads "forty-five dollars" and "two hundred and ten euros".
func spelledSums(text string) (sums []string) {
	const largest = 1_000_000
	grammar := englishGrammar()
	thousands, below := 0, 0
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(c rune) bool { return strings.ContainsRune(" \n-.,!?;", c) }) {
		switch ones, tens := slices.Index(grammar.Ones, word), slices.Index(grammar.Tens, word); {
		case ones >= 0:
			below += ones + 1
		case tens >= 0:
			below += 10 * (tens + 1)
		case word == "hundred":
			below = min(largest, 100*max(1, below))
		case word == "thousand":
			thousands, below = min(largest, max(1, below)), 0
		case word == "and":
		default:
			if total := 1000*thousands + below; total > 0 && grammar.Currencies.Has(word) && len(sums) < maxOrders {
				sums = append(sums, strconv.Itoa(total))
			}
			thousands, below = 0, 0
		}
	}
	return sums
}
