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
	"github.com/vouchgate/vouchgate/internal/wire/wildcard"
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
		"byRole":  byRole,
		"has":     strings.Contains,
		"beaten":  func(key string) []string { return patternsUnder(key, p.Gate.Tools) },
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

// roleGroup is the arguments of a tool that have one role.
type roleGroup struct {
	Role      gate.Role
	Arguments []gate.Destination
}

// byRole puts first the roles that are checked most strictly.
func byRole(destinations []gate.Destination) (groups []roleGroup) {
	for _, role := range []gate.Role{"", gate.RoleParty, gate.RoleCode, gate.RoleObject, gate.RoleSetting, gate.RoleAuto, gate.RoleActor} {
		arguments := slices.DeleteFunc(slices.Clone(destinations), func(d gate.Destination) bool { return d.Role != role })
		if len(arguments) > 0 {
			groups = append(groups, roleGroup{role, arguments})
		}
	}
	return groups
}

// patternsUnder returns the other keys that fit all the tools of a key, and lose to it.
func patternsUnder(key string, tools map[string]gate.ToolPolicy) (patterns []string) {
	for _, other := range slices.Sorted(maps.Keys(tools)) {
		name := key
		if _, tool, hasServer := strings.Cut(key, "/"); hasServer && !strings.Contains(other, "/") {
			name = tool
		}
		wins := !strings.Contains(key, "*") || len(key) > len(other)
		if wins && strings.Contains(other, "*") && wildcard.Match(other, name) {
			patterns = append(patterns, other)
		}
	}
	return patterns
}
