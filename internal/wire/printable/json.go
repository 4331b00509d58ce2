package printable

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// AppendJSONLine appends a value as a line of JSON. Invisible characters are
// escaped, so that it is safe in a terminal and is one line to every reader.
func AppendJSONLine(line []byte, value any) (_ []byte, err error) {
	var data []byte
	if marshaler, ok := value.(json.Marshaler); ok {
		data, err = marshaler.MarshalJSON() // json.Marshal would parse it all again
	} else {
		data, err = json.Marshal(value)
	}
	if err != nil {
		return line, err
	}
	return append(append(line, JSON(data)...), '\n'), nil
}

// JSON returns JSON text with the same value, in which what [Line] would escape is
// escaped. If there is nothing to escape, it returns data itself.
func JSON(data []byte) []byte {
	var escaped []byte
	copied := 0
	for i := skipPlain(data, 0); i < len(data); i = skipPlain(data, i+1) {
		if ' ' <= data[i] && data[i] <= '~' || data[i] == '\n' {
			continue
		}
		r, size := utf8.DecodeRune(data[i:])
		if invalid := r == utf8.RuneError && size == 1; invalid || !visible(r) {
			escaped, copied = appendEscape(append(escaped, data[copied:i]...), r), i+size
		}
		i += size - 1
	}
	if copied == 0 {
		return data
	}
	return append(escaped, data[copied:]...)
}

// skipPlain passes over printable ASCII, eight bytes at a time, since every record and
// answer comes through here.
func skipPlain(data []byte, at int) int {
	const eachByte = 0x0101010101010101
	for ; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at:])
		// These set a byte's top bit if it is below the space, or DEL.
		belowSpace, del := word-' '*eachByte, word+eachByte
		if (word|belowSpace|del)&(0x80*eachByte) != 0 {
			break
		}
	}
	return at
}

func appendEscape(b []byte, r rune) []byte {
	if r == '\r' || r == '\t' {
		return append(b, ' ') // JSON has these only as space between values
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		b = fmt.Appendf(b, `\u%04x`, unit)
	}
	return b
}
