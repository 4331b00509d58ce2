package textfile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// savedForms returns text in every encoding, with and without a mark.
func savedForms(t *testing.T, text string) map[string][]byte {
	t.Helper()
	forms := map[string][]byte{"utf-8": []byte(text), "utf-8 marked": []byte(byteOrderMark + text)}
	for _, wide := range wideEncodings {
		marked, err := wide.NewEncoder().Bytes([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		forms[fmt.Sprint(wide.Encoding, " marked")] = marked
		forms[fmt.Sprint(wide.Encoding)] = marked[len(wide.mark):]
	}
	return forms
}

func TestEveryEncodingGivesTheSamePosition(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		for name, data := range savedForms(t, "first"+lineEnd+lineEnd+"né 😀 here") {
			readings := Readings(data)
			if len(readings) != 1 || IsBinary(data) {
				t.Fatalf("%s: readings %q, binary %v", name, readings, IsBinary(data))
			}
			text := readings[0]
			got := Locate(text, []int{strings.Index(text, "here"), strings.Index(text, "irst"), -1, len(text) + 1})
			if want := []Position{{3, 6}, {1, 2}, {1, 1}, {3, 10}}; !slices.Equal(got, want) {
				t.Errorf("%s with %q: got %v, want %v", name, lineEnd, got, want)
			}
		}
	}
}

func TestFalseMarkHidesNothing(t *testing.T) {
	const words = "these words are plain UTF-8"
	for _, wide := range wideEncodings {
		readings := Readings([]byte(wide.mark + words))
		if !strings.Contains(strings.Join(readings, ""), words) {
			t.Errorf("%v: the words are in none of %q", wide.Encoding, readings)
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
		strings.Repeat("\x1b[1mlog\x00", 50):  false,
	} {
		if got := IsBinary([]byte(data)); got != want {
			t.Errorf("IsBinary(%.40q) = %v", data, got)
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
