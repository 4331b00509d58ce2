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

// Cautions lists the settings that are valid, but do less than they seem to.
func Cautions(p *policy.Policy) (found []string) {
	config := p.Gate
	if slices.Contains(config.Allow, "*") {
		found = append(found, `"*" on the allow list is no wildcard: to stop nothing, use mode observe`)
	}
	for _, name := range slices.Sorted(maps.Keys(config.Tools)) {
		tool := config.Tools[name]
		if len(tool.Destinations) == 0 && len(tool.Content) == 0 && slices.Contains(addressedEffects, tool.Effect) {
			found = append(found, fmt.Sprintf("no argument of tool %q is checked: list its destinations and content", name))
		}
		if len(tool.Result.Fields) > 0 && tool.Result.Format == "" {
			found = append(found, fmt.Sprintf("the fields of tool %q are found only in structured data: if its text holds them, set result.format", name))
		}
	}
	switch forbids, judged := len(p.Review.Forbid) > 0, p.Review.Judge.API != ""; {
	case forbids && !judged:
		found = append(found, "nobody judges what review.forbid lists, so no prompt will be evaluated: set review.judge")
	case judged && !forbids:
		found = append(found, "the judge has no rules: list them under review.forbid")
	}
	return found
}

// addressedEffects always go to someone or somewhere.
var addressedEffects = []gate.Effect{gate.EffectFetch, gate.EffectMessage, gate.EffectShare, gate.EffectInvite, gate.EffectPay}
