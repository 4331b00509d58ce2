package secret

import (
	"slices"
	"strings"
	"testing"
)

func TestPendingHoldsLittle(t *testing.T) {
	for _, c := range [][2]string{
		{"Your parcel ships on Monday. ", ""}, {"It ships on Mon", "Mon"}, {"你好，世界", ""}, {`{"a":1,"b`, `"b`},
		{"Set the password ", "password "}, {"The password is not shown. ", ""}, {"Set api_key = ", "api_key = "},
		{"It is 4539 1488 ", "4539 1488 "}, {"It is 4539 or so ", ""}, {"Here: " + fence + "BEGIN RSA ", fence + "BEGIN RSA "},
	} {
		if got := c[0][Pending(c[0], both):]; got != c[1] {
			t.Errorf("%q: holds %q, want %q", c[0], got, c[1])
		}
	}
}

func checkCut(t *testing.T, text string, cut int, classes Class, want []Match) {
	t.Helper()
	p := Pending(text[:cut], classes)
	got := Find(text[:p], classes)
	for _, m := range Find(text[p:], classes) {
		got = append(got, Match{m.Start + p, m.End + p, m.Kind, m.Class})
	}
	if p > cut || !slices.Equal(got, want) {
		t.Fatalf("class %d, %q + %q + %q:\n got %v\nwant %v", classes, text[:p], text[p:cut], text[cut:], got, want)
	}
}

// jumble joins whole and broken secrets, near misses and their contexts.
func (g generator) jumble(pieces []string) string {
	glue := []string{"", " ", " ", "  ", "\n", ",", ";", ":", "=", "-", ".", "\"", "(", ")", "]", "@", "é", "中", "\\", "%", "+", "*", "1", " 12 ",
		"card ", "order ", "tel ", "secret ", "aws ", "access ", "Bearer ", "token", "pass", "://", "key"}
	var text strings.Builder
	for range 1 + g.IntN(4) {
		piece := pieces[g.IntN(len(pieces))]
		switch at := g.IntN(len(piece) + 1); g.IntN(6) {
		case 0:
			piece = piece[:at]
		case 1:
			piece = piece[at:]
		case 2:
			piece = piece[:at] + glue[g.IntN(len(glue))] + piece[at:]
		}
		text.WriteString(piece)
		for range g.IntN(3) {
			text.WriteString(glue[g.IntN(len(glue))])
		}
	}
	return text.String()
}

func (g generator) pieces() []string {
	pieces := append(harmless(g), g.expand("AKIA{316}"), g.expand("{b40}"))
	for _, s := range g.samples() {
		if tokenTemplates[s.kind] == "" || g.IntN(8) == 0 {
			pieces = append(pieces, s.text())
		}
	}
	return pieces
}

func TestAnyCutFindsWhatOneSearchFinds(t *testing.T) {
	g := newGenerator(5)
	pieces := g.pieces()
	for round := range 2000 {
		text, classes := g.jumble(pieces), Class(1+round%3)
		want := Find(text, classes)
		for cut := range len(text) + 1 {
			checkCut(t, text, cut, classes, want)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, piece := range newGenerator(6).pieces() {
		f.Add(piece, uint16(20), uint8(both))
	}
	f.Fuzz(func(t *testing.T, text string, cut uint16, classes uint8) {
		matches, end := Find(text, Class(classes)), 0
		for _, m := range matches {
			if m.Start < end || m.End <= m.Start || m.End > len(text) {
				t.Fatalf("out of order or out of range: %v", matches)
			}
			end = m.End
		}
		checkCut(t, text, int(cut)%(len(text)+1), Class(classes), matches)
	})
}
