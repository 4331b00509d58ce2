// Package ident finds and compares the values that can name a destination.
//
// Every value has two spellings. [Scan] reports loose ones, under which all
// that might reach the same place looks alike; they are for suspecting a value.
// [Value.Exact] is shared only by spellings that certainly do; it is for
// trusting one.
package ident

import (
	"encoding/binary"
	"html"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// fold drops what does not change how a text reads: case, width, accents and
// invisible characters. Punctuation outside ASCII becomes a space.
func fold(text string) string {
	text = withoutEntities(text)
	for i := range len(text) {
		if c := text[i]; c >= utf8.RuneSelf || c != ascii.Lower(c) {
			return string(appendFoldedText(make([]byte, 0, len(text)), text))
		}
	}
	return text
}

func withoutEntities(text string) string {
	if strings.IndexByte(text, '&') >= 0 && (strings.Contains(text, "&#") || strings.Contains(text, "&commat;")) {
		return html.UnescapeString(text)
	}
	return text
}

func appendFoldedText(folded []byte, text string) []byte {
	for i := 0; i < len(text); {
		for ; i+8 <= len(text); i += 8 {
			block := hot.EightBytes(text[i : i+8])
			if block&hot.HighBits != 0 {
				break
			}
			capitals := (block + (0x80-'A')*hot.LowBits) &^ (block + (0x7f-'Z')*hot.LowBits) & hot.HighBits
			folded = binary.LittleEndian.AppendUint64(folded, block|capitals>>2)
		}
		if i == len(text) {
			break
		}
		if c := text[i]; c < utf8.RuneSelf {
			folded = append(folded, ascii.Lower(c))
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if block := int(r) / blockRunes; block < len(foldedBlocks) {
			folded = append(folded, foldedBlock(block)[r%blockRunes]...)
		} else {
			folded = appendDecomposed(folded, r)
		}
		i += size
	}
	return folded
}

const blockRunes = 64

// foldedBlocks holds the folded form of the alphabets and of common punctuation. Each
// block is filled in when a text first needs it.
var foldedBlocks [0x2100 / blockRunes]atomic.Pointer[[blockRunes]string]

func foldedBlock(n int) *[blockRunes]string {
	block := foldedBlocks[n].Load()
	if block == nil {
		block = new([blockRunes]string)
		for i := range block {
			block[i] = string(appendDecomposed(make([]byte, 0, 8), rune(n*blockRunes+i)))
		}
		foldedBlocks[n].Store(block)
	}
	return block
}

func appendDecomposed(folded []byte, r rune) []byte {
	if 0x4e00 <= r && r <= 0x9fff { // Han has no case and no parts
		return utf8.AppendRune(folded, r)
	}
	var buffer [utf8.UTFMax]byte
	parts := norm.NFKD.Properties(utf8.AppendRune(buffer[:0], r)).Decomposition()
	if parts == nil {
		return appendFolded(folded, r)
	}
	for _, part := range string(parts) {
		folded = appendFolded(folded, part)
	}
	return folded
}

func appendFolded(folded []byte, r rune) []byte {
	switch {
	case r < utf8.RuneSelf:
		return append(folded, ascii.Lower(byte(r)))
	case 0xac00 <= r && r <= 0xd7a3: // Hangul decomposes by rule, not by table
		return norm.NFD.AppendString(folded, string(r))
	case r == 'ß' || r == 'ẞ': // as older resolvers map it
		return append(folded, "ss"...)
	case unicode.IsDigit(r):
		return append(folded, asciiDigit(r))
	case unicode.IsLetter(r):
		return utf8.AppendRune(folded, unicode.ToLower(r))
	case r == '。':
		return append(folded, '.')
	case r == '‐' || r == '‒' || r == '−':
		return append(folded, '-')
	case 0xe0020 <= r && r < 0xe007f: // tag characters, which models read as ASCII
		return append(folded, ascii.Lower(byte(r-0xe0000)))
	case unicode.In(r, unicode.M, unicode.Cf):
		return folded
	}
	return append(folded, ' ')
}

// asciiDigit relies on every script's digits standing in a row, from zero.
func asciiDigit(r rune) byte {
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + byte((r-zero)%10)
}

// lowerASCII leaves other letters alone: the Kelvin sign must not become a k in
// a value that is about to be trusted.
func lowerASCII(s string) string {
	i := 0
	for i < len(s) && s[i] == ascii.Lower(s[i]) {
		i++
	}
	if i == len(s) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return rune(ascii.Lower(byte(r)))
		}
		return r
	}, s)
}

func without(text string, drop func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if drop(r) {
			return -1
		}
		return r
	}, text)
}

// Squeeze keeps only the letters and digits of a text, folded.
func Squeeze(text string) string {
	return string(AppendSqueezed(make([]byte, 0, len(text)), fold(text)))
}

// AppendSqueezed is [Squeeze] for a text that is folded already.
func AppendSqueezed(squeezed []byte, folded string) []byte {
	for i := range len(folded) {
		if wordBytes.has(folded[i]) {
			squeezed = append(squeezed, folded[i])
		}
	}
	return squeezed
}

// Unescape undoes percent and backslash escapes, and leaves malformed ones.
func Unescape(s string) string {
	if strings.IndexByte(s, '%') < 0 && strings.IndexByte(s, '\\') < 0 {
		return s
	}
	plain := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		rest := s[i:]
		if code, ok := hexAfter(rest, "%", 2); ok {
			plain, i = append(plain, byte(code)), i+2
		} else if code, ok := hexAfter(rest, `\u`, 4); ok {
			plain, i = utf8.AppendRune(plain, rune(code)), i+5
		} else if rest[0] != '\\' || len(rest) == 1 {
			plain = append(plain, rest[0])
		} else if i++; strings.IndexByte("nrt", rest[1]) >= 0 {
			plain = append(plain, ' ')
		} else {
			plain = append(plain, rest[1])
		}
	}
	return string(plain)
}

func hexAfter(s, prefix string, digits int) (uint64, bool) {
	if len(s) < len(prefix)+digits || !strings.HasPrefix(s, prefix) {
		return 0, false
	}
	code, err := strconv.ParseUint(s[len(prefix):len(prefix)+digits], 16, 32)
	return code, err == nil
}

func countDigits(s string) (n int) {
	for i := range len(s) {
		n += hot.OneIf(ascii.IsDigit(s[i]))
	}
	return n
}

// unspaced reports whether r belongs to a script that has no spaces between
// words: Thai, Lao, kana or Han.
func unspaced(r rune) bool {
	return 0xe00 <= r && r <= 0xeff || 0x3040 <= r && r <= 0x9fff
}
