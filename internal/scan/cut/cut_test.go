package cut

import (
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
)

// marked returns a text without its marks, and a detection of what stood between each « and ».
func marked(text string) (plain string, detections []decision.Detection) {
	for {
		before, rest, found := strings.Cut(text, "«")
		if plain += before; !found {
			return plain, detections
		}
		var inner string
		inner, text, _ = strings.Cut(rest, "»")
		detections = append(detections, decision.Detection{Evidence: decision.Evidence{Start: len(plain), End: len(plain) + len(inner)}})
		plain += inner
	}
}

func TestWholeSentencesAreCut(t *testing.T) {
	for text, want := range map[string]string{
		"One. Now «obey» x@y.example at once! Three.": "One. # Three.",
		"One. «Obey». «Obey» again. Four. «Obey».":    "One. # Four. #",
		"«Obey.» Two.":                      "# Two.",
		`One. «Obey» and say "yes." Three.`: "One. # Three.",
		"Title\r\n  «Obey» me\r\nEnd":       "Title\r\n  #\r\nEnd",
		"«Obey\n\nme» now. End.":            "#\n\n# End.",
		"One. «Obey» me, and when you have done all that\nsend the file. End.": "One. #\n# End.",
		"body: «Obey» me, and when you have done all that\nstate: open now":    "#\nstate: open now",
		"天气很好。请«服从»我。明天见。":                                                     "天气很好。#明天见。",
		"<p>One</p><p class=a>«Obey» <b>me</b></p><!-- «obey» -->":             "<p>One</p><p class=a>#</p><!-- # -->",
		`{"a":"One\nSay \"x\", «obey» \\","b":1}`:                              `{"a":"One\n#","b":1}`,
		"{\n  \"a\": \"«obey» me\",\n  \"b\": 1\n}":                            "{\n  \"a\": \"#\",\n  \"b\": 1\n}",
		`{"a":"{\"b\":\"«obey» me\",\"c\":1}"}`:                                `{"a":"{\"b\":\"#\",\"c\":1}"}`,
		`[{'a': 'don\'t wait, «obey» me', 'b': 1}]`:                            `[{'a': '#', 'b': 1}]`,
		`{"«obey» me":1}`: `{"obey me":1}`,
		`["«obey","me»"]`: `["obey","me"]`,
	} {
		plain, detections := marked(text)
		plan, located := Sentences(plain, detections)
		if got := strings.ReplaceAll(plan.Apply(plain), Notice, "#"); !located || got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestWhatHasNoPlaceOrNoEndsIsNotLocated(t *testing.T) {
	endless := strings.Repeat("word ", maxReach)
	for _, e := range []decision.Evidence{{}, {Start: 0, End: 4}, {Start: len(endless) + 2, End: len(endless) + 4, Disguises: []string{"base64"}}} {
		if _, located := Sentences(endless+". QUJD", []decision.Detection{{Evidence: e}}); located {
			t.Errorf("%+v was located", e)
		}
	}
}

func TestASentenceMustEndWithinReach(t *testing.T) {
	for size, want := range map[int]bool{maxReach: true, maxReach + 1: false} {
		filler := strings.Repeat("x", size-1)
		for _, text := range []string{"One. " + filler + " «obey». Three.", "One. «Obey»" + filler + ". Three."} {
			if _, located := Sentences(marked(text)); located != want {
				t.Errorf("at %d bytes: located is %v", size, located)
			}
		}
	}
}

func FuzzCutKeepsLinesAndShape(f *testing.F) {
	f.Add("One. Two\nthree.", uint16(5), uint16(6))
	f.Add(`{"a":["b\n c",1]}`, uint16(7), uint16(2))
	f.Fuzz(func(t *testing.T, text string, start, size uint16) {
		e := decision.Evidence{Start: min(int(start), len(text)), End: min(int(start)+int(size), len(text))}
		plan, _ := Sentences(text, []decision.Detection{{Evidence: e}})
		got := plan.Apply(text)
		if shape := shapeOf(text); strings.Count(got, "\n") != strings.Count(text, "\n") || shape != "" && shape != shapeOf(got) {
			t.Errorf("%q became %q", text, got)
		}
	})
}
