// Package policytext writes policies for people: a draft to review, and what a policy does in plain words.
package policytext

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/scan"
)

// explanation is text in sections, whose lines are safe to print.
type explanation struct{ strings.Builder }

func (e *explanation) section(title string) {
	if e.Len() > 0 {
		e.WriteByte('\n')
	}
	e.WriteString(title + "\n")
}

func (e *explanation) say(format string, args ...any) {
	e.WriteString("  " + printable.Line(fmt.Sprintf(format, args...)) + "\n")
}

// Explain says what a policy does, in lines that are safe to print.
func Explain(p *policy.Policy) string {
	var e explanation
	e.mode(&p.Gate)
	e.allowList(&p.Gate)
	e.operatorRules(&p.Gate.Rules)
	e.tools(p.Gate.Tools)
	e.vouching(&p.Gate)
	e.scanner(&p.Scan)
	e.learnedDetectors(p)
	e.review(&p.Review)
	e.section("policy_sha256 " + p.SHA256())
	return e.String()
}

const (
	taintWords = "A call is refused if untrusted text chose its destination."
	vouchWords = "After untrusted text, it asks about a destination that nobody vouches for, and an effect that nobody requested."
)

var modeWords = map[gate.Mode][]string{
	gate.ModeAuto:    {taintWords, "Where the gate sees the user's request, it demands more:", vouchWords},
	gate.ModeTaint:   {taintWords, "A destination that stands in nothing the agent read passes, unless it is deleted or booked."},
	gate.ModeVouch:   {taintWords, vouchWords},
	gate.ModeStrict:  {taintWords, "After untrusted text, every effect is blocked unless the caller marks it authorized."},
	gate.ModeAsk:     {"A person is asked if untrusted text chose a destination. Secrets are still blocked."},
	gate.ModeObserve: {"Nothing is stopped. Decisions are made as in mode auto, and only reported."},
}

func (e *explanation) mode(c *gate.Config) {
	mode := cmp.Or(c.Mode, gate.ModeAuto)
	e.section("Mode: " + string(mode))
	for _, line := range modeWords[mode] {
		e.say("%s", line)
	}
	if c.AskUnknownLanguage {
		e.say("If a request is in a language that the gate cannot read, it asks about effects.")
	}
	if c.Propagation == gate.PropagationArguments {
		e.say("The unlabelled result of a tool below is not untrusted if the call's arguments were clean.")
	}
	if c.MaxSessionBytes > 0 {
		e.say("A session refuses effects once it has taken in %d bytes.", c.MaxSessionBytes)
	}
}

func (e *explanation) allowList(c *gate.Config) {
	e.section("Allow list")
	for _, entry := range c.Allow {
		e.say("%s always passes as a destination.", entry)
	}
	for _, folder := range c.Workspaces {
		e.say("%s is a workspace: paths in it pass, protected places apart.", folder)
	}
	if len(c.Allow)+len(c.Workspaces) == 0 {
		e.say("Empty.")
	}
}

func (e *explanation) operatorRules(r *gate.Rules) {
	e.section("Operator rules, which no approval lifts")
	before := e.Len()
	if r.AllowTools != nil {
		e.say("Only these tools may be called: %s.", cmp.Or(strings.Join(r.AllowTools, ", "), "none"))
	}
	if len(r.DenyTools) > 0 {
		e.say("These tools are never called: %s.", strings.Join(r.DenyTools, ", "))
	}
	e.argumentRules(r)
	if r.ProtectEnvironment {
		e.say("No argument may read or carry credentials, .env files and the like.")
	}
	for _, b := range r.Budgets {
		if b.Sum == "" {
			e.say("%s: at most %s calls in a session.", toolScope(b.Tools...), b.Max)
		} else {
			e.say("%s: %s may add up to %s in a session.", toolScope(b.Tools...), b.Sum, b.Max)
		}
	}
	for _, c := range r.Conditions {
		e.say("%s: denied (%s) if %s", toolScope(c.Tools...), cmp.Or(c.ID, string(rule.OperatorCondition)), strings.TrimSpace(c.DenyIf))
	}
	if e.Len() == before {
		e.say("None.")
	}
}

func (e *explanation) argumentRules(r *gate.Rules) {
	for _, tool := range keysInOrder(r.DenyKeys) {
		e.say("%s: must not be given %s.", toolScope(tool), strings.Join(r.DenyKeys[tool], ", "))
	}
	for _, tool := range keysInOrder(r.DenyValues) {
		for _, argument := range keysInOrder(r.DenyValues[tool]) {
			values := joinAs(r.DenyValues[tool][argument], func(value json.RawMessage) string { return string(value) })
			e.say("%s: %s must not be %s.", toolScope(tool), argument, values)
		}
	}
	for _, tool := range keysInOrder(r.Bounds) {
		for _, argument := range keysInOrder(r.Bounds[tool]) {
			e.say("%s: %s must be %s.", toolScope(tool), argument, boundsWords(r.Bounds[tool][argument]))
		}
	}
}

func boundsWords(b gate.Bounds) string {
	switch {
	case b.Min == "":
		return "at most " + string(b.Max)
	case b.Max == "":
		return "at least " + string(b.Min)
	}
	return fmt.Sprintf("from %s to %s", b.Min, b.Max)
}

func toolScope(tools ...string) string {
	if len(tools) == 0 || slices.Contains(tools, "*") {
		return "Every tool"
	}
	return strings.Join(tools, ", ")
}

func keysInOrder[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }

func (e *explanation) scanner(c *scan.Config) {
	e.section("Scanner")
	before := e.Len()
	for _, threshold := range []struct {
		words string
		score float64
	}{{"Blocks at a score of", c.BlockAt}, {"Flags at a score of", c.FlagAt}, {"Ignores signals below", c.MinScore}} {
		if threshold.score != 0 {
			e.say("%s %v.", threshold.words, threshold.score)
		}
	}
	if c.Credentials != "" {
		e.say("Output that holds a credential: %s.", c.Credentials)
	}
	if c.PersonalData != "" {
		e.say("Output that holds personal data: %s.", c.PersonalData)
	}
	for _, pack := range c.Packs {
		e.say("Adds the rule pack %s.", pack.Name)
	}
	for _, s := range c.Silence {
		e.say("Silences %s for %s.", s.Rule, cmp.Or(s.Source, "every source"))
	}
	if e.Len() == before {
		e.say("The built-in rules and thresholds.")
	}
}

func (e *explanation) learnedDetectors(p *policy.Policy) {
	if p.Scan.RulesOnly {
		e.say("No learned detector runs.")
		return
	}
	whose := map[bool]string{true: "your own", false: "the built-in"}
	e.say("Runs %s classifier.", whose[p.Scan.Classifier != nil])
	if p.Embedding != nil {
		e.say("Runs the embedding detector, with %s head and the preset %s.", whose[p.Embedding.Head != nil], cmp.Or(p.Embedding.Preset, policy.PresetBalanced))
	}
}

func (e *explanation) review(r *policy.Review) {
	if len(r.Forbid) == 0 {
		return
	}
	e.section("Forbidden in prompts")
	for _, rule := range r.Forbid {
		e.say("%s: %s", rule.Name(), strings.Join(strings.Fields(rule.Text), " "))
	}
	switch r.Judge.API {
	case "":
		e.say("The policy names no judge.")
	case policy.JudgeTerms:
		e.say("Prompts are searched for the terms of each rule.")
	default:
		e.say("Prompts are sent to the model %s, over the %s API.", r.Judge.Model, r.Judge.API)
	}
	e.say("A conflict: %s. No verdict: %s.", cmp.Or(r.OnConflict, decision.Flag), cmp.Or(r.OnFailure, decision.Block))
}
