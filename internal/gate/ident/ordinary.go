package ident

import (
	"strings"
	"unicode/utf8"
)

// mayBeCue is false for most words that are no verb of saving and spell out no
// mark. It is keyed by a word's first, middle and last letters.
var mayBeCue = func() (table [1 << 12]bool) {
	for word := range savingVerbs {
		table[cueKey(word)] = true
	}
	table[cueKey("at")], table[cueKey("dot")] = true, true
	return table
}()

func cueKey(word string) uint {
	return (uint(word[0])*961 + uint(word[len(word)/2])*31 + uint(word[len(word)-1])) % (1 << 12)
}

var savingVerbs = map[string]bool{
	"save": true, "write": true, "copy": true, "move": true, "store": true, "put": true,
	"create": true, "append": true, "overwrite": true, "rename": true, "delete": true, "remove": true,
}

// ordinaryWord returns a chunk's word if it is only that, perhaps at the end of a
// sentence, and starts nothing. Such a chunk needs none of the other readings.
func ordinaryWord(chunk string, seen class) string {
	if seen&^(classLetter|classWide|classDot) != 0 || seen&classWide != 0 && hasUnspaced(chunk) {
		return ""
	}
	word := strings.TrimSuffix(chunk, ".")
	if len(word) < 2 || strings.Contains(word, ".") || mayBeCue[cueKey(word)] {
		return ""
	}
	return word
}

func hasUnspaced(chunk string) bool {
	for i := range len(chunk) {
		if chunk[i] >= 0xe0 { // all of them take three bytes
			return strings.ContainsFunc(chunk[i:], unspaced)
		}
	}
	return false
}

// unspacedSize returns the size of a text's first character if it is unspaced, or 0.
func unspacedSize(text string) int {
	if r, size := utf8.DecodeRuneInString(text); unspaced(r) {
		return size
	}
	return 0
}

// idle reports whether nothing is under way that an ordinary word could continue.
func (s *scanner) idle() bool {
	return s.saving|s.digits|len(s.spelled)|len(s.joiner)|len(s.letters) == 0
}
