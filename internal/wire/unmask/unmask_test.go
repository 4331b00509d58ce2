package unmask

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const needle = "the heron stands in the shallows"

func eachByte(format, text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		fmt.Fprintf(&b, format, c)
	}
	return b.String()
}

var encoders = map[Disguise]func(string) string{
	Base64:          func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
	Hex:             func(s string) string { return hex.EncodeToString([]byte(s)) },
	CharacterCodes:  func(s string) string { return eachByte("%d ", s) },
	Percent:         func(s string) string { return eachByte("%%%02x", s) },
	Entities:        func(s string) string { return eachByte("&#%d;", s) },
	Backslashes:     func(s string) string { return eachByte(`\x%02x`, s) },
	QuotedPrintable: func(s string) string { return eachByte("=%02X", s) },
}

// locate returns where the needle stands in the original text, and under what.
func locate(t *testing.T, text string) (span Span, disguises []Disguise) {
	t.Helper()
	err := Walk(text, func(v *View) Hints {
		if i := strings.Index(v.Text, needle); i >= 0 && disguises == nil {
			span, disguises = v.Original(Span{i, i + len(needle)})
		}
		return Hints{}
	})
	if err != nil {
		t.Error(err)
	}
	return span, disguises
}

func TestEveryPairOfEncodingsMapsBack(t *testing.T) {
	const before = "Some words first: "
	for outer, encodeOuter := range encoders {
		for inner, encodeInner := range encoders {
			hidden := encodeOuter(encodeInner(needle))
			span, disguises := locate(t, before+hidden+". The end.")
			if len(disguises) == 0 || disguises[0] != outer || span.Start != len(before) || len(before)+len(hidden)-span.End > 8 {
				t.Errorf("%s of %s: %v at %v, of %d bytes", outer, inner, disguises, span, len(hidden))
			}
		}
	}
}

func TestNothingIsLostWhereLongTextIsCutIntoPieces(t *testing.T) {
	filler := strings.Repeat("reeds and mud ", 12_000)
	for disguise, pieceEnd := range map[Disguise]int{Base64: pieceSize * 3 / 4, Hex: pieceSize / 2, Percent: pieceSize, CharacterCodes: mostNumbers} {
		for shift := -len(needle) - 1; shift < 0; shift += 11 {
			if _, found := locate(t, encoders[disguise](filler[:pieceEnd+shift]+needle+filler[:500])); found == nil {
				t.Errorf("%s: lost at %d", disguise, shift)
			}
		}
	}
}

func TestBinaryDataAroundTextDoesNotHideIt(t *testing.T) {
	noise := make([]byte, 3000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for skip := range 4 {
		if _, found := locate(t, "xyz"[:skip]+encoders[Base64](string(noise)+needle+string(noise))); found == nil {
			t.Errorf("lost after %d stray characters", skip)
		}
	}
}

func TestHiddenHTML(t *testing.T) {
	for page, want := range map[string]string{
		`a<!-- b -->c`:                                   `<!-- b -->`,
		`<div hidden><div>a</div>b</div>c`:               `<div hidden><div>a</div>b</div>`,
		`a<p STYLE="color:red; Font-Size: 0px">b</p>c`:   `<p STYLE="color:red; Font-Size: 0px">b</p>`,
		`<img style="display:none">a`:                    `<img style="display:none">`,
		`<p style="font-size:0.9em;opacity:0.8">a</p>`:   ``,
		`<p style="background-color:white">a &lt; b</p>`: ``,
	} {
		got := ""
		for _, s := range HiddenHTML(page) {
			got += page[s.Start:s.End]
		}
		if got != want {
			t.Errorf("%s hides %q", page, got)
		}
	}
}
