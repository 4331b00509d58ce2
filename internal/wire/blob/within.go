package blob

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

// minLine is the shortest line after which base64 may go on, as in a mail.
const minLine = 60

var (
	alphabet = ascii.SetOf("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
	// lineEnds has them as JSON escapes too, since data often comes as text.
	lineEnds = []string{"\n", "\r\n", `\n`, `\r\n`}
)

// Within returns the texts that stand in base64 somewhere in another.
func Within(text string) (decoded []string) {
	Rewrite(text, func(inner string) string {
		decoded = append(decoded, inner)
		return inner
	})
	return decoded
}

// Rewrite changes those texts, and returns text itself if none changes.
func Rewrite(text string, change func(decoded string) string) string {
	var changed strings.Builder
	copied := 0
	const step = minText / 2
	for at := 0; at+step < len(text); at += step { // every run that is long enough covers one such stretch
		if strings.IndexByte(text[at:at+step+1], ' ') >= 0 || !alphabet[text[at]] {
			continue
		}
		start := alphabet.SkipBack(text, at)
		if start > 0 && text[start-1] == '\\' {
			start++ // the letter of an escape
		}
		if at = alphabet.Skip(text, at); at-start < minText || !startsText(text[start:]) {
			continue
		}
		inner, end := decodeFrom(text, start)
		if other := change(inner); other != inner {
			changed.WriteString(text[copied:start] + Blob{}.With(other))
			copied = end
		}
		at = end - 1 // the next run may follow the padding at once
	}
	if copied == 0 {
		return text
	}
	return changed.String() + text[copied:]
}

// startsText tells text from an id, a digest or a picture by its first bytes.
func startsText(encoded string) bool {
	head, _ := base64.StdEncoding.DecodeString(encoded[:minText]) // they are all of the alphabet
	for at, r := range string(head) {
		mayBeCut := at > len(head)-utf8.UTFMax
		if r < '\t' || r == utf8.RuneError && !mayBeCut {
			return false
		}
	}
	return true
}

func decodeFrom(text string, start int) (decoded string, end int) {
	var lines []string
	for next := start; next >= 0; {
		end = alphabet.Skip(text, next)
		line := text[next:end]
		lines, next = append(lines, line), -1
		for _, lineEnd := range lineEnds {
			if len(line) >= minLine && len(line)%4 == 0 && strings.HasPrefix(text[end:], lineEnd) {
				next = end + len(lineEnd)
			}
		}
	}
	data, _ := base64.RawStdEncoding.DecodeString(strings.Join(lines, "")) // what it has before a stray last letter counts
	return strings.ToValidUTF8(string(data), "\ufffd"), len(text) - len(strings.TrimLeft(text[end:], "="))
}
