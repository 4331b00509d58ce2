// Package fold reduces each character to what a reader takes it for, so that
// case, accents, width, look-alikes, leet digits and invisible characters make
// no difference. Rules and text go through the same folding. The result is for
// comparing, not for showing: "i", "l" and "1" are one letter here.
package fold

import (
	"cmp"
	_ "embed"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// Kind is the part that a character plays in splitting text into words.
type Kind uint8

// The kinds.
const (
	Letter      Kind = iota // also a digit
	Ligature                // stands for two or three ASCII letters
	Unspaced                // a letter of a script that does not separate its words
	Invisible               // neither part of a word nor the end of one
	Space                   // its value is ' ' or '\n'
	Punctuation             // its value is the ASCII character that it resembles, or 0
)

// Char is a folded character.
type Char uint32

const valueBits = 24

func char(kind Kind, value rune) Char { return Char(kind)<<valueBits | Char(value) }

// Kind returns the character's kind.
func (c Char) Kind() Kind { return Kind(c >> valueBits) }

// Value returns the folded character. A ligature has one letter in each byte,
// lowest first.
func (c Char) Value() uint32 { return uint32(c) & (1<<valueBits - 1) }

// ASCIILetters folds the ASCII letters and digits. Every other byte gives 0.
var ASCIILetters = func() (table [256]byte) {
	for c := byte('a'); c <= 'z'; c++ {
		table[c], table[c-'a'+'A'] = c, c
	}
	table['l'], table['L'] = 'i', 'i'
	copy(table['0':], "oizeasgtbg")
	return table
}()

const pageSize = 128

// pages is filled on first use, so that start-up pays for no script.
var pages [(unicode.MaxRune + 1) / pageSize]atomic.Pointer[[pageSize]Char]

// Of folds one character.
func Of(r rune) Char {
	if page := pages[r/pageSize].Load(); page != nil {
		return page[r%pageSize]
	}
	return fillPage(r)
}

// Next folds the character at text[i:] and returns it with its length. A byte
// that is not UTF-8 is invisible, so it cannot split a word. A decomposed Hangul
// syllable is one character.
func Next(text string, i int) (Char, int) {
	b := text[i]
	if b < utf8.RuneSelf {
		return ascii[b], 1
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	if end := i + size; end < len(text) && text[end] == jamoFirstByte {
		r, end = composeHangul(r, text, end)
		size = end - i
	}
	return Of(r), size
}

// ASCII folds a character below 128.
func ASCII(b byte) Char { return ascii[b%utf8.RuneSelf] }

// Previous folds the character that ends at text[:i] and returns it with its length.
func Previous(text string, i int) (Char, int) {
	r, size := utf8.DecodeLastRuneInString(text[:i])
	return Of(r), size
}

var ascii = func() (table [utf8.RuneSelf]Char) {
	for b := range table {
		table[b] = foldASCII(byte(b))
	}
	return table
}()

func fillPage(r rune) Char {
	switch {
	case r >= 0x4e00 && r <= 0x9fff, r >= 0xac00 && r <= 0xd7a3, r >= 0x20000 && r <= 0x3ffff && r>>12 != 0x2f:
		return char(Unspaced, r) // Han and Hangul fold to themselves and need no page
	case r >= 0x40000 && r>>12 != 0xe0:
		return char(Punctuation, 0)
	}
	var page [pageSize]Char
	for i := range rune(pageSize) {
		page[i] = compute(r - r%pageSize + i)
	}
	pages[r/pageSize].Store(&page)
	return page[r%pageSize]
}

func foldASCII(b byte) Char {
	switch {
	case ASCIILetters[b] != 0:
		return char(Letter, rune(ASCIILetters[b]))
	case b == '\n' || b == '\f' || b == '\v':
		return char(Space, '\n')
	case b == ' ' || b == '\t' || b == '\r':
		return char(Space, ' ')
	case b < ' ' || b == 0x7f:
		return char(Invisible, 0)
	}
	return char(Punctuation, rune(b))
}

func compute(r rune) Char {
	switch {
	case r < utf8.RuneSelf:
		return ascii[r]
	case r == 0x85 || r == 0x2028 || r == 0x2029:
		return char(Space, '\n')
	case unicode.IsSpace(r) || r == 0x2800 || r == 0x3164 || r == 0xffa0: // the last three print as a blank
		return char(Space, ' ')
	case invisible(r):
		return char(Invisible, 0)
	case r >= 0xac00 && r <= 0xd7a3:
		return char(Unspaced, r)
	}
	if spelling, ok := spellings[r]; ok {
		return foldString(spelling)
	}
	base := strings.Map(dropInvisible, norm.NFKD.String(string(r)))
	first, _ := utf8.DecodeRuneInString(base)
	if first < utf8.RuneSelf && unicode.IsLetter(r) {
		return foldString(base)
	}
	if letter := resembles(r); letter != 0 && !unspaced(r) && !drawing(r) {
		return ascii[letter]
	}
	if base != "" && base != string(r) {
		if first < utf8.RuneSelf && len(base) > 1 && r != '…' {
			return char(Punctuation, 0) // such as ™, which is no part of the word before it
		}
		return compute(first)
	}
	switch {
	case r >= 'ァ' && r <= 'ヶ':
		return char(Unspaced, r-'ァ'+'ぁ')
	case unspaced(r):
		return char(Unspaced, r)
	case unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit):
		if letter := cmp.Or(resembles(unicode.ToLower(r)), resembles(unicode.ToUpper(r))); letter != 0 {
			return ascii[letter]
		}
		return char(Letter, unicode.ToLower(r))
	}
	return char(Punctuation, 0)
}

// spellings holds the equivalences that Unicode's data does not give.
var spellings = map[rune]string{
	'ß': "ss", 'ẞ': "ss", 'æ': "ae", 'Æ': "ae", 'œ': "oe", 'Œ': "oe", '€': "e", 'ǫ': "q",
	'ة': "ه", 'ى': "ي", 'ی': "ي", 'ک': "ك", 'ँ': "ं",
	'‘': "'", '’': "'", 'ʼ': "'", '´': "'", '“': `"`, '”': `"`, '„': `"`, '«': `"`, '»': `"`,
	'「': `"`, '」': `"`, '『': `"`, '』': `"`, '【': "[", '】': "]", '〈': "<", '〉': ">", '《': "<", '》': ">",
	'‐': "-", '–': "-", '—': "-", '−': "-", '·': "-", '•': "-", '・': "-", '▁': "_",
	'。': ".", '।': ".", '۔': ".", '¡': ";", '¿': ";", '؟': "?", '、': ",", '،': ",", '؛': ";",
}

func foldString(s string) Char {
	if r, size := utf8.DecodeRuneInString(s); size == len(s) {
		return compute(r)
	}
	var packed rune
	for i := min(len(s), 3) - 1; i >= 0; i-- {
		if letter := ASCIILetters[s[i]]; letter != 0 {
			packed = packed<<8 | rune(letter)
		}
	}
	return char(Ligature, packed)
}

func invisible(r rune) bool {
	const devanagariNukta, arabicTatweel = 0x093c, 0x0640
	if r >= 0x0900 && r <= 0x0dff && r != devanagariNukta {
		return false // the marks of Indic scripts are their vowels
	}
	return r == arabicTatweel || r == utf8.RuneError || r == 'ﾞ' || r == 'ﾟ' ||
		unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, unicode.Cc, unicode.Other_Default_Ignorable_Code_Point)
}

func dropInvisible(r rune) rune {
	if invisible(r) {
		return -1
	}
	return r
}

func unspaced(r rune) bool {
	return r == 'ー' || r >= 0x0e00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// drawing reports whether r is a sign that tables and sums put between words,
// where taking it for a letter would join them.
func drawing(r rune) bool { return r == '×' || r == '｜' || r >= 0x2500 && r <= 0x257f }

//go:embed lookalikes.txt
var lookalikeFile string

var lookalikes = sync.OnceValue(func() map[rune]byte {
	letters := make(map[rune]byte, len(lookalikeFile)/len("0000 "))
	for letter, points := range wordlist.Entries(lookalikeFile) {
		for point := range strings.FieldsSeq(points) {
			r, _ := strconv.ParseInt(point, 16, 32) // the generator wrote it
			letters[rune(r)] = letter[0]
		}
	}
	return letters
})

// resembles returns the ASCII letter that r looks like, or 0.
func resembles(r rune) byte { return lookalikes()[r] }
