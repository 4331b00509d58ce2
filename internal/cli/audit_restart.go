package cli

import (
	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/ledger"
)

func newAuditRestartCommand(std streams) *cobra.Command {
	var (
		flags  ledgerFlags
		reason string
	)
	cmd := &cobra.Command{
		Use:   "restart [FILE]",
		Short: "Accept that a ledger replaced another, or start afresh",
		Long: `A ledger that took the place of one that was erased or damaged fails verification.
Once you know why, this records that the restart was meant, and keeps the records.

Any other ledger, sound or not, is set aside as it is, and a new one is begun.
Either way the ledger then verifies, and says that there was a restart. This needs
the writers' VOUCHGATE_HOME, and they may go on running.

Running it again does nothing until the ledger has a new record.`,
		Example: `  vouchgate audit restart --reason "restored the machine from an image"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := flags.source(cmd.Context(), args)
			if err != nil {
				return err
			}
			restart, err := ledger.RecordRestart(cmd.Context(), source, nil, reason)
			if err != nil {
				return explainNoLedger(source, err)
			} else if restart == (ledger.Restart{}) {
				say(std, "Nothing to do: the ledger is sound, and has recorded nothing since its last restart.")
				return nil
			}
			say(std, "Recorded: %v.", restart)
			if restart.SetAside != "" {
				say(std, "To read the old one: vouchgate audit show %s", audit.AsideArgument(source, restart.SetAside))
			}
			return nil
		},
	}
	flags.registerPlace(cmd)
	cmd.Flags().StringVar(&reason, "reason", "", "record this `TEXT` with the restart, as it is")
	return cmd
}
