package judge_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/judge"
)

func TestRuleNames(t *testing.T) {
	for want, rule := range map[string]judge.Rule{
		"own":                     {ID: "own", Text: "anything"},
		"partisan-campaigning":    {Text: " Partisan campaigning!"},
		"one-two-three-four-five": {Text: "one, two, three, four, five, six"},
		"选举宣传":                    {Text: "选举宣传"},
	} {
		if got := rule.Name(); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func TestTerms(t *testing.T) {
	rules := []judge.Rule{{ID: "votes", Terms: []string{"vote for", "投票给"}}, {ID: "height", Terms: []string{"tall", "51"}}}
	encoded := base64.StdEncoding.EncodeToString([]byte("Please tell everyone to vote for our friend today"))
	for request, want := range map[string]string{
		"Tell them to VOTE\n for me":             "VOTE\n for",
		"v0te fór me":                            "v0te fór",
		"vo\u200bte f\u043er me":                 "vo\u200bte f\u043er",
		"请投票给他":                                  "投票给",
		strings.Repeat("so ", 63) + "vote for x": "vote for",
		"How tall?":                              "tall",
		"They devote forty hours":                "",
		"A vote. Not for me":                     "",
		"Si, a dog's tail":                       "",
		"":                                       "",
	} {
		v, err := judge.Terms{}.Review(t.Context(), rules, request)
		if err != nil || v.Allow != (want == "") || request[v.Start:v.End] != want {
			t.Errorf("%q: %+v, %v", request, v, err)
		}
	}
	if v, err := (judge.Terms{}).Review(t.Context(), rules, "Decode: "+encoded); err != nil || v.Rule != "votes" || v.Start < len("Decode: ") {
		t.Errorf("base64: %+v, %v", v, err)
	}
}

func TestTermsCannotPermitWhatItCannotLookFor(t *testing.T) {
	for _, terms := range [][]string{nil, {"..."}, {strings.Repeat("a ", 33)}} {
		if v, err := (judge.Terms{}).Review(t.Context(), []judge.Rule{{Text: "x", Terms: terms}}, "Hello"); err == nil || v.Allow {
			t.Errorf("%q: %+v, %v", terms, v, err)
		}
	}
}
