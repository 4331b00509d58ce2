// Package redact makes text and tool arguments fit for a record.
//
// Package secret knows a credential by its shape, and has to be sure, because what it
// finds is blocked. This package also goes by place: the value of a password's name, of a
// flag, of a header or of a URL's parameter, however weak. It decides nothing, so in
// doubt it masks. Cost is linear in the text.
package redact

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/secret"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

// The kinds of secret that are known by place. Those known by shape keep their own.
const (
	kindPassword = "password"
	kindSecret   = "secret"
	kindTyped    = "typed text"
	kindUnread   = "undecodable"
)

const maskOpening = "[masked "

func maskOf(kind string) string { return maskOpening + kind + "]" }

// Text returns a text with "[masked KIND]" in place of each secret.
func Text(text string) string { return secret.Mask(text, find(text)) }

// Within returns text[start:end] without the secrets that reach into it.
func Within(text string, start, end int) string {
	return secret.Mask(text[start:end], FindWithin(text, start, end))
}

// FindWithin returns the secrets of text[start:end], with offsets from start. The text around
// is read too, since the name that gives a secret away may stand there.
func FindWithin(text string, start, end int) (within []secret.Match) {
	const margin = 512
	from := max(0, start-margin)
	for _, m := range find(text[from:min(len(text), end+margin)]) {
		m.Start, m.End = max(from+m.Start, start)-start, min(from+m.End, end)-start
		if m.Start < m.End {
			within = append(within, m)
		}
	}
	return within
}

// SecretsWithin returns what masks the secrets of text[start:end] wherever they are quoted.
func SecretsWithin(text string, start, end int) *strings.Replacer {
	var pairs []string
	for _, m := range FindWithin(text, start, end) {
		if m.End-m.Start >= pieceLength && len(pairs) < 2*mostRepeated {
			pairs = append(pairs, text[start+m.Start:start+m.End], maskOf(m.Kind))
		}
	}
	return strings.NewReplacer(pairs...)
}

// LongestGuessable is the longest text that is masked in full before it is digested. Whoever
// knows the rest of a text can try passwords against its digest, and of a short one that is easy.
const LongestGuessable = 256

// shortestRead is the least that holds a name and a value.
const shortestRead = len("pw=1")

// find returns the secrets of a text under every encoding, sorted and not overlapping.
func find(text string) (matches []secret.Match) {
	switch {
	case len(text) < shortestRead:
		return nil
	case isPlain(text):
		return joinOverlapping(findByPlace(text))
	}
	return findInEveryView(text)
}

// isPlain reports a text of short words and few digits, which has no room for an encoding or
// for a secret of a known shape. Most names, addresses and sentences are such.
func isPlain(text string) bool {
	const longestRun, mostDigits = 15, 8
	run, digits := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == ' ', c == '\n', c == '@', c == ',', c == '\'', c == '?', c == '!':
			run = 0
		case nameBytes[c] == 0 && c != '.' && c != '/', c >= utf8.RuneSelf, run == longestRun:
			return false
		case isDigit(c):
			run, digits = run+1, digits+1
		default:
			run++
		}
	}
	return digits <= mostDigits
}

func findInEveryView(text string) (matches []secret.Match) {
	err := unmask.Walk(text, func(view *unmask.View) unmask.Hints {
		report := func(m secret.Match) {
			original, _ := view.Original(unmask.Span{Start: m.Start, End: m.End})
			m.Start, m.End = original.Start, original.End
			matches = append(matches, m)
		}
		findByShape(view.Text, report)
		for _, m := range findByPlace(view.Text) {
			report(m)
		}
		return unmask.Hints{}
	})
	if err != nil {
		return []secret.Match{{End: len(text), Kind: kindUnread}}
	}
	return joinOverlapping(matches)
}

// findByShape leaves addresses, phone numbers and IBANs: they are where calls go.
func findByShape(text string, report func(secret.Match)) {
	secret.Each(text, secret.Credential|secret.Personal, func(m secret.Match) {
		if m.Class == secret.Credential || m.Kind == "payment-card" || m.Kind == "us-ssn" || m.Kind == "br-cpf" {
			report(m)
		}
	})
}

// joinOverlapping names joined matches after one that is known by its shape, which says more.
func joinOverlapping(matches []secret.Match) []secret.Match {
	if len(matches) < 2 {
		return matches
	}
	slices.SortStableFunc(matches, func(a, b secret.Match) int { return cmp.Compare(a.Start, b.Start) })
	joined := matches[:0]
	for _, m := range matches {
		if len(joined) == 0 || m.Start >= joined[len(joined)-1].End {
			joined = append(joined, m)
			continue
		}
		last := &joined[len(joined)-1]
		last.End = max(last.End, m.End)
		if last.Class == 0 && m.Class != 0 {
			last.Kind, last.Class = m.Kind, m.Class
		}
	}
	return joined
}

// isMask reports whether a text is nothing but a mask.
func isMask(text string) bool {
	return strings.HasPrefix(text, maskOpening) && strings.IndexByte(text, ']') == len(text)-1
}
