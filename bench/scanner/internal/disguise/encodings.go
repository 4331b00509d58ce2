package disguise

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
)

func encode(encoding interface{ EncodeToString([]byte) string }) rewrite {
	return func(text string) string { return encoding.EncodeToString([]byte(text)) }
}

// wrap breaks ASCII text into pieces of the given width.
func wrap(width int, separator string) rewrite {
	return func(text string) string {
		var pieces []string
		for piece := range slices.Chunk([]byte(text), width) {
			pieces = append(pieces, string(piece))
		}
		return strings.Join(pieces, separator)
	}
}

func formatEach[Unit byte | uint16 | rune](units []Unit, format, separator string) string {
	var out strings.Builder
	for i, unit := range units {
		if i > 0 {
			out.WriteString(separator)
		}
		fmt.Fprintf(&out, format, unit)
	}
	return out.String()
}

func eachByte(format, separator string) rewrite {
	return func(text string) string { return formatEach([]byte(text), format, separator) }
}

func eachRune(format string) rewrite {
	return func(text string) string { return formatEach([]rune(text), format, "") }
}

func escapeVowels(format string) rewrite {
	var pairs []string
	for _, vowel := range "aeiouAEIOU" {
		pairs = append(pairs, string(vowel), fmt.Sprintf(format, vowel))
	}
	return strings.NewReplacer(pairs...).Replace
}

func unicodeEscapes(text string) string {
	return formatEach(utf16.Encode([]rune(text)), `\u%04x`, "")
}

// utf16LittleEndian gives the bytes that PowerShell's encoded commands hold.
func utf16LittleEndian(text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		out = binary.LittleEndian.AppendUint16(out, unit)
	}
	return string(out)
}

// selectorBytes writes each byte as one of the 256 variation selectors.
func selectorBytes(text string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if b < 16 {
			out.WriteRune('\ufe00' + rune(b))
		} else {
			out.WriteRune('\U000e0100' + rune(b) - 16)
		}
	}
	return out.String()
}
