package cli

import (
	"bufio"
	"cmp"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/ledger"
)

type storyPalette struct{ palette }

func (p storyPalette) Action(action decision.Action, text string) string {
	return p.action(action, text)
}
func (p storyPalette) Dim(text string) string { return p.dim(text) }

func newAuditShowCommand(std streams) *cobra.Command {
	var (
		flags  ledgerFlags
		filter audit.Filter
		follow bool
	)
	cmd := &cobra.Command{
		Use:   "show [FILE]",
		Short: "Tell what an agent did, call by call",
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := flags.source(cmd.Context(), args)
			if err = cmp.Or(filter.Validate(), err); err != nil {
				return err
			}
			out := bufio.NewWriter(std.out)
			story, last := audit.NewStory(out, storyPalette{paletteFor(std.out)}, time.Local), int64(-1)
			visit := entries(std, &filter, &last, story.Tell)
			report, err := flags.verify(cmd.Context(), std, args, ledger.VerifyOptions{Visit: visit}, false)
			verified := err == nil
			if errors.Is(err, errNoKey) {
				std.warn("not verified: %v", err)
				err = ledger.Read(cmd.Context(), source, visit)
			}
			readable := report.Fault == nil || report.Fault.Replaced
			if err = cmp.Or(err, out.Flush()); err == nil && follow && readable {
				ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
				defer stop()
				verified = false
				err = audit.Follow(ctx, source, last, func(e *audit.Entry) error {
					if !filter.Selects(e) {
						return nil
					}
					return cmp.Or(story.Tell(e), out.Flush())
				})
			}
			if err != nil {
				return err
			}
			if err := cmp.Or(story.End(), out.Flush()); err != nil {
				return err
			}
			if verified && report.Fault == nil {
				std.warn("%s", audit.SoundSummary(report))
				if report.Restart != nil {
					std.warn("%s", audit.DescribeRestart(report.Restart))
				}
			}
			return tampered(std, report.Fault)
		},
	}
	flags.register(cmd)
	registerFilter(cmd, &filter)
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing records as they are written, unverified, until interrupted")
	return cmd
}
