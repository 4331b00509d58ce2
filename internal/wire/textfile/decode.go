package textfile

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// InvalidError says where a file stops being UTF-8.
type InvalidError struct{ Line int }

func (e *InvalidError) Error() string { return fmt.Sprintf("line %d is not UTF-8", e.Line) }

// Decode returns a data file as UTF-8 with line feeds and no byte-order mark.
// Bytes that are not Unicode are read in the named code page; with none named,
// they are an [InvalidError].
func Decode(data []byte, codePage string) (string, error) {
	page := findCodePage(codePage)
	if page == nil && codePage != "" {
		return "", fmt.Errorf("%q is not a known code page: use one such as windows-1252, iso-8859-2 or macintosh (Unicode needs none)", codePage)
	}
	var err error
	if wide := sniff(data); wide != nil {
		data, err = wide.NewDecoder().Bytes(data)
	} else if page != nil && !utf8.Valid(data) {
		data, err = page.NewDecoder().Bytes(data)
	}
	if err != nil {
		return "", err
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
		if bad.Line++; !utf8.ValidString(line) {
			break
		}
	}
	return "", bad
}

func findCodePage(name string) *charmap.Charmap {
	fold := strings.NewReplacer(" ", "", "-", "", "_", "", "cp125", "windows125", "latin1", "iso88591", "latin-1", "iso88591")
	for _, encoding := range charmap.All {
		if page, ok := encoding.(*charmap.Charmap); ok && fold.Replace(strings.ToLower(page.String())) == fold.Replace(strings.ToLower(name)) {
			return page
		}
	}
	return nil
}
