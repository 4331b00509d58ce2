package rule_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

var update = flag.Bool("update", false, "write docs/rule-ids.md")

const introduction = `# Rule ids

A [record](record.md) names each reason for its verdict by an id, which stays the same from one release to the next.
These are Vouchgate's own. The scanner has more in its [rule packs](rules.md), and a policy names its
[conditions](operator-rules.md) and [prose rules](judge.md).

<!-- Made from internal/wire/rule/table.go. -->
`

func TestTheManualListsTheTable(t *testing.T) {
	page, heading := []string{introduction}, ""
	for _, row := range testenv.RuleTable(t) {
		if row.Meaning == "" {
			t.Errorf("%s needs a comment that says what it means", row.ID)
		}
		if row.Heading != heading {
			heading = row.Heading
			page = append(page, fmt.Sprintf("\n## %s\n\n| Id | Meaning |\n| --- | --- |\n", heading))
		}
		page = append(page, fmt.Sprintf("| `%s` | %s |\n", row.ID, row.Meaning))
	}
	path, want := filepath.Join(testenv.ModuleRoot(t), "docs", "rule-ids.md"), strings.Join(page, "")
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("docs/rule-ids.md is out of date (%v): run this test with -update", err)
	}
}
