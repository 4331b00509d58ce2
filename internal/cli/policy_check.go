package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/policy"
)

func newPolicyCheckCommand(std streams) *cobra.Command {
	return &cobra.Command{
		Use:   "check FILE...",
		Short: "Check policy files and their rule packs",
		Long: `Check reads each policy as --policy would, and tries its rule packs on their own
examples. It prints the digest by which decisions name a valid policy, and the
line, column and likely fix of the first mistake in any other. It warns about
settings that are valid but do less than they seem to.

Exit status: 0 all are valid, 2 one is not.`,
		Example: "  vouchgate policy check vouchgate.yaml",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return usageError(cmd, errors.New("name the policy file to check"))
			}
			var status error
			for _, path := range paths {
				p, err := readPolicy(path)
				if err != nil {
					std.warn("%v", err)
					status = exitFailed
					continue
				}
				for _, caution := range append(cautions(p.Gate), detectorCautions(p)...) {
					std.warn("%s: %s", printable.Line(path), printable.Line(caution))
				}
				_, err = fmt.Fprintf(std.out, "%s is valid: mode %s, %s, %s, %s\npolicy_sha256 %s\n",
					printable.Line(path), cmp.Or(p.Gate.Mode, gate.ModeAuto), count(len(p.Gate.Tools), "tool"),
					count(len(p.Scan.Packs), "rule pack"), count(len(p.Scan.Silence), "silenced rule"), p.SHA256())
				if err != nil {
					return err
				}
			}
			return status
		},
	}
}

// cautions lists the settings that are valid, but do less than they seem to.
func cautions(config gate.Config) (found []string) {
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
	return found
}

// detectorCautions lists what would fail on this machine, or review nothing.
func detectorCautions(p *policy.Policy) (found []string) {
	switch forbids, judged := len(p.Review.Forbid) > 0, p.Review.Judge.API != ""; {
	case forbids && !judged:
		found = append(found, "nobody judges what review.forbid lists, so no prompt will be evaluated: set review.judge")
	case judged && !forbids:
		found = append(found, "the judge has no rules: list them under review.forbid")
	}
	if _, err := new(guardFlags).plugins(p); err != nil {
		found = append(found, "it cannot be used here yet: "+err.Error())
	}
	return found
}

// addressedEffects always go to someone or somewhere.
var addressedEffects = []gate.Effect{gate.EffectFetch, gate.EffectMessage, gate.EffectShare, gate.EffectInvite, gate.EffectPay}
