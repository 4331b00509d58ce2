package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/ledger"
)

func newAuditVerifyCommand(std streams) *cobra.Command {
	var (
		flags        ledgerFlags
		since, proof string
		asJSON       bool
	)
	cmd := &cobra.Command{
		Use:   "verify [FILE]",
		Short: "Check a ledger, or a proof, for tampering",
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("proof") {
				if len(args) > 0 || flags.database != "" || since != "" || asJSON {
					return usageError(cmd, errors.New("--proof is checked alone, with no ledger, --since or --json"))
				}
				return checkProof(std, &flags, proof)
			}
			var options ledger.VerifyOptions
			if cmd.Flags().Changed("since") {
				text, err := audit.ReadSmallText(since)
				if err != nil {
					return fmt.Errorf("--since: %w", err)
				}
				options.Since = append([]byte{}, text...)
			}
			report, err := flags.verify(cmd.Context(), std, args, options, true)
			if err == nil {
				err = printReport(std, report, asJSON, options.Since != nil)
			}
			if err == nil && report.Fault != nil {
				source, _ := flags.source(cmd.Context(), args) // it was just read
				adviseOnFault(std, &flags, source, report.Fault)
				return exitStopped
			}
			return err
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&since, "since", "", "also check that the ledger extends the `CHECKPOINT` in this file")
	cmd.Flags().StringVar(&proof, "proof", "", "check the proof in this `FILE` instead of a ledger")
	cmd.Flags().BoolVar(&asJSON, "json", false, "write the result as JSON")
	return cmd
}

// adviseOnFault names the next step. A fault that a restart mends has named it already.
func adviseOnFault(std streams, flags *ledgerFlags, source ledger.Source, fault *ledger.TamperError) {
	switch kept := audit.KeptKeyOf(source); {
	case fault.OtherKey && kept != "":
		std.warn("its checkpoint names a key that was lost. To check the ledger with that, add: --key %s", kept)
	case fault.OtherKey && flags.key == "":
		std.warn("if the ledger was written under another VOUCHGATE_HOME or a key that was lost, give its public key with --key")
	case !fault.Replaced && flags.key == "" && !audit.IsSetAside(source):
		std.warn("%s", audit.AdviceOnDamage(source))
	}
}

func printReport(std streams, report ledger.Report, asJSON, since bool) error {
	if asJSON {
		return writeJSON(std, audit.NewVerification(report))
	}
	if report.Fault != nil {
		_, err := fmt.Fprintln(std.out, "TAMPERED:", printable.Line(report.Fault.Error()))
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
	_, err := fmt.Fprint(std.out, text)
	return err
}

func newAuditCheckpointCommand(std streams) *cobra.Command {
	var flags ledgerFlags
	cmd := &cobra.Command{
		Use:   "checkpoint [FILE]",
		Short: "Print the signed head, to keep somewhere else",
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := flags.verify(cmd.Context(), std, args, ledger.VerifyOptions{}, true)
			switch {
			case err != nil:
				return err
			case report.Fault != nil:
				return tampered(std, report.Fault)
			case report.Uncovered > 0:
				std.warn("%s", audit.SoundSummary(report))
			}
			_, err = fmt.Fprint(std.out, report.Checkpoint)
			return err
		},
	}
	flags.register(cmd)
	return cmd
}
