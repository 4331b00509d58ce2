package tree

import (
	"strings"
	"testing"
)

func TestNumbersKeepTheirSpelling(t *testing.T) {
	for name, parse := range map[string]func(string) (Node, error){
		"arguments": func(s string) (Node, error) { return Arguments([]byte(s)) },
		"yaml":      YAML,
	} {
		node, err := parse(`{"n": 90071992547409930}`)
		if err != nil || node.Child("n").Text != "90071992547409930" {
			t.Errorf("%s: %v, %v", name, node, err)
		}
	}
}

func TestYAMLRefusesWhatItWouldLose(t *testing.T) {
	for _, text := range []string{"a: 1 # note", "a: 1\n---\nb: 2", "a: 1\na: 2", strings.Repeat("[", 99)} {
		if _, err := YAML(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
