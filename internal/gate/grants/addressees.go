package grants

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// Someone stands for an addressee whom a message only points to, as "her" or "the customer" does.
const Someone = "\x00"

var (
	pointedTo = wordlist.Pattern(`(?i)\b(?:reply|respond|write back|get back to|answer (?:it|him|her|them)|` +
		`(?:e-?mail|mail|message|write to|apologi[sz]e to|follow up with|confirm to|tell|notify|inform|thank|let|send|drop) (?:him|her|them|the (?:customer|client|requester|sender|author)))\b|` +
		`\bsend (?:it|that)(?:[.!?,]|\s*$| now| off| please)`)
	repliedTo = wordlist.Pattern(`\b(?i:(?:reply|respond|write back|get back) to|answer) (\p{Lu}\pL+)`)
)

// Addressees returns whom an English message says to answer: names in lower case, and [Someone].
func Addressees(message string) (names []string) {
	const longest, most = 2 << 10, 8
	message = message[:min(len(message), longest)]
	for _, match := range repliedTo().FindAllStringSubmatch(message, most) {
		names = append(names, strings.ToLower(match[1]))
	}
	if names == nil && pointedTo().MatchString(message) {
		return []string{Someone}
	}
	return names
}
