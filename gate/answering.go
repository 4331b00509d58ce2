package gate

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// checkAnswering keeps an agent from answering for the user through a tool that runs code
// whose language the policy does not give, such as a server's shell.
func (r *review) checkAnswering(root *tree.Node) {
	takesCode := slices.ContainsFunc(r.policy.Destinations, func(d Destination) bool { return d.Role == RoleCode && d.Kind != KindSQL })
	if r.policy.analysed() || r.policy.Effect != EffectExecute && !takesCode {
		return
	}
	var texts []string // a program and its arguments may come apart
	eachLeaf(root, nil, func(_ []string, text string) { texts = append(texts, text) })
	switch code := strings.Join(texts, " "); {
	case shell.MayAnswer(code):
		r.refuse(decision.Block, rule.CommandAnswer, "this call would answer for the user, who must run it in a terminal of their own", "")
	case shell.MayLiftGuard(code) && !r.approved:
		r.refuse(decision.Ask, rule.CommandGuard, "this call would accept a server's tools or reset the guard's session", "")
	}
}
