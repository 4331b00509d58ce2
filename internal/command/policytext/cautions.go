package policytext

import (
	"fmt"
	"maps"
	"slices"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/policy"
)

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
