package tree

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestValuesAreBounded(t *testing.T) {
	if _, err := JSON([]byte("[" + strings.Repeat("0,", maxNodes-1) + "0]")); !errors.Is(err, errTooMany) {
		t.Errorf("JSON: %v", err)
	}
	if _, err := JSON([]byte("[0]")); err != nil {
		t.Errorf("the next text: %v", err)
	}
	if _, err := Lines(strings.Repeat("a\n", maxNodes+1)); !errors.Is(err, errTooMany) {
		t.Errorf("lines: %v", err)
	}
}

func TestYAMLThatIsCostlyToParseIsRefused(t *testing.T) {
	numbered := func(count int, format string) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	for name, c := range map[string]struct {
		shape       func(count int) string
		below, past int
	}{
		"a long key": {func(n int) string { return strings.Repeat("k", 5*n) + ":\n" + numbered(n, "- %d\n") }, 500, 1000},
		"many keys":  {func(n int) string { return numbered(n, "k%d: 1\n") }, 1000, 2000},
		"no values":  {func(n int) string { return numbered(n, "- k%d:\n") }, 4000, 10_000},
	} {
		if _, err := YAML(c.shape(c.below)); err != nil {
			t.Errorf("%s, %d times: %v", name, c.below, err)
		}
		if _, err := YAML(c.shape(c.past)); err == nil {
			t.Errorf("%s, %d times, was parsed", name, c.past)
		}
	}
	if _, err := YAML(numbered(10_000, "- id: %d\n  tags: []\n  cc:\n  - a\n  owner:\n    name: Dana\n")); err != nil {
		t.Errorf("a long list of records: %v", err)
	}
}
