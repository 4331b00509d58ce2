package policytext

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
	"github.com/vouchgate/vouchgate/policy"
)

// addressedEffects always go to someone or somewhere.
var addressedEffects = []gate.Effect{gate.EffectFetch, gate.EffectMessage, gate.EffectShare, gate.EffectInvite, gate.EffectPay}

// otherPattern finds the marks of a regular expression or a shell's pattern. "mail.*" has
// none, since dots are common in the names of tools.
var otherPattern = wordlist.Pattern(`[?[\]{}()|^$\\]|(^|[_/-])\.[*+]`)

// Cautions lists the settings that are valid, but do less than they seem to.
func Cautions(p *policy.Policy) (found []string) {
	config := p.Gate
	if slices.Contains(config.Allow, "*") {
		found = append(found, `"*" on the allow list is no wildcard: to stop nothing, use mode observe`)
	}
	for _, name := range slices.Sorted(maps.Keys(config.Tools)) {
		found = append(found, toolCautions(name, config.Tools[name])...)
	}
	switch forbids, judged := len(p.Review.Forbid) > 0, p.Review.Judge.API != ""; {
	case forbids && !judged:
		found = append(found, "nobody judges what review.forbid lists, so no prompt will be evaluated: set review.judge")
	case judged && !forbids:
		found = append(found, "the judge has no rules: list them under review.forbid")
	}
	return found
}

func toolCautions(name string, tool gate.ToolPolicy) (found []string) {
	warn := func(format string, more ...any) {
		found = append(found, fmt.Sprintf(format, append([]any{name}, more...)...))
	}
	if otherPattern().MatchString(name) {
		warn(`in tool %q, only "*" stands for other text: write a pattern as in "get_*", with an entry for each alternative`)
	}
	reads := tool.Effect == gate.EffectRead
	if reads && (name == "*" || strings.HasSuffix(name, "/*")) {
		warn("the pattern %q takes every tool for one that only reads, even one that is added later: narrow it")
	}
	if reads && tool.Stakes != "" && tool.Stakes != gate.StakesNone {
		warn(`tool %q only reads, so the stakes %q demand nothing: use "none", or give it an effect`, tool.Stakes)
	}
	// With "destinations: []", the author says that there are none.
	if !tool.KeepDraft && tool.Destinations == nil && len(tool.Content) == 0 && slices.Contains(addressedEffects, tool.Effect) {
		warn(`no argument of tool %q is checked: list its destinations and content, or write "destinations: []" if it has none`)
	}
	for _, d := range tool.Destinations {
		if (d.Kind == gate.KindSQL || d.Kind == gate.KindAction) && strings.Contains(d.Argument, ".") {
			warn("in tool %q, %q is no top-level argument, so its kind %q cannot change the effect: give the tool its gravest effect", d.Argument, d.Kind)
		}
	}
	if len(tool.Result.Fields) > 0 && tool.Result.Format == "" && tool.Result.Label != gate.LabelAuto { // auto finds the structure itself
		warn("the fields of tool %q are found only in structured data: if its text holds them, set result.format")
	}
	return found
}
