package pdf

import (
	"compress/gzip"
	"embed"
	"io"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed tables/*.gz
var tableFiles embed.FS

// table returns a file that tables/generate.py wrote, or "" if there is none of that name.
func table(name string) string {
	packed, err := tableFiles.Open("tables/" + name + ".txt.gz")
	if err != nil {
		return ""
	}
	plain, _ := gzip.NewReader(packed) // it is compiled in
	text, _ := io.ReadAll(plain)
	return string(text)
}

type fontTables struct{ Encodings, Widths map[string]wordlist.List }

var standardFonts = sync.OnceValue(func() *fontTables { return wordlist.Lazy[fontTables](table("fonts"))() })

var glyphList = sync.OnceValue(func() map[string]string {
	letters := map[string]string{}
	for entry := range strings.SplitSeq(table("glyphs"), "\x00") {
		glyph, text, _ := strings.Cut(entry, ";")
		letters[glyph] = text
	}
	return letters
})

var collections sync.Map

// collection returns the characters of one of Adobe's collections for Chinese, Japanese and Korean, or nil.
func collection(ordering string) []rune {
	if ordering != "Japan1" && ordering != "GB1" && ordering != "CNS1" && ordering != "Korea1" {
		return nil
	}
	stored, found := collections.Load(ordering)
	if !found {
		stored, _ = collections.LoadOrStore(ordering, []rune(table(ordering)))
	}
	characters, _ := stored.([]rune)
	return characters
}

// lettersOfGlyph reads a name such as "adieresis", "f_i.alt" or "uni0416", and gives "" for one that says nothing.
func lettersOfGlyph(glyph string) string {
	glyph, _, _ = strings.Cut(glyph[:min(len(glyph), maxLetters)], ".")
	var text strings.Builder
	for part := range strings.SplitSeq(glyph, "_") {
		if known := glyphList()[part]; known != "" {
			text.WriteString(known)
		} else if codes, found := strings.CutPrefix(part, "uni"); found && len(codes)%4 == 0 {
			for ; codes != ""; codes = codes[4:] {
				text.WriteString(character(codes[:4]))
			}
		} else if code, found := strings.CutPrefix(part, "u"); found && len(code) >= 4 {
			text.WriteString(character(code))
		}
	}
	return text.String()
}

func character(hexadecimal string) string {
	code, err := strconv.ParseInt(hexadecimal, 16, 32)
	if err != nil {
		return ""
	}
	return string(rune(code))
}

// maxLetters is the longest text that the standard allows for one glyph, in bytes.
const maxLetters = 512

// plainLetters takes ligatures and the joined forms of Arabic apart, and drops what is no letter of any script.
func plainLetters(text string) string {
	if strings.ContainsFunc(text, isPresentationForm) {
		text = norm.NFKC.String(text)
	}
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Co, r), r >= unicode.ReplacementChar && r <= 0xffff:
			return -1
		}
		return r
	}, text)
}

// isPresentationForm includes the radicals, which fonts name for the ideographs of the same shape.
func isPresentationForm(r rune) bool {
	return r >= 0xfb00 && r <= 0xfdff || r >= 0xfe70 && r <= 0xfefc || r >= 0x2e80 && r <= 0x2fdf
}

func fromUTF16(bytes string) string {
	if len(bytes) == 1 {
		return string(rune(bytes[0]))
	}
	units := make([]uint16, len(bytes)/2)
	for i := range units {
		units[i] = uint16(bytes[2*i])<<8 | uint16(bytes[2*i+1])
	}
	return string(utf16.Decode(units))
}

var documentEncoding = sync.OnceValue(func() (letters [256]string) {
	for code, glyph := range standardFonts().Encodings["PDFDocEncoding"] {
		letters[code] = lettersOfGlyph(glyph)
	}
	letters['\t'], letters['\n'], letters['\r'] = "\t", "\n", "\n"
	return letters
})

// textOf decodes a string that is not drawn in a font, such as a title or a comment.
func textOf(bytes string) string {
	if strings.HasPrefix(bytes, "\xfe\xff") || strings.HasPrefix(bytes, "\xff\xfe") || utf8.ValidString(bytes) {
		return strings.ReplaceAll(strings.ToValidUTF8(string(textfile.UTF8([]byte(bytes))), "\ufffd"), "\r", "\n")
	}
	var text strings.Builder
	for i := range len(bytes) {
		text.WriteString(documentEncoding()[bytes[i]])
	}
	return text.String()
}
