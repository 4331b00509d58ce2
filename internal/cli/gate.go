package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/door/events"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

func newGateCommand(std streams) *cobra.Command {
	var flags guardFlags
	cmd := &cobra.Command{
		Use:   "gate [flags] [FILE]",
		Short: "Decide on tool calls from a stream of events",
		Long: `Gate reads an agent's events from FILE or standard input, one JSON object a
line, and decides on each tool call. Use it to try a recorded session, or as a
co-process: every answer is written at once.

  {"type":"tools","tools":[{"name":"send_email","input_schema":{}}]}
  {"type":"request","text":"Mail the report to dana@example.com"}
  {"type":"answer","text":"Shall I send it now?"}
  {"type":"history","format":"openai","messages":[]}
  {"type":"context","text":"...","source":"crm","trust":"untrusted"}
  {"type":"call","id":"1","tool":"send_email","args":{"to":"dana@example.com"}}
  {"type":"result","id":"1","text":"...","data":{},"error":false,"reply":true}
  {"type":"approve","id":"1"}
  {"type":"decline","id":"1"}
  {"type":"refused","id":"1","tool":"send_email","text":"the user said no"}
  {"type":"trace","id":"2","tool":"send_email","args":{}}
  {"type":"scan","id":"3","stage":"output","text":"..."}
  {"type":"open","id":"chat-42"}
  {"type":"close"}
  {"type":"reset"}

Call, trace and scan are answered, with their id as call_id. Results, documents
and tools are screened: with "reply", the answer says what the model may read.
Add "session" to interleave several, and start one with "open" to keep it for
later processes. A bad line gets a block record, and effects are then asked about
until a reset.

Exit status: 0 nothing was stopped, 1 something was, 2 could not run.`,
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
			record, err := printable.AppendJSONLine(nil, answer)
			if err == nil {
				_, err = std.out.Write(record)
			}
			if err != nil {
				return err
			}
		}
	}
	if empty {
		std.warn("%s holds no events", displayName(path))
	}
	return status
}
