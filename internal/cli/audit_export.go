package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/ledger"
)

func newAuditExportCommand(std streams) *cobra.Command {
	var (
		flags  ledgerFlags
		filter audit.Filter
		format string
	)
	cmd := &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write the records as JSON, CSV or OCSF",
		RunE: func(cmd *cobra.Command, args []string) error {
			exporter, err := audit.NewExporter(format, std.out)
			if err = cmp.Or(err, filter.Validate()); err != nil {
				return err
			}
			visit := entries(std, &filter, new(int64), exporter.Write)
			report, err := flags.verify(cmd.Context(), std, args, ledger.VerifyOptions{Visit: visit}, !isTerminal(std.out) && !isPipe(std.out))
			if err != nil {
				return err
			}
			if err := exporter.End(report); err != nil {
				return err
			}
			return tampered(std, report.Fault)
		},
	}
	flags.register(cmd)
	registerFilter(cmd, &filter)
	cmd.Flags().StringVar(&format, "format", "json", "`FORMAT`: json (with the verification result), csv, or ocsf (one event a line)")
	return cmd
}
