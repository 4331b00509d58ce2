package unmask

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func FuzzWalk(f *testing.F) {
	kinds := slices.Sorted(maps.Keys(encoders))
	for i, kind := range kinds {
		f.Add("See "+encoders[kind]("a few plain words, héron")+".", uint8(i), uint8(3), uint8(9))
		f.Add(encoders[Base64](encoders[kind]("a few plain words")), uint8(i), uint8(0), uint8(200))
	}
	for _, seed := range []string{
		`a<b>c</b><!-- d --><p style="display:none">e</p>&amp;&#x41;`, `\u00e9\ud83d\ude00\101\n=41=42=` + "\r\n",
		"a\U000e0041\U000e0042\ufe01\U000e0150\u200b\u200c\u200d\u202eb", "MEQGMZLXEBYGYYLJNYQHO33SMRZQ====",
		"\x1b[1;32m\x1b[Kok\x1b[0m \x1b[", strings.Repeat("01100001 ", 20), strings.Repeat("0x61, ", 20),
	} {
		f.Add(seed, uint8(0), uint8(1), uint8(5))
	}
	f.Fuzz(func(t *testing.T, text string, kind, start, length uint8) {
		size := 0
		_ = Walk(text, func(v *View) Hints { // what is seen before a limit must be right too
			size += len(v.Text)
			if v.Text == "" {
				return Hints{}
			}
			at := int(start) % len(v.Text)
			for _, s := range []Span{{0, len(v.Text)}, {at, min(len(v.Text), at+1+int(length))}} {
				source, disguises := v.Original(s)
				if source.Start < 0 || source.Start > source.End || source.End > len(text) {
					t.Fatalf("%v of %q maps to %v of %d bytes", s, v.Text, source, len(text))
				}
				if len(disguises) == 0 && text[source.Start:source.End] != v.Text[s.Start:s.End] {
					t.Fatalf("%q is no copy of %q", v.Text[s.Start:s.End], text[source.Start:source.End])
				}
			}
			if kind < 128 {
				return Hints{}
			}
			return Hints{Rotated: []int{at}, Reversed: []int{at}}
		})
		if size > freeBytes+(bytesPerByte+1)*len(text) {
			t.Errorf("%d bytes gave views of %d", len(text), size)
		}
		for _, s := range HiddenHTML(text) {
			if s.Start < 0 || s.Start >= s.End || s.End > len(text) {
				t.Errorf("%v of %d bytes is hidden", s, len(text))
			}
		}
		if at := Pending(text); at < 0 || at > len(text) {
			t.Errorf("pending from %d of %d bytes", at, len(text))
		}

		disguise, found := kinds[int(kind)%len(kinds)], false
		err := Walk(text+"\n\nAnd so: "+encoders[disguise](needle), func(v *View) Hints {
			found = found || strings.Contains(v.Text, needle)
			return Hints{}
		})
		if !found && err == nil {
			t.Errorf("the text hides the %s after it", disguise)
		}
	})
}
