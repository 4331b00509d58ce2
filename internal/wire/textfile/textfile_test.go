package textfile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

var wideEncodings = []encoding.Encoding{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)}

func encoded(t *testing.T, e encoding.Encoding, text string) []byte {
	t.Helper()
	data, err := e.NewEncoder().Bytes([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// savedForms returns text in every encoding that is read.
func savedForms(t *testing.T, text string) map[string][]byte {
	t.Helper()
	forms := map[string][]byte{"utf-8": []byte(text), "utf-8 marked": []byte(byteOrderMark + text)}
	for _, wide := range wideEncodings {
		forms[fmt.Sprint(wide)] = encoded(t, wide, text)
	}
	return forms
}

func TestEveryEncodingGivesTheSamePosition(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		for name, data := range savedForms(t, "first"+lineEnd+lineEnd+"né 😀 here") {
			content, decoded := Identify("f", data)
			if content != Text {
				t.Fatalf("%s is %v", name, content)
			}
			text := string(decoded)
			got := Locate(text, []int{strings.Index(text, "here"), strings.Index(text, "irst"), -1, len(text) + 1})
			if want := []Position{{3, 6}, {1, 2}, {1, 1}, {3, 10}}; !slices.Equal(got, want) {
				t.Errorf("%s with %q: got %v, want %v", name, lineEnd, got, want)
			}
		}
	}
}

func TestFalseMarkHidesNothing(t *testing.T) {
	for _, words := range []string{"these words are plain text", "это самые обычные слова"} {
		for _, wide := range wideEncodings {
			content, text := Identify("f", append(encoded(t, wide, "Notes\n"), words...))
			if content == Text || !strings.Contains(string(text), words) {
				t.Errorf("%v: it is %v, read as %q", wide, content, text)
			}
		}
	}
}

func TestUTF16InAnyScriptIsText(t *testing.T) {
	for _, text := range []string{"きのうはありがとうございましたまたあしたあいましょう", "本周五办公室关闭请提前安排好各自的工作", "금요일에는사무실이문을닫습니다", "═…"} {
		for name, data := range savedForms(t, strings.Repeat(text, 20)) {
			if content, _ := Identify("f", data); content != Text {
				t.Errorf("%s in %s is %v", text, name, content)
			}
		}
	}
}

func TestNoEncodingIsGuessed(t *testing.T) {
	for _, e := range []encoding.Encoding{
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	} {
		data := encoded(t, e, "The office is closed.")
		content, _ := Identify("f", data)
		if _, err := Decode(data); content != Binary || !errors.Is(err, ErrBinary) {
			t.Errorf("%v is %v, with the error %v", e, content, err)
		}
	}
}

func TestIsBinary(t *testing.T) {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	for i := range 2000 {
		fmt.Fprintln(w, i*i)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	for data, want := range map[string]bool{
		compressed.String(): true,
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x06\x00\x00\x00\x1f\x15\xc4\x89": true,
		"":                                    false,
		"a stray \x00 and \x01":               false,
		"text" + strings.Repeat("\x00", 9999): false,
		"\xcf\xf0\xe8\xe2\xe5\xf2\x00":        false,
		strings.Repeat("\x1b[1mone line of a coloured log\x00", 50): false,
	} {
		if got := isBinary([]byte(data)); got != want {
			t.Errorf("isBinary(%.40q) = %v", data, got)
		}
	}
}

func readAll(r io.Reader, limit int) (lines []string, err error) {
	for batch, err := range Batches(r, limit) {
		if err != nil {
			return lines, err
		}
		for _, line := range batch {
			lines = append(lines, fmt.Sprintf("%d %.8s %v", line.Number, line.Text, line.TooLong))
		}
	}
	return lines, nil
}

func TestBatches(t *testing.T) {
	text := "one\r\n\r\n \t\n12345678\r\n123456789\n" + strings.Repeat("x", 3*bufferSize) + "\n" + byteOrderMark + "lást"
	want := []string{"1 one false", "4 12345678 false", "5 12345678 true", "6 xxxxxxxx true", "7 lást false"}
	for name, data := range savedForms(t, text) {
		for _, r := range []io.Reader{bytes.NewReader(data), iotest.OneByteReader(bytes.NewReader(data))} {
			if got, err := readAll(r, 8); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
	}
}

func TestReadErrorDropsOnlyTheCutLine(t *testing.T) {
	got, err := readAll(io.MultiReader(strings.NewReader("whole\ncut"), iotest.ErrReader(io.ErrClosedPipe)), 100)
	if !errors.Is(err, io.ErrClosedPipe) || !slices.Equal(got, []string{"1 whole false"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEverySignatureNamesItsKind(t *testing.T) {
	for kind, signatures := range kinds().Signatures {
		for _, signature := range signatures {
			start, err := strconv.Unquote(`"` + signature + `"`)
			if got := bySignature([]byte(start)); err != nil || got != Content(kind) {
				t.Errorf("%s is %v, want %s: %v", signature, got, kind, err)
			}
		}
	}
}

func TestReadingStopsAtItsLimit(t *testing.T) {
	const limit = 2 << 20
	for size, want := range map[int]error{limit: nil, limit + 1: ErrTooLarge} {
		data, path := bytes.Repeat([]byte("x"), size), filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		fromFile, fileErr := ReadFile(path, limit)
		fromPipe, pipeErr := ReadAll(bytes.NewReader(data), limit)
		if !errors.Is(fileErr, want) || !errors.Is(pipeErr, want) {
			t.Errorf("%d bytes: %v and %v", size, fileErr, pipeErr)
		}
		if want == nil && (len(fromFile) != size || len(fromPipe) != size) {
			t.Errorf("read %d and %d of %d bytes", len(fromFile), len(fromPipe), size)
		}
	}
}
