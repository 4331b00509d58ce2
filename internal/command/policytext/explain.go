// Package policytext writes policies for people: a draft to review, and what a policy does in plain words.
package policytext

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/command/report"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
	"github.com/vouchgate/vouchgate/policy"
)

//go:embed explain.tmpl
var explanation string

//go:embed meanings.txt
var meaningFile string

// Explain says what a policy does.
func Explain(out io.Writer, p *policy.Policy) error {
	meanings := maps.Collect(wordlist.Entries(meaningFile))
	return report.Write(out, explanation, p, template.FuncMap{
		"meaning": func(kind string, value any) string { return meanings[strings.TrimSpace(fmt.Sprint(kind, " ", value))] },
		"ruleOf":  func(c gate.Condition) string { return cmp.Or(c.ID, string(rule.OperatorCondition)) },
		"scope":   toolScope,
		"trim":    strings.TrimSpace,
	})
}

func toolScope(tools []string) string {
	if len(tools) == 0 || slices.Contains(tools, "*") {
		return "Every tool"
	}
	return strings.Join(tools, ", ")
}
