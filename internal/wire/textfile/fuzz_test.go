package textfile

import (
	"bytes"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"a\r\n\r\n\ufeffé 😀 \nlonger than the limit", "a\rb\r", "\xff\xfea\x00", "a\x00\n\x00", "caf\xe9"} {
		f.Add(seed)
	}
	linesOf := func(r io.Reader) (lines []Line) {
		for batch := range Batches(r, 16) {
			lines = append(lines, batch...)
		}
		return lines
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := Decode([]byte(text))
		if !utf8.ValidString(want) || strings.HasPrefix(want, byteOrderMark) {
			t.Fatalf("decoded as %q", want)
		}
		for _, p := range Locate(text, []int{len(text), len(text) / 2}) {
			if p.Line < 1 || p.Column < 1 || p.Line+p.Column > len(text)+2 {
				t.Errorf("located at %v", p)
			}
		}
		if err != nil || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			return
		}
		lines := linesOf(strings.NewReader(byteOrderMark + text))
		for _, wide := range wideEncodings {
			data, _ := wide.NewEncoder().Bytes([]byte(byteOrderMark + text))
			if got, err := Decode(data); got != want || err != nil {
				t.Errorf("%v: decoded as %q, %v; want %q", wide, got, err, want)
			}
			if got := linesOf(iotest.OneByteReader(bytes.NewReader(data))); !reflect.DeepEqual(got, lines) {
				t.Errorf("%v: got the lines %v, want %v", wide, got, lines)
			}
		}
	})
}
