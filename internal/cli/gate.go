package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/door/events"
	"github.com/vouchgate/vouchgate/internal/state/home"
)

func newGateCommand(std streams) *cobra.Command {
	var flags guardFlags
	var record bool
	cmd := &cobra.Command{
		Use:   "gate [flags] [FILE]",
		Short: "Decide on tool calls from a stream of events",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return usageError(cmd, fmt.Errorf("gate reads one file, not %d", len(args)))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if record && flags.audit == "" {
				var err error
				if flags.audit, err = home.AuditFile(); err != nil {
					return fmt.Errorf("--record: %w", err)
				}
				flags.ledgerMayFail = true
			}
			return flags.with(std, func(guard *openGuard) error {
				stream, path := events.NewStream(guard.Guard), pathsOrStdin(args)[0]
				stream.Live = !isRegularFile(std, path)
				return cmp.Or(runGate(cmd.Context(), std, stream, path), stream.Close())
			})
		},
	}
	flags.register(cmd)
	flags.registerGate(cmd)
	cmd.Flags().BoolVar(&record, "record", false, "record every decision in audit.jsonl under VOUCHGATE_HOME, unless --audit names another ledger")
	flags.honoured = flags.honouredByGate
	return cmd
}

func isRegularFile(std streams, path string) bool {
	info, err := os.Stat(path)
	if stdin, isFile := std.in.(*os.File); isFile && path == stdinPath {
		info, err = stdin.Stat()
	}
	return err == nil && info.Mode().IsRegular()
}

func runGate(ctx context.Context, std streams, stream *events.Stream, path string) error {
	var status error
	empty := true
	for batch, err := range std.lines(path) {
		if err != nil {
			return err
		}
		empty = false
		for _, line := range batch {
			answer := stream.Handle(ctx, line)
			if answer == nil {
				continue
			}
			if !answer.Allowed() {
				status = exitStopped
			}
			if err := std.writeJSON(answer); err != nil {
				return err
			}
		}
	}
	if empty {
		std.warn("%s holds no events", displayName(path))
	}
	return status
}
