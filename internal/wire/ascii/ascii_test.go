package ascii

import (
	"strings"
	"testing"
)

func TestEveryByteIsClassified(t *testing.T) {
	for n := range 256 {
		c := byte(n)
		isIn := func(members string) bool { return strings.IndexByte(members, c) >= 0 }
		if IsDigit(c) != isIn(Digits) || IsLetter(c) != isIn(LowerCase+UpperCase) || IsAlphanumeric(c) != isIn(Alphanumeric) {
			t.Errorf("%q is in the wrong class", c)
		}
		if changed := Lower(c) != c; changed != isIn(UpperCase) {
			t.Errorf("Lower(%q) = %q", c, Lower(c))
		}
	}
}

func TestOnlyCaseIsIgnored(t *testing.T) {
	for text, want := range map[string]bool{"key:": true, "KeY:": true, "\u212aey:": false, "key\x1a": false, "key": false, "ey:": false, "": false} {
		if HasPrefixFold(text, "key:") != want || HasSuffixFold(text, "key:") != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestRunsEndAtOtherBytesAndAtTheEdges(t *testing.T) {
	const text = "12-34"
	digits := SetOf(Digits)
	got := [...]int{digits.Skip(text, 0), digits.Skip(text, 3), digits.SkipBack(text, 2), digits.SkipBack(text, 5), Index(text, 1, '-'), Index(text, 3, '-')}
	if want := [...]int{2, 5, 0, 3, 2, 5}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
