package redact

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

var (
	passwordSymbols = setOf("!#$%^&*+~@")
	// A word that stands by itself starts after one of beforeWords, and ends at one of afterWords.
	beforeWords = setOf("\x00 \t\r\n\"'`=:(,")
	afterWords  = setOf("\\()[]{}<>\"'`=:,;|")
)

func setOf(members string) (set [256]bool) {
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

// unnamed masks a word that has no name right before it, and looks like a secret all the same.
func (f *finder) unnamed(n *name) {
	if f.next > n.end {
		return
	}
	start := n.start
	for start > f.previousEnd && passwordSymbols[f.text[start-1]] {
		start--
	}
	afterUnspaced := f.at(start-1) >= utf8.RuneSelf && f.text[n.start] < utf8.RuneSelf
	if !beforeWords[f.at(start-1)] && !afterUnspaced {
		return
	}
	value := f.bareWord(start)
	text := f.slice(value)
	if expected := n.start < f.sentence.until; !expected && !slices.ContainsFunc([]byte(text), isDigit) {
		return
	}
	wholeText := len(text) == len(f.text) // an id, more likely than not
	switch {
	case n.start < f.sentence.until && unlikeAWord(text):
		f.mask(value, passwordRole)
	case looksLikeAPassword(text):
		f.mask(value, passwordRole)
	case !wholeText && isWordAndYear(text):
		f.mask(value, passwordRole)
	case !wholeText && isBareKey(text):
		f.mask(value, secretRole)
	}
}

// isWordAndYear reports the commonest kind of password, such as "Winter2027".
func isWordAndYear(text string) bool {
	const shortestWord, fewestDigits, mostDigits = 4, 3, 4
	word := strings.TrimRight(text, digits)
	if count := len(text) - len(word); len(word) < shortestWord || count < fewestDigits || count > mostDigits {
		return false
	}
	return isUpper(word[0]) && consistsOf(word[1:], lowerCase)
}

// isBareKey leaves a commit's id, and a sentence in base64, which is searched once it is decoded.
func isBareKey(text string) bool {
	if consistsOf(text, digits+"abcdef") {
		return len(text) == 32
	}
	if len(text) >= 20 && consistsOf(text, digits+lowerCase) {
		return secret.LooksGenerated(text)
	}
	if !isRandom(text) {
		return false
	}
	decoded, err := base64.RawStdEncoding.DecodeString(text)
	return err != nil || !utf8.Valid(decoded) || !bytes.Contains(decoded, []byte(" "))
}

// bareWord returns the word at i, up to any punctuation that gives a text structure.
func (f *finder) bareWord(i int) span {
	const firstWideLead = 0xe0
	end := i
	for f.at(end) > ' ' && f.text[end] < firstWideLead && !afterWords[f.text[end]] {
		end++
	}
	return span{i, i + len(strings.TrimRight(f.text[i:end], "."))}
}

// unlikeAWord reports letters with a digit or a symbol among them, or a long number.
func unlikeAWord(text string) bool {
	const shortest = 5
	m := makeupOf(strings.TrimRight(text, "!?"))
	isDate := m.digit && !m.lower && !m.upper && strings.ContainsAny(text, "-.")
	return len(text) >= shortest && (m.digit || m.symbol) && !m.structure && !isDate && !isPlace(text)
}

// looksLikeAPassword reports what satisfies a site's rules for passwords, and is little else.
func looksLikeAPassword(text string) bool {
	const shortest, longest = 8, 64
	if len(text) < shortest || len(text) > longest {
		return false
	}
	if m := makeupOf(text); !m.lower || !m.upper || !m.digit || m.structure || isPlace(text) {
		return false
	}
	if isNameOrPattern := strings.Count(text, "-") > 1 || strings.Contains(text, ".*"); isNameOrPattern {
		return false
	}
	return strings.ContainsAny(strings.TrimLeft(text, "*#$"), "!#$^&*@")
}

// isPlace reports a mail address, a URL, a path, a host or a file's name, which an auditor needs.
func isPlace(text string) bool {
	text = strings.TrimRight(text, ".")
	ending := text[strings.LastIndexByte(text, '.')+1:]
	hasEnding := len(ending) < len(text) && len(ending) <= len("online") && consistsOf(ending, lowerCase)
	return hasEnding || isAddress(text) || strings.Contains(text, "://") || strings.HasPrefix(text, "/")
}
