package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/door/mcp"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/policy"
)

const describedAddressNotice = "without the user's request, this mode misses an address that is described rather than written; " +
	"--mode vouch or a coding agent's hooks close that"

type mcpFlags struct {
	guardFlags
	http httpFlags
	sessionFlags
	name          string
	noPins, quiet bool
	workspaces    []string
	askTimeout    time.Duration
}

func newMCPCommand(std streams) *cobra.Command {
	var flags mcpFlags
	cmd := &cobra.Command{
		Use:   "mcp [flags] -- COMMAND [ARG...]",
		Short: "Guard an MCP server",
		RunE: func(cmd *cobra.Command, command []string) error {
			if err := flags.http.check(cmd, command); err != nil {
				return usageError(cmd, err)
			}
			if flags.askTimeout <= 0 {
				return usageError(cmd, errors.New("--ask-timeout must be above zero, such as 90s or 5m"))
			}
			return runMCP(cmd.Context(), std, &flags, command)
		},
	}
	flags.register(cmd)
	flags.registerGate(cmd)
	flags.honoured = flags.honouredByGateway
	flags.http.register(cmd)
	flags.registerSession(cmd)
	cmd.Flags().StringVar(&flags.name, "name", "", "call the server `NAME` in the policy and in \"vouchgate pins\"")
	cmd.Flags().BoolVar(&flags.noPins, "no-pins", false, "do not hold tools that the server adds or changes")
	cmd.Flags().StringArrayVar(&flags.profiles, "profile", nil,
		"use the built-in profile `NAME`: "+strings.Join(policy.Profiles(), ", ")+" or "+noProfile+" (default: by COMMAND or URL)")
	cmd.Flags().StringArrayVar(&flags.workspaces, "workspace", nil,
		"let the agent write anywhere in `FOLDER`, protected places apart: a full path, or . for relative paths (repeatable)")
	cmd.Flags().DurationVar(&flags.askTimeout, "ask-timeout", mcp.DefaultAskTimeout, "block a call whose question has had no answer for `DURATION`")
	cmd.Flags().BoolVar(&flags.quiet, "quiet", false, "print neither the table of tools nor the decisions")
	cmd.Flags().SetInterspersed(false) // what follows COMMAND is the server's
	return cmd
}

func runMCP(ctx context.Context, std streams, flags *mcpFlags, command []string) (err error) {
	if err := flags.settleHome(std); err != nil {
		return err
	}
	if flags.audit == "" {
		if flags.audit, err = home.AuditFile(); err != nil {
			return err
		}
	}
	if flags.http.listen == "" { // the clients of a listener are not its parent
		flags.chooseHostSession(std)
	}
	_, leave, err := flags.enterSession(std) // the session lasts from one client to the next
	if err != nil {
		return err
	}
	defer leave()
	choice := flags.chooseProfiles(command)
	guard, err := flags.open(std)
	if err != nil {
		return err
	}
	if !flags.quiet {
		fmt.Fprintln(std.err, "vouchgate:", choice)
		if slices.Contains([]gate.Mode{"", gate.ModeAuto, gate.ModeTaint, gate.ModeAsk}, guard.mode) {
			fmt.Fprintln(std.err, "vouchgate:", describedAddressNotice)
		}
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A client that hangs up must fail a write, not end the gateway before the server.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	observer := resting{&mcpLog{std: std, colours: paletteFor(std.err), quiet: flags.quiet}, newRestTimer()}
	defer observer.timer.Stop()
	newRelay := func() (*mcp.Relay, func(), error) { return flags.newRelay(std, guard.Guard, observer, command) }
	status, err := flags.http.serve(ctx, std, newRelay, command)
	if err := guard.close(); err != nil {
		std.warn("%v", err)
	}
	if err != nil {
		return err
	}
	return exitStatus(status)
}
