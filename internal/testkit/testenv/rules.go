package testenv

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"
)

// Rule is a row of the table in package rule.
type Rule struct{ Heading, Name, ID, Meaning string }

// RuleTable reads that table from its source.
func RuleTable(t testing.TB) (rows []Rule) {
	t.Helper()
	path := filepath.Join(ModuleRoot(t), "internal", "wire", "rule", "table.go")
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	for _, declaration := range file.Decls {
		block := declaration.(*ast.GenDecl)
		for _, spec := range block.Specs {
			constant := spec.(*ast.ValueSpec)
			rows = append(rows, Rule{
				Heading: strings.TrimSuffix(block.Doc.Text(), ".\n"),
				Name:    constant.Names[0].Name,
				ID:      strings.Trim(constant.Values[0].(*ast.BasicLit).Value, `"`),
				Meaning: strings.TrimSpace(constant.Comment.Text()),
			})
		}
	}
	return rows
}
