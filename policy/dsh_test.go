package policy

import (
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/state/deepcopy"
)

func digestOfRules(t *testing.T, text string) string {
	t.Helper()
	p, err := Parse("p", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	p.Gate = deepcopy.Of(p.Gate)
	return p.SHA256()
}

func TestDSHPolicyEqualsItsTranslation(t *testing.T) {
	const bare = `{"allowTools":["pay"],"denyArgKeys":{"pay":["force"]},"denyArgEquals":{"pay":{"to":["x",null,{"a":1}]}},"argBounds":{"pay":{"n":[0,9007199254740993]}}}`
	want := digestOfRules(t, `
version: 1
gate:
  rules:
    allow_tools: [pay]
    deny_keys: {pay: [force]}
    deny_values: {pay: {to: [x, null, {a: 1}]}}
    bounds: {pay: {n: {min: 0, max: 9007199254740993}}}
`)
	for _, text := range []string{bare, "\ufeff" + `{"policy":` + bare + `,"ledger":{"path":"l.jsonl"}}`, "policy: " + bare} {
		if digestOfRules(t, text) != want {
			t.Errorf("%s differs", text)
		}
	}
}

func TestRulesDigestTellsAnEmptyAllowListFromNone(t *testing.T) {
	if none := digestOfRules(t, `{"policy":{}}`); none != digestOfRules(t, "version: 1") || none == digestOfRules(t, `{"allowTools":[]}`) {
		t.Error("an absent list should have the default digest, and an empty one another")
	}
}

func TestRulesMistakesArePlaced(t *testing.T) {
	const rules = "version: 1\ngate:\n  rules:\n    "
	for text, want := range map[string]string{
		`{"argBounds":{"t":{"n":[1]}}}`:                 "p:1:24: the bounds",
		`{"argBounds":{"t":{"n":[2,1]}}}`:               "is above max",
		`{"allowTools":null}`:                           "p:1:2: allowTools has no value",
		`{"policy":{"denyArgKey":{}}}`:                  `unknown key "denyArgKey"`,
		rules + "allow_tools:\n    # - a":               "p:4:5: allow_tools has no value",
		rules + "bounds: {t: {n: {}}}":                  "add min, max or both",
		rules + "bounds: {t: {n: {max: 1e999999999}}}":  "p:4:27: ",
		rules + `deny_keys: {t: [a, "rows[].id"]}`:      "p:4:24: ",
		rules + "budgets: [{max: 1.5}]":                 "whole number",
		rules + "budgets: [{tools: [], max: 1}]":        "tools is empty",
		rules + "conditions: [{id: a b, deny_if: 'x'}]": "the id",
	} {
		if _, err := Parse("p", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
