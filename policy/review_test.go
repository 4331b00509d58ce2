package policy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/scan/classifier"
	"github.com/vouchgate/vouchgate/policy"
)

func TestMistakesInDetectorsArePlaced(t *testing.T) {
	const judged = "review:\n  judge:\n    api: openai\n    model: m\n"
	for text, want := range map[string]string{
		"review:\n  on_conflict: allow":                                `p:3:16: on_conflict is "allow": use flag or block`,
		"review:\n  forbid:\n    - Gambling\n    - gambling!":          `p:5:7: two rules are named "gambling"`,
		"review:\n  forbid: [None]":                                    `p:3:12: "none" cannot name a rule`,
		"review:\n  forbid: [x]\n  judge: {api: terms}":                `has no terms`,
		"review:\n  judge: {api: antropic}":                            `did you mean "anthropic"`,
		judged:                                                         `needs a "url"`,
		judged + "    url: localhost:11434":                            `p:6:10: the judge's url must start with`,
		judged + "    url: http://llm.example/v1\n    key_env: MY_KEY": `in the clear`,
		judged + "    key_env: not-a-name":                             `p:6:14: key_env takes the name`,
		judged + "    timeout: 30":                                     `p:6:14: timeout is "30"`,
		"embedding: {preset: presise}":                                 `p:2:21: preset is "presise"`,
		"embedding: {head: h.bin}":                                     `not in a file`,
		"scan: {classifier: ''}":                                       `p:2:20: classifier is empty`,
	} {
		if _, err := policy.Parse("p", []byte("version: 1\n"+text)); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "not-a-name") {
			t.Errorf("%s\ngot %v\nwant %s", text, err, want)
		}
	}
}

func TestTheDigestCoversModelsButNotTheirPlaces(t *testing.T) {
	digestWith := func(head string) string {
		folder := t.TempDir()
		for name, content := range map[string]string{
			"p.yaml": "version: 1\nscan: {classifier: c.bin}\nembedding: {model: encoder, head: h.bin, runtime: lib/unused.so}",
			"c.bin":  string(must(classifier.Builtin()).Bytes()), "h.bin": head,
		} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		p := must(policy.Load(filepath.Join(folder, "p.yaml")))
		if p.Embedding.Model != filepath.Join(folder, "encoder") || len(p.Scan.Classifier) != classifier.FileSize {
			t.Errorf("the model is at %s", p.Embedding.Model)
		}
		return p.SHA256()
	}
	if first := digestWith("a"); first != digestWith("a") || first == digestWith("b") {
		t.Error("the digest follows something other than the content")
	}
	if on := must(policy.Parse("p", []byte("version: 1\nembedding: {}"))); on.Embedding == nil || on.SHA256() == new(policy.Policy).SHA256() {
		t.Error("an empty section does not switch the detector on")
	}
}
