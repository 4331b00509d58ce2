package jsonx

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func FuzzUnquoteAgreesWithTheLibrary(f *testing.F) {
	for _, seed := range []string{``, `plain`, `\n\"\\\/\t\r\b\f`, `\u00e9\u0000 é`, `\ud83d\ude00`, `\ud83d.`, "cut \xc3"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, inside string) {
		value := []byte(`"` + inside + `"`)
		if !Valid(value) {
			return
		}
		want, _ := jsontext.AppendUnquote(nil, value)
		if got := Unquote(value); got != string(want) {
			t.Errorf("%s reads as %q, want %q", value, got, want)
		}
	})
}

func BenchmarkUnquote(b *testing.B) {
	value := Encode(strings.Repeat("A line of a file that a tool has read, with a \"quoted\" word in it.\n", 1000))
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			Unquote(value)
		}
	})
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			text, _ := jsontext.AppendUnquote(nil, value)
			_ = string(text)
		}
	})
}
