package textfile

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Content is what a file holds.
type Content uint8

// The kinds of content. Only Text can be read.
const (
	Text Content = iota
	OtherEncoding
	Binary
	PDF
	Office
	Archive
	Picture
	Font
	Program
	FolderSettings
)

func (c Content) String() string {
	return [...]string{
		Text: "text", OtherEncoding: "not valid UTF-8", Binary: "not plain text", PDF: "a PDF file", Office: "an office document",
		Archive: "an archive", Picture: "a picture", Font: "a font", Program: "compiled code", FolderSettings: "a file manager's settings",
	}[c]
}

// HoldsNoProse reports whether the content is of a kind that nobody gives to a model as text.
func (c Content) HoldsNoProse() bool {
	return c == Picture || c == Font || c == Program || c == FolderSettings
}

// signatures lists how the files of each kind start. A "?" stands for any byte.
var signatures = map[Content][]string{
	PDF:     {"%PDF-"},
	Office:  {`{\rtf`, "\xd0\xcf\x11\xe0"},
	Archive: {"PK\x03\x04", "PK\x05\x06", "\x1f\x8b", "BZh?1AY&SY", "\xfd7zXZ", "\x28\xb5\x2f\xfd", "7z\xbc\xaf", "Rar!\x1a", "!<arch>\ndebian"},
	Picture: {
		"\x89PNG\r\n\x1a\n", "\xff\xd8\xff", "GIF87a", "GIF89a", "RIFF????WEBP", "BM????\x00\x00\x00\x00", "II*\x00", "MM\x00*",
		"\x00\x00\x01\x00", "\x00\x00\x02\x00", "icns\x00", "8BPS\x00", "????ftypavi", "????ftyphei", "????ftypmif1",
	},
	Font: {"\x00\x01\x00\x00\x00", "OTTO\x00", "true\x00", "ttcf\x00", "wOFF", "wOF2", strings.Repeat("?", 34) + "LP\x00\x00"},
	Program: {
		"\x7fELF", "MZ?\x00", "MZ?\x01", "\x00asm", "dex\n0", "!<arch>\n", "\xca\xfe\xba\xbe", "\xce\xfa\xed\xfe", "\xcf\xfa\xed\xfe",
		"\x64\x86?\x00", "?\x0c\r\n", "?\x0d\r\n", "?\x0e\r\n", "?\x0f\r\n", "?\xf3\r\n", // a Windows object, then Python's versions
	},
	FolderSettings: {"\x00\x00\x00\x01Bud1", "\x00\x05\x16\x07"},
}

var (
	// proseFreeEndings are those of pictures, fonts, compiled code and a file manager's settings.
	proseFreeEndings = strings.Fields(`.png .apng .jpg .jpeg .jpe .jfif .gif .webp .bmp .tif .tiff .dng .ico .cur .icns .psd .psb .avif .heic .heif
		.ttf .otf .ttc .otc .woff .woff2 .eot
		.exe .com .dll .sys .efi .so .dylib .bundle .node .pyd .o .obj .ko .a .lib .rlib .syso .elf .bin .out .test .wasm .dex .class .pyc .pyo
		.ds_store`)
	// A zip archive with one of officeEndings is a document.
	officeEndings = strings.Fields(".docx .xlsx .pptx .odt .ods .odp .epub .pages")
)

// Identify goes by the bytes, and returns them too: decoded if they are Text, and otherwise as they are.
func Identify(name string, data []byte) (Content, []byte) {
	signed, ending := bySignature(data), strings.ToLower(filepath.Ext(name))
	text := UTF8(data)
	switch {
	case signed == PDF, signed == Office: // they may be all ASCII, and still hide their text
		return signed, data
	case ending == ".pdf" && bytes.Contains(data, []byte("%PDF-")): // readers pass over what stands before it
		return PDF, data
	case signed == Archive && slices.Contains(officeEndings, ending):
		return Office, data
	case signed == Archive:
		return Archive, data
	case hasFalseMark(data):
		return OtherEncoding, data
	case isText(text):
		return Text, text
	case bytes.IndexByte(data, 0) < 0:
		return OtherEncoding, data
	case signed.HoldsNoProse() && namedAsProseFree(name): // anyone can put a signature before a text
		return signed, data
	}
	return Binary, data
}

func isText(text []byte) bool {
	return utf8.Valid(text) && !isBinary(text) && !switchesCharacterSet(text)
}

// namedAsProseFree also takes a name with no ending, as a program's is, and passes over
// a version, as in "libz.so.1.3".
func namedAsProseFree(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	ending := filepath.Ext(name)
	for len(ending) > 1 && strings.Trim(ending, ".0123456789") == "" {
		name = strings.TrimSuffix(name, ending)
		ending = filepath.Ext(name)
	}
	besideAnother := strings.HasPrefix(name, "._") // macOS keeps a file's attributes under its name
	return ending == "" || besideAnother || slices.Contains(proseFreeEndings, ending)
}

// bySignature returns Text for data that has no known signature.
func bySignature(data []byte) Content {
	for kind := PDF; kind <= FolderSettings; kind++ {
		if slices.ContainsFunc(signatures[kind], func(signature string) bool { return startsAs(data, signature) }) {
			return kind
		}
	}
	return Text
}

func startsAs(data []byte, signature string) bool {
	if len(data) < len(signature) {
		return false
	}
	for i, c := range []byte(signature) {
		if c != '?' && c != data[i] {
			return false
		}
	}
	return true
}

// hasFalseMark reports plain words in a file that claims to be UTF-16. Decoding makes
// nonsense of them, while a program that ignores the mark reads them.
func hasFalseMark(data []byte) bool {
	const phrase = 20 // letters and spaces in a row, which real UTF-16 does not spell by chance
	if !bytes.HasPrefix(data, []byte("\xff\xfe")) && !bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return false
	}
	run := 0
	for _, r := range string(data) {
		run++
		if r != ' ' && !unicode.IsLetter(r) {
			run = 0
		} else if run == phrase {
			return true
		}
	}
	return false
}

// switchesCharacterSet finds the escapes with which ISO 2022 starts Chinese, Japanese or
// Korean. Those of a terminal's colours and lines are others.
func switchesCharacterSet(data []byte) bool {
	return bytes.Contains(data, []byte("\x1b$")) || bytes.Contains(data, []byte("\x1b(I"))
}
