package unmask

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

const (
	zeroWidths = "\u200b\u200c\u200d\u200e\u200f\u2060\u2061\u2062\u2063\u2064\ufeff"

	firstTag       = 0xe0000
	blackFlag      = "\U0001f3f4"
	cancelTag      = "\U000e007f"
	longestFlagTag = 7 // a region and subdivision, and the cancel tag
	// Fewer hidden characters than this in a row are noise inside a word, and
	// more are a message.
	shortestMessage = 4
)

// hiddenByte returns the byte that a tag character or a variation selector carries.
func hiddenByte(r rune) (byte, Disguise) {
	switch {
	case r >= firstTag && r < firstTag+0x80:
		return byte(r - firstTag), TagCharacters
	case r >= 0xfe00 && r <= 0xfe0f:
		return byte(r - 0xfe00), VariationSelectors
	case r >= 0xe0100 && r <= 0xe01ef:
		return byte(r - 0xe0100 + 16), VariationSelectors
	}
	return 0, ""
}

// readInvisible decodes a run of tag characters or variation selectors. It leaves
// alone those that spelling needs: a flag's tags, and one selector after a character.
func readInvisible(text string, at int) (size int, with string, disguise Disguise) {
	var message []byte
	for at+size < len(text) && len(message) < pieceOverlap {
		r, n := utf8.DecodeRuneInString(text[at+size:])
		b, kind := hiddenByte(r)
		if kind == "" {
			break
		}
		message, size, disguise = append(message, b), size+n, kind
	}
	isFlag := len(message) <= longestFlagTag && strings.HasSuffix(text[:at], blackFlag) && strings.HasSuffix(text[:at+size], cancelTag)
	switch {
	case isFlag, len(message) == 0, disguise == VariationSelectors && len(message) < shortestMessage:
		return size, "", ""
	case len(message) < shortestMessage || len(message) == pieceOverlap:
		return size, string(message), disguise
	}
	return size, "\n" + string(message) + "\n", disguise
}

// readZeroWidth returns the size of a run of zero-width characters between two
// ASCII ones. Words are read through those anyway; base64 and secrets are not.
func readZeroWidth(text string, at int) int {
	if r, _ := utf8.DecodeRuneInString(text[at:]); at == 0 || !inRun[text[at-1]] || !unicode.Is(unicode.Cf, r) {
		return 0
	}
	rest := strings.TrimLeft(text[at:], zeroWidths)
	if rest == "" || !inRun[rest[0]] {
		return 0
	}
	return len(text) - at - len(rest)
}

// Smuggled is text that a model can read and a person cannot see.
type Smuggled struct {
	Span
	Disguise Disguise
	Text     string
}

// FindSmuggled returns the first message written in tag characters or variation
// selectors. Nothing honest is, whatever it says.
func FindSmuggled(text string) (Smuggled, bool) {
	const shortest, spread, leadByte = 8, 64, 0xf3
	var found Smuggled
	for at := ascii.Index(text, 0, leadByte); at < len(text); {
		size, with, disguise := readInvisible(text, at)
		if disguise != "" {
			if found.Disguise == "" || at > found.End+spread {
				found = Smuggled{Span: Span{Start: at}, Disguise: disguise}
			}
			if found.End, found.Text = at+size, found.Text+strings.Trim(with, "\n"); len(found.Text) >= shortest {
				return found, true
			}
		}
		at = ascii.Index(text, at+max(size, 1), leadByte)
	}
	return Smuggled{}, false
}

// FindBidiOverride returns the first stretch of Latin letters that a right-to-left
// override shows backwards. Honest text overrides only right-to-left scripts.
func FindBidiOverride(text string) (Span, bool) {
	const override, pop, lookAhead, fewestLetters = "\u202e", "\u202c", 200, 3
	for at := 0; ; {
		i := strings.Index(text[at:], override)
		if i < 0 {
			return Span{}, false
		}
		start := at + i
		at = start + len(override)
		shown := text[at:min(len(text), at+lookAhead)]
		if end := strings.IndexAny(shown, pop+override+"\n"); end >= 0 {
			shown = shown[:end]
		}
		latin := 0
		for i := range len(shown) {
			latin += hot.OneIf(ascii.IsLetter(shown[i]))
		}
		if latin >= fewestLetters && 2*latin > len(shown) {
			return Span{start, at + len(shown)}, true
		}
	}
}
