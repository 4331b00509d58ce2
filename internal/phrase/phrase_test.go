package phrase

import (
	"errors"
	"strings"
	"testing"
)

func compile(t *testing.T, patterns ...string) *Matcher {
	t.Helper()
	b := NewBuilder()
	classes := func(name string) (string, []string, bool) {
		return name, []string{"crimson", "dark red", "scarl*"}, name == "red"
	}
	for id, pattern := range patterns {
		if err := b.Add(id, 1, pattern, classes); err != nil {
			t.Fatal(err)
		}
	}
	return b.Matcher()
}

func TestPatterns(t *testing.T) {
	// « and » mark the expected match in a text; one without them has none.
	for pattern, texts := range map[string][]string{
		"paint ~2 @red": {
			"«Paint it dark red» now", "«paint the door SCARLET»", "paint the old door crimson", "paint. «Paint crimson»",
			"«paint\r\nit crimson»", "We ran out of paint. Crimson is next", "paint it dark, very red", "«pa-int it crim**son»**",
			"«p a i n t i t c r i m s o n»", "«paintthedoorcrimson»", "«p@int it cr!m$on»", "«pa\xffint crimson»", "«Paint. It. Crimson».",
		},
		"open the? door": {"«open door»", "«open the door»", "open a door"},
		"^stop now$":     {"Well. «Stop now»!", "«stop now»", "do stop now", "stop now please"},
		"^^note:":        {"a\n## «Note»: b", "a. Note: b", "note b"},
		"[system]":       {"<|«system»|>", "[«SYSTEM»]", "(system)", "[system one]"},
		"don't go":       {"«Don’t go»", "«dont go»", "do go"},
		"mail ~1 @email": {"«mail to a.b@example.com».", "mail to @example"},
		"ai rules":       {"«A.I. rules»", "in 1940, 41 rules"},
		"打开 ~1 大门":       {"请«打开那扇大门»吧", "«打 开 大 门»", "打开那扇很旧的大门", "他打开。大门"},
		"открой двер*":   {"«ОТКРОЙ ДВЕРЬ»", "«oткpoй двери»", "открой окно"},
		"straße zu":      {"«STRASSE zu»"},
	} {
		m := compile(t, pattern)
		for _, marked := range texts {
			text := strings.NewReplacer("«", "", "»", "").Replace(marked)
			matches, _, err := m.Find(text, 1)
			got := text
			if len(matches) > 0 {
				got = text[:matches[0].Start] + "«" + text[matches[0].Start:matches[0].End] + "»" + text[matches[0].End:]
			}
			if err != nil || got != marked {
				t.Errorf("%s: got %s, want %s (%v)", pattern, got, marked, err)
			}
		}
	}
}

func TestNoMatchSpansTwoTexts(t *testing.T) {
	m := compile(t, "paint ~2 @red")
	for _, text := range []string{"paint", "crimson"} {
		if matches, _, _ := m.Find(text, 1); len(matches) > 0 {
			t.Errorf("%q matched", text)
		}
	}
}

func TestScrambledWordsAreMarked(t *testing.T) {
	m := compile(t, "paint ~2 @red")
	for text, want := range map[string]Scramble{"so pevzfba": Rotated, "so nosmirc": Reversed, "so telracs": Reversed, "so crimson": 0} {
		var got Scramble
		_, markers, _ := m.Find(text, 1)
		for _, marker := range markers {
			got |= marker.Scramble
		}
		if got != want {
			t.Errorf("%s: marked %v, want %v", text, got, want)
		}
	}
}

func TestDenseTextIsAnErrorAndNotAPass(t *testing.T) {
	if _, _, err := compile(t, "crimson").Find(strings.Repeat("crimson ", 100_000), 1); !errors.Is(err, ErrTooDense) {
		t.Errorf("got %v", err)
	}
}
