package redact

import (
	"slices"
	"testing"
)

func FuzzThePlainPathFindsTheSame(f *testing.F) {
	for _, text := range []string{"dana17@example.org", "My password is hunter2, Bob!", "mysql -px\ncard 1234 5678", "Bearer abc.DEF/12"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if quick, full := find(text), findInEveryView(text); len(text) >= shortestRead && !slices.Equal(quick, full) {
			t.Errorf("%q: %v, and in every view %v", text, quick, full)
		}
	})
}
