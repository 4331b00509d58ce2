package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/policy"
)

// A door refuses at start a setting that it cannot honour. One policy may serve several
// doors, so a setting about something that a door never handles is no ground for that.

// honouredByGate refuses to start only to block every call. The other doors always have a ledger.
func (f *guardFlags) honouredByGate(p *policy.Policy) error {
	if p.Audit == policy.AuditRequired && f.audit == "" && p.Gate.Mode != gate.ModeObserve {
		return errors.New(`the policy says "audit: required", and there is no ledger to record calls in: name one with --audit FILE`)
	}
	return nil
}

// honouredByProxy refuses rules that would fail every prompt, or let every one through unread.
func honouredByProxy(p *policy.Policy) error {
	if len(p.Review.Forbid) > 0 && p.Review.Judge.API == "" {
		return errors.New("the policy has review.forbid, and nobody to judge prompts by it: set review.judge")
	}
	return nil
}

// honouredByGateway refuses limits on a server's tools where it cannot tell whether this is that server.
func (f *mcpFlags) honouredByGateway(p *policy.Policy) error {
	limited := limitedTools(p.Gate)
	if i := slices.IndexFunc(limited, namesServer); i >= 0 && f.name == "" {
		return fmt.Errorf("the policy limits %q, and this gateway does not know its server's name: give it with --name NAME", limited[i])
	}
	return nil
}

// limitedTools returns the names in every setting that lets a call pass if the name does not match.
func limitedTools(c gate.Config) []string {
	rules := c.Rules
	names := slices.Clone(rules.DenyTools)
	names = slices.AppendSeq(names, maps.Keys(rules.DenyKeys))
	names = slices.AppendSeq(names, maps.Keys(rules.DenyValues))
	names = slices.AppendSeq(names, maps.Keys(rules.Bounds))
	names = slices.AppendSeq(names, maps.Keys(c.Tools))
	for _, budget := range rules.Budgets {
		names = append(names, budget.Tools...)
	}
	for _, condition := range rules.Conditions {
		names = append(names, condition.Tools...)
	}
	slices.Sort(names)
	return names
}

// namesServer tells "git/git_reset" from a method of MCP, such as "resources/read".
func namesServer(tool string) bool {
	server, _, found := strings.Cut(tool, "/")
	return found && !slices.Contains([]string{"resources", "prompts", "completion"}, server)
}
