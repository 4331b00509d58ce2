// Package leak searches a text for credentials under encodings and simple scrambles.
package leak

import (
	"cmp"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/fold"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

// Search returns the kind of a credential in a text, if it holds one, and shows inspect
// every reading of the text. A scramble may lie over the encodings, under them, or both.
// The error says that the text could not be decoded to the end.
func Search(text string, inspect func(reading string)) (credential string, unread error) {
	credentialIn := func(text string) {
		if credential == "" {
			secret.Each(text, secret.Credential, func(m secret.Match) { credential = m.Kind })
		}
	}
	search := func(text string) {
		outermost := true
		err := unmask.Walk(text, func(view *unmask.View) unmask.Hints {
			inspect(view.Text)
			credentialIn(view.Text)
			if !outermost {
				unscramble(view.Text, credentialIn)
			}
			outermost = false
			return unmask.Hints{}
		})
		unread = cmp.Or(unread, err)
	}
	search(text)
	unscramble(text, search)
	return credential, unread
}

// unscramble calls visit with a text ungrouped, reversed and in ROT13. Ordinary
// words can hide no key that way, so a text of nothing else is left alone.
func unscramble(text string, visit func(string)) {
	turned := func(text string) {
		visit(fold.Reverse(text))
		visit(fold.Rot13(text))
	}
	if hasGenerated(text) {
		turned(text)
	}
	if joined := ungroup(text); joined != "" {
		visit(joined)
		turned(joined)
	}
}

// hasGenerated reports whether a word is long and has a digit or an inner capital.
func hasGenerated(text string) bool {
	shortest := minUngrouped
	if strings.IndexByte(text, '=') >= 0 || strings.IndexByte(text, ':') >= 0 {
		shortest = 8 // a password, known by its name
	}
	size, marked := 0, false
	for _, c := range []byte(text) {
		if c <= ' ' || c == '@' && shortest == minUngrouped {
			size, marked = 0, false
			continue
		}
		marked = marked || c-'0' < 10 || c-'A' < 26 && size > 0
		if size++; marked && size >= shortest {
			return true
		}
	}
	return false
}

// minUngrouped is the shortest key or encoded run that can be recognised.
const minUngrouped = 16

// ungroup returns the runs of a text that may be one key with gaps in it, each
// joined up on a line of its own.
func ungroup(text string) string {
	if len(text) <= minUngrouped || !hasMarks(text) {
		return ""
	}
	var joined strings.Builder
	run, previous := make([]string, 0, 16), ""
	for word := range strings.FieldsSeq(text) {
		switch {
		case len(word) == len(previous) && (len(word) == 1 || !strings.ContainsAny(word, "=:")):
			if len(run) == 0 {
				run = append(run, previous)
			}
			run = append(run, word)
		case isFragment(word):
			run = append(run, word)
		default:
			joinRun(&joined, run, word)
			run = run[:0]
		}
		joinInterleaved(&joined, word)
		previous = word
	}
	joinRun(&joined, run, "")
	return joined.String()
}

// hasMarks reports whether a text has a digit, or two capitals, as every key does.
func hasMarks(text string) bool {
	capitals := 0
	for _, c := range []byte(text) {
		if c-'A' < 26 {
			capitals++
		}
		if c-'0' < 10 || capitals > 1 {
			return true
		}
	}
	return false
}

// isFragment reports whether a word could be part of a key, and is no plain word.
func isFragment(word string) bool {
	marked := false
	for i, c := range []byte(word) {
		switch {
		case c-'0' < 10 || c == '_' || c == '-' || c == '+' || c == '/' || c-'A' < 26 && i > 0:
			marked = true
		case (c|0x20)-'a' >= 26 && c != '.':
			return false
		}
	}
	return marked
}

// joinRun tries several starts and both ends, since a word of the sentence can
// look like a group, and the last group like a word.
func joinRun(joined *strings.Builder, run []string, next string) {
	const starts = 3
	size := len(next)
	for _, word := range run {
		size += len(word)
	}
	for i := 0; i < min(starts, len(run)-1) && size >= minUngrouped; i++ {
		if key := strings.Join(run[i:], ""); hasGenerated(key) {
			joined.WriteString(key + " ;\n")
			if next != "" {
				joined.WriteString(key + next + " ;\n")
			}
		}
		size -= len(run[i])
	}
}

// joinInterleaved undoes "k-e-y".
func joinInterleaved(joined *strings.Builder, word string) {
	end := 1
	for end < len(word) && word[end] == word[1] {
		end += 2
	}
	if end < 2*minUngrouped-1 {
		return
	}
	for i := 0; i < min(end, len(word)); i += 2 {
		joined.WriteByte(word[i])
	}
	joined.WriteString(" ;\n")
}
