package rule_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

var update = flag.Bool("update", false, "write docs/rule-ids.md")

const introduction = `# Rule ids

A [record](ledger.md#the-decision-record) names each reason for its verdict by an id, which stays the same from one release to the next.
These are Vouchgate's own. The scanner has more in its [rule packs](rules.md), and a policy names its
[conditions](policy.md#conditions) and [prose rules](gate.md#the-policy-judge).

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

// A bare id in the code could be misspelled, and a row that nothing uses promises what never comes.
func TestTheCodeUsesEveryIDAndSpellsNone(t *testing.T) {
	rows, root := testenv.RuleTable(t), testenv.ModuleRoot(t)
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{range .GoFiles}}{{$.Dir}}/{{.}}\n{{end}}", root+"/cmd/vouchgate").Output()
	if err != nil {
		t.Fatal(err)
	}
	used := map[string]bool{}
	for path := range strings.Lines(string(listed)) {
		path = filepath.Clean(strings.TrimSpace(path))
		name, _ := filepath.Rel(root, path)
		// Package decision lies below the table.
		if !filepath.IsLocal(name) || filepath.Base(name) == "table.go" || filepath.Dir(name) == "decision" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok && fmt.Sprint(selector.X) == "rule" {
				used[selector.Sel.Name] = true
			}
			if literal, ok := node.(*ast.BasicLit); ok && slices.ContainsFunc(rows, func(row testenv.Rule) bool { return literal.Value == `"`+row.ID+`"` }) {
				t.Errorf("%s spells out %s: use the constant", name, literal.Value)
			}
		}
	}
	for _, row := range rows {
		if !used[row.Name] {
			t.Errorf("nothing uses rule.%s", row.Name)
		}
	}
}
