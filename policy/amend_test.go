package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const amendment = "# Why.\n- {tool: new, stakes: low}\n"

func amended(t *testing.T, text, items string) (string, error) {
	folder := t.TempDir()
	for name, content := range map[string]string{"p.yaml": text, "own.rules": "version 1\n"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Amend(filepath.Join(folder, "p.yaml"), items)
}

func TestAmendKeepsTheFileAsItIs(t *testing.T) {
	const item = "# Why.\n%- {tool: new, stakes: low}\n"
	at := func(depth int) string {
		return strings.Repeat(" ", depth) + strings.ReplaceAll(item, "%", strings.Repeat(" ", depth))
	}
	for text, want := range map[string]string{
		"version: 1 # mine": "version: 1 # mine\ngate:\n  refine:\n" + at(4),
		"version: 1\r\ngate: # mine\r\n    allow: [00420]\r\nscan: {packs: [{file: own.rules}]}\r\n": "version: 1\ngate: # mine\n    refine:\n" + at(6) +
			"    allow: [00420]\nscan: {packs: [{file: own.rules}]}\n",
		"version: 1\ngate:\n  refine:\n# mine\n  - tool: old\n    stakes: low\n": "version: 1\ngate:\n  refine:\n" + at(2) + "# mine\n  - tool: old\n    stakes: low\n",
		"version: 1\nprofiles: [git]\ngate:\n":                                   "version: 1\nprofiles: [git]\ngate:\n  refine:\n" + at(4),
	} {
		if got, err := amended(t, text, amendment); got != want {
			t.Errorf("%q gives %v\n%s\nwant\n%s", text, err, got, want)
		}
	}
}

func TestAmendRewritesWhatHasNoPlaceForTheList(t *testing.T) {
	for _, text := range []string{
		`{"$schema":"s.json","version":1,"gate":{"allow":["@a.example","null","a\nb"],"rules":{"allow_tools":[],"deny_values":{"*":{"n":[1,"1",true,null,{"a":[]}]}}}}}`,
		"version: 1\ngate: {allow: [00420], refine: [{tool: old, stakes: low}]}",
		"version: 1\ngate:\n  tools: {a: &a {}, b: *a}\n  refine: []",
		"version: 1\ngate: {}",
		`{"allowTools":[],"argBounds":{"pay":{"amount":[1,5]}},"denyArgEquals":{"a":{"b":[true]}}}`,
	} {
		got, err := amended(t, text, amendment)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		before, _ := Parse("before", []byte(text))
		after, err := Parse("after", []byte(got))
		if err != nil || after.Gate.Refine[0].Tool != "new" || !strings.Contains(got, "# Why.") {
			t.Fatalf("%s gives %v\n%s", text, err, got)
		}
		if after.Gate.Refine = after.Gate.Refine[1:]; len(after.Gate.Refine) == 0 {
			after.Gate.Refine = nil
		}
		if after.SHA256() != before.SHA256() {
			t.Errorf("%s has changed:\n%s", text, got)
		}
	}
}

func TestAmendWithNothingChangesNothing(t *testing.T) {
	const text = "{\"version\": 1}\n"
	if got, err := amended(t, text, ""); got != text {
		t.Errorf("%v: %s", err, got)
	}
}

func TestAmendRefuses(t *testing.T) {
	for _, c := range [][3]string{
		{"version: 2", amendment, "version 1"},
		{"version: 1", "- {tool: a}\n", "changes one thing"},
		{"version: 1\ngate: {allow: [" + strings.Repeat("a", maxFileSize-40) + "]}", amendment, "1 MiB"},
	} {
		if _, err := amended(t, c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.40q with %q: %v, want %q", c[0], c[1], err, c[2])
		}
	}
}
