// Package textfile reads text as people really save it: UTF-8, UTF-16 or
// UTF-32, with or without a byte-order mark, and with any line ends.
package textfile

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const (
	byteOrderMark = "\ufeff"
	sniffSize     = 512
)

// wideEncoding is a form of UTF-16 or UTF-32.
type wideEncoding struct {
	encoding.Encoding
	mark string
	// ascii is the code unit of an ASCII character, with 1 for its own byte.
	ascii []byte
}

// UTF-32 comes first, since its little-endian mark starts like UTF-16's.
var wideEncodings = []wideEncoding{
	{utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "\xff\xfe\x00\x00", []byte{1, 0, 0, 0}},
	{utf32.UTF32(utf32.BigEndian, utf32.UseBOM), "\x00\x00\xfe\xff", []byte{0, 0, 0, 1}},
	{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "\xff\xfe", []byte{1, 0}},
	{unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "\xfe\xff", []byte{0, 1}},
}

// sniff returns the wide encoding that data starts in, or nil.
func sniff(data []byte) encoding.Encoding {
	head := data[:min(len(data), sniffSize)]
	for _, wide := range wideEncodings {
		if bytes.HasPrefix(head, []byte(wide.mark)) {
			return wide.Encoding
		}
	}
	if bytes.IndexByte(head, 0) < 0 {
		return nil
	}
	for _, wide := range wideEncodings {
		if wide.mostlyASCII(head) {
			return wide.Encoding
		}
	}
	return nil
}

// mostlyASCII recognises text without a mark by where its zero bytes stand.
func (w wideEncoding) mostlyASCII(head []byte) bool {
	width, own := len(w.ascii), bytes.IndexByte(w.ascii, 1)
	matches := 0
	for rest := head; len(rest) >= width; rest = rest[width:] {
		if c := rest[own]; c != 0 && c < 0x80 && !isControl(c) && bytes.Count(rest[:width], []byte{0}) == width-1 {
			matches++
		}
	}
	return 2*matches > len(head)/width
}

// Readings returns the texts that a program could take data for, the likeliest
// first. UTF-16 and UTF-32 become UTF-8, and other bytes stay as they are, valid
// or not. There is a second reading when a wide encoding would turn plain words
// into nonsense, since a false byte-order mark must not hide them.
func Readings(data []byte) []string {
	wide := sniff(data)
	if wide == nil {
		return []string{string(data)}
	}
	decoded, err := wide.NewDecoder().Bytes(data)
	switch {
	case err != nil:
		return []string{string(data)}
	case hasPlainRun(data):
		return []string{string(decoded), string(data)}
	}
	return []string{string(decoded)}
}

// hasPlainRun reports a stretch without zero or control bytes that is long
// enough to hold a phrase.
func hasPlainRun(data []byte) bool {
	const phrase = 16
	run := 0
	for _, c := range data {
		if run++; c == 0 || isControl(c) {
			run = 0
		} else if run == phrase {
			return true
		}
	}
	return false
}

// IsBinary reports whether data is not text. Zero bytes alone never make it so,
// however many: over one in twenty of the other bytes must be control codes.
// Compressed data has one in ten, and programs have more.
func IsBinary(data []byte) bool {
	const stray = 4
	zeros := bytes.Count(data, []byte{0})
	if zeros == 0 || sniff(data) != nil {
		return false
	}
	controls := 0
	for _, c := range data {
		if isControl(c) {
			controls++
		}
	}
	return controls > stray && 20*controls > len(data)-zeros
}

// isControl leaves out zero, white space and the escape of coloured logs.
func isControl(c byte) bool {
	return c != 0 && c < ' ' && (c < '\t' || c > '\r') && c != 0x1b
}
