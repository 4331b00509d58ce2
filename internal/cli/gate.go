package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/door/events"
)

func newGateCommand(std streams) *cobra.Command {
	var flags guardFlags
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
			return flags.with(std, func(guard *openGuard) error {
				return runGate(cmd.Context(), std, events.NewStream(guard.Guard), pathsOrStdin(args)[0])
			})
		},
	}
	flags.register(cmd)
	flags.registerGate(cmd)
	flags.honoured = flags.honouredByGate
	return cmd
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
