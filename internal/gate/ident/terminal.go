package ident

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

// scanWhole reads coloured text a second time without its codes, whose last letter
// joins the next word. The first reading stays, since that letter may belong to the word.
func (s *scanner) scanWhole(text string) {
	s.scan(text)
	if plain := withoutCodes(withoutCodes(text, "\x1b["), `\u001b[`); len(plain) < len(text) {
		inner := scanner{batch: s.batch, each: s.each}
		inner.scan(plain)
	}
}

// withoutCodes drops terminal codes such as ESC[1;32m, whose start is spelled as lead.
func withoutCodes(text, lead string) string {
	if !strings.Contains(text, lead) {
		return text
	}
	var plain strings.Builder
	plain.Grow(len(text))
	for found := true; found; {
		var before string
		before, text, found = strings.Cut(text, lead)
		plain.WriteString(before)
		if text = strings.TrimLeft(text, "0123456789;:?"); text != "" && ascii.IsLetter(text[0]) {
			text = text[1:]
		}
	}
	return plain.String()
}
