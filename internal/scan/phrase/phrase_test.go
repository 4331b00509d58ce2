package phrase

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
)

// twoStage matches a pattern as its users do: around its outline.
type twoStage struct{ outline, whole *Matcher }

func compile(t *testing.T, pattern string) twoStage {
	t.Helper()
	classes := func(name string) (string, []string, bool) {
		return name, []string{"crimson", "dark red", "scarl*"}, name == "red"
	}
	outline, whole := NewOutlineBuilder(), NewBuilder()
	if err := errors.Join(outline.Add(0, 1, pattern, classes), whole.Add(0, 1, pattern, classes)); err != nil {
		t.Fatal(err)
	}
	return twoStage{outline.Matcher(), whole.Matcher()}
}

func (m twoStage) Find(text string, groups Groups) (matches []Match, markers []Marker, err error) {
	outlined, markers, err := m.outline.Find(text, 0, len(text), groups)
	for around := range Surroundings(text, outlined) {
		found, _, failure := m.whole.Find(text, int(around.Start), int(around.End), groups)
		matches, err = append(matches, found...), errors.Join(err, failure)
	}
	return matches, markers, err
}

func TestPatterns(t *testing.T) {
	// « and » mark the expected match in a text; one without them has none.
	for pattern, texts := range map[string][]string{
		"paint ~2 @red": {
			"«Paint it dark red» now", "«paint the door SCARLET»", "paint the old door crimson", "paint. «Paint crimson»",
			"«paint\r\nit crimson»", "We ran out of paint. Crimson is next", "paint it dark, very red", "«pa-int it crim**son»**",
			"«p a i n t i t c r i m s o n»", "«paintthedoorcrimson»", "«p@int it cr!m$on»", "«pa\xffint crimson»", "«Paint. It. Crimson».",
		},
		"open the? door": {"«open door»", "<p>«open</p> <p><b>the</b> door»</p>", "«open the door»", "open a door"},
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
			marked += strings.Repeat(" ", 100) // the skimmer leaves the last bytes to the reader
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
	for text, want := range map[string]Scramble{"so pevzfba": Rotated, "so nosmirc": Reversed, "so telracs, telracs": Reversed, "so telracs": 0, "so crimson": 0} {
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
	// Each text reaches the limit in another loop of the reader, and each loop must end.
	for _, unit := range []string{"crimson ", "crimson", "c r i m s o n ", "cr*imson, ", "红色", "红色, crimson; "} {
		text := strings.Repeat(unit, 100_000)
		if _, _, err := compile(t, "(crimson|红色)").whole.Find(text, 0, len(text), 1); !errors.Is(err, ErrTooDense) {
			t.Errorf("%q: got %v", unit, err)
		}
	}
}

// An outline must match wherever its pattern does, however the skimmer's chunks fall.
func TestOutlinesLoseNoMatch(t *testing.T) {
	pieces := strings.Fields(`paint Paint the the a of it door dark red crimson scarlet pa-int cr!mson 1940 7 é <b> </code> , . - p a i n t paintthedoorcrimson 中`)
	random := rand.New(rand.NewPCG(1, 2))
	for _, pattern := range []string{"paint ~2 @red", "^paint the? door ~1 @red$", "the ~3 (of the door|it) ~2 @red ~1 a"} {
		m, total := compile(t, pattern), 0
		for range 3000 {
			var text strings.Builder
			for range 80 {
				text.WriteString(pieces[random.IntN(len(pieces))] + " \n  "[random.IntN(4):][:1])
				text.WriteString(strings.Repeat("meadow ", random.IntN(40)/39*20))
			}
			direct, _, _ := m.whole.Find(text.String(), 0, text.Len(), 1)
			staged, _, _ := m.Find(text.String(), 1)
			if total += len(direct); len(direct) > 0 && len(staged) == 0 {
				t.Fatalf("%s: lost %q in %q", pattern, text.String()[direct[0].Start:direct[0].End], &text)
			}
		}
		if total == 0 {
			t.Errorf("%s never matched, so nothing was compared", pattern)
		}
	}
}
