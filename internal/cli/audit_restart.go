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
