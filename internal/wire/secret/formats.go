package secret

import (
	_ "embed"
	"hash/crc32"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed formats.txt
var formatFile string

// format is a line of formats.txt.
type format struct {
	Kind
	prefixes          string // separated by spaces
	body              charset
	shortest, longest int
	check             func(body string) verdict // optional
}

// mostFormats is the room that formats have among the kinds.
const mostFormats = 100

var formats = sync.OnceValue(func() []format {
	sets := map[string]charset{
		"alnum": alnum, "digit": digit, "lower": lower, "upper": upper, "hex": hex, "word": word, "base64": base64Std, "base64-url": base64URL,
		"dotted": dotted, "dash": dash, "underscore": underscore, "slash": slash, "plus": plus, "equals": equals, "at": atSign,
	}
	checks := map[string]func(string) verdict{"crc": checkCRC, "discord": checkDiscord, "jwt": checkJWT}
	all := make([]format, 0, mostFormats)
	for id, line := range wordlist.Entries(formatFile) {
		var columns [5]string
		for i := range columns {
			columns[i], line, _ = strings.Cut(line, " | ")
		}
		f := format{Kind: Kind{id, Credential, columns[0]}, prefixes: columns[1], check: checks[columns[4]]}
		for name := range strings.FieldsSeq(columns[2]) {
			f.body |= sets[name]
		}
		shortest, longest, _ := strings.Cut(columns[3], " ")
		f.shortest, f.longest = decimal(shortest), decimal(longest)
		all = append(all, f)
	}
	return all
})

const awsKeyID = "aws-access-key"

// verdict is what a format's own check makes of a body.
type verdict uint8

const (
	undecided verdict = iota // left to the test for placeholders
	confirmed
	refuted
)

// checkCRC confirms a body that ends in the base-62 CRC-32 of the rest. A wrong
// sum clears nothing: a token with one character changed is easily repaired.
func checkCRC(body string) verdict {
	const digits, sumLength = ascii.Digits + ascii.UpperCase + ascii.LowerCase, 6
	split := len(body) - sumLength
	sum := crc32.ChecksumIEEE(hot.ReadOnly(body[:split]))
	for i := len(body) - 1; i >= split; i-- {
		if body[i] != digits[sum%62] {
			return undecided
		}
		sum /= 62
	}
	return confirmed
}

func checkDiscord(body string) verdict {
	user, rest, _ := strings.Cut(body, ".")
	issued, signature, _ := strings.Cut(rest, ".")
	if len(user) < 22 || len(user) > 26 || len(issued) != 6 || len(signature) < 27 || !measure(signature).random() {
		return refuted
	}
	return undecided
}

// checkJWT wants a signature, since a token without one grants nothing.
func checkJWT(body string) verdict {
	header, rest, _ := strings.Cut(body, ".")
	claims, signature, _ := strings.Cut(rest, ".")
	// The sample that most documentation prints: subject 1234567890, John Doe.
	const sampleClaims = "zdWIiOiIxMjM0NTY3ODkwIiwibmFtZSI6IkpvaG4gRG9lIi"
	if len(header) < 12 || len(signature) < 16 || strings.HasPrefix(claims, "eyJ"+sampleClaims) || !generated(signature) {
		return refuted
	}
	return confirmed
}
