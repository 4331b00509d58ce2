package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/tune"
	"github.com/vouchgate/vouchgate/ledger"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/policy/cel"
)

func newPolicySuggestCommand(std streams) *cobra.Command {
	a := &auditCommand{std: std}
	var policyFile string
	cmd := a.command("suggest [LEDGER]", "Suggest a policy that would lift a ledger's refusals", func(ctx context.Context) error {
		return a.suggest(ctx, policyFile)
	})
	cmd.Flags().Func("policy", "keep all that the policy in `FILE` says, and add to it", nonEmpty(&policyFile, "policy"))
	return a.withKey(a.withSpan(cmd))
}

// suggest loosens nothing on the word of a ledger that does not verify: an agent may have written it.
func (a *auditCommand) suggest(ctx context.Context, policyFile string) (err error) {
	var base *policy.Policy
	if policyFile != "" {
		if base, err = readPolicy(policyFile); err != nil {
			return err
		}
	}
	var refusals tune.Ledger
	report, err := a.verify(ctx, ledger.VerifyOptions{Visit: a.entries(new(int64), refusals.Add)}, true)
	if err != nil {
		return err
	}
	if report.Fault != nil {
		stopped := a.tampered(report.Fault)
		a.std.warn(`nothing is suggested from such a ledger: "vouchgate audit verify" says what to do`)
		return stopped
	}
	text, summary, err := refusals.Suggest(base, policy.CheckConditions(cel.Compile))
	if err != nil {
		return err
	}
	if _, err := io.WriteString(a.std.out, text); err != nil {
		return err
	}
	a.std.warn("%s", summary)
	return nil
}
