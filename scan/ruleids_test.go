package scan

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A rule that RuleIDs lacks cannot be silenced in a policy file.
func TestRuleIDsListsTheRulesInCode(t *testing.T) {
	scanner, err := New(Config{})
	if err != nil {
		t.Fatal(err)
	}
	ids := []string{"credential.private-key", "personal.email", "override.*"}
	literal := regexp.MustCompile(`"((?:hidden|canary)\.[a-z-]+)"`)
	names, _ := filepath.Glob("*.go")
	for _, name := range names {
		source, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range literal.FindAllSubmatch(source, -1) {
			if !strings.HasSuffix(name, "_test.go") {
				ids = append(ids, string(match[1]))
			}
		}
	}
	for _, id := range ids {
		if len(scanner.RuleIDs(id)) == 0 {
			t.Errorf("RuleIDs lacks %s", id)
		}
	}
	if got := scanner.RuleIDs("limit.*"); len(got) > 0 {
		t.Errorf("a limit cannot be silenced, but got %v", got)
	}
}
