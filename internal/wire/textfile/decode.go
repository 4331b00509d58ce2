// Package textfile reads text as people really save it: UTF-8, or UTF-16 with a
// byte-order mark, and with any line ends. It guesses no encoding.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\ufeff"

// ErrBinary says that bytes are no text, or text in an encoding that nothing declares.
var ErrBinary = errors.New("it is binary, UTF-32, or UTF-16 without a byte-order mark: save it as UTF-8")

// InvalidError says where a file stops being UTF-8.
type InvalidError struct{ Line int }

func (e *InvalidError) Error() string {
	return fmt.Sprintf("line %d is not UTF-8: save the file as UTF-8", e.Line)
}

func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// mayHaveMark lets the usual text go by the decoder, which would copy it.
func mayHaveMark(data []byte) bool { return len(data) > 0 && data[0] >= byteOrderMark[0] }

// UTF8 returns data in UTF-8, without its byte-order mark. Data that has none stays as it
// is, valid or not.
func UTF8(data []byte) []byte {
	if !mayHaveMark(data) {
		return data
	}
	text, _, _ := transform.Bytes(decoder(), data) // it replaces what is invalid, and so does not fail
	return text
}

// Decode returns a file as valid UTF-8 with line feeds. Its error is [ErrBinary] or an [InvalidError].
func Decode(data []byte) (string, error) {
	data = UTF8(data)
	if isBinary(data) {
		return "", ErrBinary
	}
	text := strings.ReplaceAll(strings.TrimLeft(string(data), byteOrderMark), "\r\r\n", "\n")
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if first := strings.IndexAny(text, "\r\n"); first >= 0 && text[first] == '\r' {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	if utf8.ValidString(text) {
		return text, nil
	}
	bad := &InvalidError{}
	for line := range strings.Lines(text) {
		bad.Line++
		if !utf8.ValidString(line) {
			break
		}
	}
	return "", bad
}

// isBinary reports a zero byte, and more control codes than stray ones: over one byte in
// twenty, where compressed data has one in ten. A run of zeros, as a crash leaves in a log,
// counts as one byte.
func isBinary(data []byte) bool {
	const stray = 4
	const usual = "\t\n\v\f\r\x1b" // white space, and the escape of coloured logs
	if bytes.IndexByte(data, 0) < 0 {
		return false
	}
	controls, length := 0, 0
	for i, c := range data {
		if c == 0 && i > 0 && data[i-1] == 0 {
			continue
		}
		length++
		if c < ' ' && strings.IndexByte(usual, c) < 0 {
			controls++
		}
	}
	return controls > stray && 20*controls > length
}
