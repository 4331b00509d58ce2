package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/home"
	"github.com/vouchgate/vouchgate/internal/mcp"
)

type mcpFlags struct {
	guardFlags
	quiet bool
}

func newMCPCommand(std streams) *cobra.Command {
	var flags mcpFlags
	cmd := &cobra.Command{
		Use:   "mcp [flags] -- COMMAND [ARG...]",
		Short: "Guard an MCP server",
		Long: `Starts COMMAND as an MCP server and stands between it and the client, over
standard input and output. A tool call whose destination was chosen by untrusted
text is answered with an error and never reaches the server.

Decisions are recorded in audit.jsonl under VOUCHGATE_HOME, unless --audit names
another file. The exit status is the server's.`,
		Example: "  vouchgate mcp -- npx -y @modelcontextprotocol/server-filesystem ~/notes",
		RunE: func(cmd *cobra.Command, command []string) error {
			if len(command) == 0 {
				return usageError(cmd, errors.New(`name the server's command after "--"`))
			}
			return runMCP(cmd.Context(), std, flags, command)
		},
	}
	flags.register(cmd)
	flags.registerGate(cmd)
	cmd.Flags().BoolVar(&flags.quiet, "quiet", false, "print neither the table of tools nor the decisions")
	cmd.Flags().SetInterspersed(false) // what follows COMMAND is the server's
	return cmd
}

func runMCP(ctx context.Context, std streams, flags mcpFlags, command []string) (err error) {
	if flags.audit == "" {
		if flags.audit, err = home.AuditFile(); err != nil {
			return err
		}
	}
	guard, err := flags.open(std)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A client that hangs up must fail a write, not end the gateway before the server.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	log := &mcpLog{std: std, colours: paletteFor(std.err), quiet: flags.quiet}
	relay := mcp.NewRelay(guard.Guard, guard.NewSession(), log)
	status, err := mcp.ServeStdio(ctx, relay, mcp.Stdio{In: std.in, Out: std.out, Err: std.err}, command)
	if err := guard.close(); err != nil {
		std.warn("%v", err)
	}
	if err != nil {
		return err
	}
	return exitStatus(status)
}
