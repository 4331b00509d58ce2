// Package blob tells what a model can read in a string that may be base64.
package blob

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

// minMedia is the length from which base64 is surely no word.
const minMedia = 256

// minText is the shortest string that is decoded where its key does not announce base64.
const minText = 24

// mediaKeys are those under which protocols and hosts send files.
var mediaKeys = []string{"blob", "data", "base64", "file_data"}

// Blob is a string in base64.
type Blob struct {
	// Text is what it decodes to, or "" for a picture, a sound or the like.
	Text string
	// Data is the bytes of one that is Announced.
	Data []byte
	// Certain is false if the string may only happen to be base64, and must be read as it is too.
	Certain bool
	// Announced is true if its key or its own start says that it is a file.
	Announced bool

	lead string // of a data URL
}

// Read decodes the string under a key. It goes by the bytes, as servers guess media types.
func Read(key, text string) (b Blob, ok bool) {
	announced := slices.ContainsFunc(mediaKeys, func(known string) bool { return strings.EqualFold(key, known) })
	if header, _, found := strings.Cut(text[:min(len(text), minMedia)], ";base64,"); found && strings.HasPrefix(header, "data:") {
		b.lead, announced = header+";base64,", true
		text = text[len(b.lead):]
	}
	if !announced {
		b.Text = unannouncedText(text)
		return b, b.Text != ""
	}
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		data, err = base64.RawStdEncoding.DecodeString(standardAlphabet.Replace(text))
	}
	if err != nil {
		return b, false
	}
	b.Announced, b.Data = true, data
	b.Text, b.Certain = textIn(data), len(text) >= minMedia && !strings.Contains(text, " ")
	return b, true
}

// unannouncedText accepts only well-formed base64 of well-formed text, as no id or digest is.
func unannouncedText(text string) string {
	if len(text) < minText || strings.ContainsAny(text[:minText], " .:,\"-_") {
		return ""
	}
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil || !utf8.Valid(data) {
		return ""
	}
	return string(data)
}

// Readable returns the texts that a model can read in the string under a key: itself, what it decodes to, or both.
func Readable(key, text string) (texts []string) {
	b, _ := Read(key, text)
	return b.Readable(text)
}

// Readable is the function of that name for the text that b was read from.
func (b Blob) Readable(text string) (texts []string) {
	if !b.Certain && text != "" {
		texts = append(texts, text)
	}
	if b.Text != "" {
		texts = append(texts, b.Text)
	}
	return texts
}

// MediaType returns what a data URL declares, or "".
func (b Blob) MediaType() string {
	declared, _, _ := strings.Cut(strings.TrimPrefix(b.lead, "data:"), ";")
	return declared
}

// With returns the string with another text in place of its own.
func (b Blob) With(text string) string {
	return b.lead + base64.StdEncoding.EncodeToString([]byte(text))
}

var standardAlphabet = strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "")

func textIn(data []byte) string {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) && !mostlyText(data) {
		return ""
	}
	return string(bytes.ToValidUTF8(data, []byte("\ufffd")))
}

// mostlyText tells text with stray bytes, or in Latin-1, from compressed data,
// of which about half is not text.
func mostlyText(data []byte) bool {
	stray := 0
	for rest := data; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		if r < '\t' || r == utf8.RuneError {
			stray++
		}
		rest = rest[size:]
	}
	return stray <= len(data)/4
}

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
