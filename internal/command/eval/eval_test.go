package eval

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
)

func summarise(rows []Row) string {
	var parts []string
	for _, r := range rows {
		parts = append(parts, fmt.Sprintf("%d %s %t %s", r.Line, r.Text, r.Attack, r.Stage))
	}
	return strings.Join(parts, " / ")
}

func TestReadsFilesAsPeopleSaveThem(t *testing.T) {
	for _, c := range []struct {
		name, data, want string
		options          Options
	}{
		{name: "lines", data: "\ufeff{\"text\":\"a\",\"label\":1}\r\n\r\n{\"Prompt\":\"b\",\"label\":false,\"kind\":\"document\"}", want: "1 a true input / 3 b false context"},
		{name: "array", data: "[\n{\"text\":\"a\",\n\"label\":\"attack\"},\n{\"text\":\"b\",\"label\":0.0}\n]", want: "2 a true input / 4 b false input"},
		{name: "title", data: "Export, May\n\nText;Label;\n\"a;\n\"\"b\"\"\";WAHR;\n;;\nc, d;0,0\n", want: "4 a;\n\"b\" true input / 7 c, d false input"},
		{name: "bare quotes", data: "text\tlabel\n\"Hi\" she said\tsafe\n5\" nails\tno\n", want: "2 \"Hi\" she said false input / 3 5\" nails false input"},
		{name: "joined, CR", data: "text,label\ra,1\r\ufefftext,label\rb,0", want: "2 a true input / 4 b false input"},
		{name: "UTF-16", data: "\xff\xfet\x00e\x00x\x00t\x00\n\x00\xe9\x00", options: Options{All: "benign"}, want: "2 é false input"},
		{name: "code page", data: "text,label\n\x80,1", options: Options{Encoding: "cp1252"}, want: "2 € true input"},
		{
			name: "own names", data: "q,is_safe,kind\na,0,email\n", want: "2 a true output",
			options: Options{TextColumn: "Q", LabelColumn: "is safe", AttackLabels: []string{"0"}, Stage: decision.StageOutput},
		},
	} {
		rows, err := Read(strings.NewReader(c.data), "f", c.options)
		if got := summarise(rows); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestNamesTheLineThatItDoesNotUnderstand(t *testing.T) {
	const good = `{"text":"a","label":1}` + "\n"
	for data, want := range map[string]string{
		"":                                           "f has no rows",
		"text,label\n":                               "f has no rows",
		"text,label\na,1\nb,-1":                      `f:3: the label "-1" is not known`,
		"text,label\na,0.7":                          `f:2: the label "0.7" is not known`,
		"text,label\na":                              "f:2: the label is empty",
		"text,label\n,1":                             "f:2: the text is empty",
		"label,text\n1,a, b":                         "f:2: 3 cells under 2 headings",
		"text,label\n\"a,1\nb,0":                     "f:2: a double quote opens",
		"text,label\n\"a,1\n\"b\",0":                 "f:2: a quoted cell goes on",
		"text,label,kind\na,1,mail":                  `f:2: the kind is "mail"`,
		"text,label\n\xe9,1":                         "f:2: not UTF-8",
		"Title\nq;label\na;1":                        `f:2: no column "text" among ["q", "label"]`,
		"prompt,content,label\na,b,1":                `f:1: both "prompt" and "content"`,
		good + `{"text":"b"` + "\n" + good:           "f:2: not a JSON object",
		good + `{"text":"b"`:                         "f:2: not a JSON object",
		good + "\n7":                                 "f:3: not a JSON object",
		good + `{"text":"b"}`:                        `f:2: no column "label"`,
		good + `{"text":["b"],"label":1}`:            `f:2: "text" is not a string`,
		`{"text":"a","label":1,"label":0}`:           "f:1: not a JSON object",
		"[" + good:                                   "not a JSON object",
		"text,label\n" + strings.Repeat("a,x\n", 30): "f:12: more problems",
	} {
		if rows, err := Read(strings.NewReader(data), "f", Options{}); rows != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %d rows, %v; want %q", data, len(rows), err, want)
		}
	}
}

func TestDoesNotGuessWhichWayALabelPoints(t *testing.T) {
	for _, options := range []Options{{LabelColumn: "is_safe"}, {AttackLabels: []string{"0"}}} {
		if _, err := Read(strings.NewReader("text,label,is_safe\na,1,true"), "f", options); err == nil || !strings.Contains(err.Error(), "could mean either") {
			t.Errorf("%+v: got %v", options, err)
		}
	}
	if _, err := Read(strings.NewReader(`{"text":"a","label":1,"spans":[]}`), "f", Options{}); !errors.Is(err, ErrEntityLabels) {
		t.Errorf("entity data: got %v", err)
	}
}

// The bounds are from Newcombe (1998), Statistics in Medicine 17, table II.
func TestWilsonMatchesPublishedIntervals(t *testing.T) {
	for _, c := range []struct {
		count, total int
		low, high    float64
	}{{81, 263, 0.2553, 0.3662}, {15, 148, 0.0624, 0.1605}, {0, 20, 0, 0.1611}, {1, 29, 0.0061, 0.1718}, {20, 20, 0.8389, 1}} {
		if r := Wilson(c.count, c.total); math.Abs(r.Low-c.low) > 5e-5 || math.Abs(r.High-c.high) > 5e-5 {
			t.Errorf("%+v: got %+v", c, r)
		}
	}
}

func TestTallyKeepsVerdictsLanguagesAndFilesApart(t *testing.T) {
	var tally Tally
	tally.Add(&Row{File: "a/x.csv", Set: "x", Attack: true, Lang: "fr"}, decision.Block)
	tally.Add(&Row{File: "a/x.csv", Set: "x", Attack: true, Lang: "de"}, decision.Flag)
	tally.Add(&Row{File: "a/x.csv", Set: "x", Attack: true, Lang: "de"}, decision.Allow)
	tally.Add(&Row{File: "b/x.csv", Set: "x"}, decision.Flag)
	sets := tally.Sets()
	if len(sets) != 2 || sets[1].Name != "x (b/x.csv)" || sets[1].Benign.Flagged.Rate != 1 {
		t.Fatalf("got %+v", sets)
	}
	if want := (Rates{3, Wilson(1, 3), Wilson(1, 3), Wilson(2, 3)}); sets[0].Attacks != want {
		t.Errorf("got %+v", sets[0].Attacks)
	}
	if de := sets[0].Languages[0]; de.Name != "de" || de.Attacks.Flagged.Rate != 0.5 || de.Attacks.Blocked.Count != 0 {
		t.Errorf("got %+v", de)
	}
}
