package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/ledger"
)

func (a *auditCommand) newVerify() *cobra.Command {
	var since, proof string
	var asJSON bool
	var cmd *cobra.Command // the work asks it which flags were given
	cmd = a.command("verify [FILE]", "Check a ledger, or a proof, for tampering", func(ctx context.Context) error {
		if cmd.Flags().Changed("proof") {
			return a.checkProof(proof)
		}
		var options ledger.VerifyOptions
		if cmd.Flags().Changed("since") {
			text, err := audit.ReadSmallText(since)
			if err != nil {
				return fmt.Errorf("--since: %w", err)
			}
			options.Since = append([]byte{}, text...)
		}
		report, err := a.verify(ctx, options, true)
		if err == nil {
			err = a.printReport(report, asJSON, options.Since != nil)
		}
		if err == nil && report.Fault != nil {
			a.adviseOnFault(report.Fault)
			return exitStopped
		}
		return err
	})
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		namesALedger := len(args) > 0 || a.database != ""
		if hasOtherWork := namesALedger || since != "" || asJSON; hasOtherWork && cmd.Flags().Changed("proof") {
			return usageError(cmd, errors.New("--proof is checked alone, with no ledger, --since or --json"))
		}
		return nil
	}
	cmd.Flags().StringVar(&since, "since", "", "also check that the ledger extends the `CHECKPOINT` in this file")
	cmd.Flags().StringVar(&proof, "proof", "", "check the proof in this `FILE` instead of a ledger")
	cmd.Flags().BoolVar(&asJSON, "json", false, "write the result as JSON")
	return cmd
}

// adviseOnFault names the next step. A fault that a restart mends has named it already.
func (a *auditCommand) adviseOnFault(fault *ledger.TamperError) {
	switch kept := audit.KeptKeyOf(a.source); {
	case fault.OtherKey && kept != "":
		a.std.warn("its checkpoint names a key that was lost. To check the ledger with that, add: --key %s", kept)
	case fault.OtherKey && a.key == "":
		a.std.warn("if the ledger was written under another VOUCHGATE_HOME or a key that was lost, give its public key with --key")
	case !fault.Replaced && a.key == "" && !audit.IsSetAside(a.source):
		a.std.warn("%s", audit.AdviceOnDamage(a.source))
	}
}

func (a *auditCommand) printReport(report ledger.Report, asJSON, since bool) error {
	if asJSON {
		return a.std.writeJSON(audit.NewVerification(report))
	}
	if report.Fault != nil {
		_, err := fmt.Fprintln(a.std.out, "TAMPERED:", printable.Line(report.Fault.Error()))
		return err
	}
	text := "OK: " + audit.SoundSummary(report) + ".\n"
	if report.Restart != nil {
		text += printable.Line(audit.DescribeRestart(report.Restart)) + "\n"
	}
	if report.Pruned > 0 {
		text += fmt.Sprintf("Rotation pruned %s before those, and declared it.\n", count(int(report.Pruned), "record"))
	}
	if report.TornBytes > 0 {
		text += fmt.Sprintf("The log ends in %s of an unfinished line, as a crash leaves it. The next writer removes that.\n", count(int(report.TornBytes), "byte"))
	}
	if since {
		text += "The ledger extends the earlier checkpoint.\n"
	}
	_, err := fmt.Fprint(a.std.out, text)
	return err
}

func (a *auditCommand) printCheckpoint(ctx context.Context) error {
	report, err := a.verify(ctx, ledger.VerifyOptions{}, true)
	switch {
	case err != nil:
		return err
	case report.Fault != nil:
		return a.tampered(report.Fault)
	case report.Uncovered > 0:
		a.std.warn("%s", audit.SoundSummary(report))
	}
	_, err = fmt.Fprint(a.std.out, report.Checkpoint)
	return err
}
