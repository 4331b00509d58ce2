package printable

import (
	"encoding/json"
	"fmt"
	"unicode"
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
	copied := 0
	for i := 0; i < len(data); i++ {
		if data[i] <= '~' {
			continue
		}
		r, size := utf8.DecodeRune(data[i:])
		if !unicode.IsGraphic(r) {
			line, copied = append(line, data[copied:i]...), i+size
			for _, unit := range utf16.AppendRune(nil, r) {
				line = fmt.Appendf(line, `\u%04x`, unit)
			}
		}
		i += size - 1
	}
	return append(append(line, data[copied:]...), '\n'), nil
}
