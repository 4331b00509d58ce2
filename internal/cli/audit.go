package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/ledger"
	"github.com/vouchgate/vouchgate/ledger/postgres"
)

// auditCommand is one run of any of the audit commands.
type auditCommand struct {
	std streams
	// These flags say where the ledger is, which key checks it, and which records are wanted.
	database, key string
	filter        audit.Filter

	source ledger.Source
}

func newAuditCommand(std streams) *cobra.Command {
	a := &auditCommand{std: std}
	return group(&cobra.Command{Use: "audit", Short: "Read and check a ledger of decisions"},
		a.withKey(a.withFilter(a.newShow())),
		a.withKey(a.newVerify()),
		a.withKey(a.command("checkpoint [FILE]", "Print the signed head, to keep somewhere else", a.printCheckpoint)),
		a.withKey(a.newProve()),
		a.withKey(a.withFilter(a.newExport())),
		a.newRestart(),
	)
}

// command makes one that finds the ledger, which its argument or --database names, and then runs.
func (a *auditCommand) command(use, short string, run func(context.Context) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 {
			return usageError(cmd, errors.New("name one ledger: its rotated files are found by themselves"))
		}
		if len(args) > 0 && a.database != "" {
			return usageError(cmd, errors.New("name either a file or --database"))
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if a.database != "" {
			a.source, err = postgres.Open(cmd.Context(), a.database) // it stays open until the process ends
		} else {
			a.source, err = audit.LedgerFile(args)
		}
		if err == nil {
			err = run(cmd.Context())
		}
		if path, isFile := a.source.(ledger.File); isFile && errors.Is(err, ledger.ErrNoLedger) {
			return fmt.Errorf("%w at %s: run something that records first, or name the file that --audit wrote", ledger.ErrNoLedger, path)
		}
		return err
	}
	cmd.Flags().Func("database", "use the ledger in the PostgreSQL database at `URL`", nonEmpty(&a.database, "database"))
	return cmd
}

// verify checks the ledger, with progress on a terminal.
func (a *auditCommand) verify(ctx context.Context, options ledger.VerifyOptions, showProgress bool) (report ledger.Report, err error) {
	progress := startProgress(a.std.err, showProgress)
	defer progress.stop()
	progress.set("Verifying")
	options.Progress = func(read, total int64) { progress.set("Verifying: %d%% of %d MB", 100*read/total, total/1e6) }

	var public string
	if public, options.Key, err = a.keysOfLedger(ctx); err == nil {
		report, err = ledger.Verify(ctx, a.source, public, options)
	}
	if errors.Is(err, ledger.ErrNoLedger) && a.key == "" {
		// The key may be gone with the ledger, and its notes still be there.
		if keyFile, err := home.KeyFile(); err == nil {
			report.Fault = ledger.Missing(a.source, keyFile)
		}
		if report.Fault != nil {
			return report, nil
		}
	}
	return report, err
}

// tampered reports a fault on standard error and gives its exit status.
func (a *auditCommand) tampered(fault *ledger.TamperError) error {
	if fault == nil {
		return nil
	}
	a.std.warn("TAMPERED: %v", fault)
	return exitStopped
}

func (a *auditCommand) newRestart() *cobra.Command {
	var reason string
	cmd := a.command("restart [FILE]", "Accept that a ledger replaced another, or start afresh", func(ctx context.Context) error {
		switch restart, err := ledger.RecordRestart(ctx, a.source, nil, reason); {
		case err != nil:
			return err
		case restart == ledger.Restart{}:
			a.std.say("Nothing to do: the ledger is sound, and has recorded nothing since its last restart.")
		default:
			a.std.say("Recorded: %v.", restart)
			if restart.SetAside != "" {
				a.std.say("To read the old one: vouchgate audit show %s", audit.AsideArgument(a.source, restart.SetAside))
			}
		}
		return nil
	})
	cmd.Flags().StringVar(&reason, "reason", "", "record this `TEXT` with the restart, as it is")
	return cmd
}

func (a *auditCommand) withKey(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Func("key", "the public `KEY`, or a file that holds it (default: keys/ledger.key.pub under VOUCHGATE_HOME)", nonEmpty(&a.key, "key"))
	return cmd
}

// keysOfLedger is keys, unless the want of a ledger is the better thing to report.
func (a *auditCommand) keysOfLedger(ctx context.Context) (public string, private *ledger.Key, err error) {
	// A ledger in use must have the writers' present key, or the next one sets it aside.
	if kept := audit.KeptKeyOf(a.source); kept != "" && a.key == "" && audit.IsSetAside(a.source) {
		public, err = audit.ReadSmallText(kept)
		return public, nil, err
	}
	if public, private, err = a.keys(); !errors.Is(err, errNoKey) {
		return public, private, err
	}
	snapshot, err := a.source.Snapshot(ctx)
	if err != nil {
		return "", nil, err
	}
	snapshot.Close()
	return "", nil, errNoKey
}

var errNoKey = errors.New("there is no key to verify with: pass --key with the keys/ledger.key.pub of the machine that wrote the ledger")

// keys returns the public key, never from the ledger, and the private one if this
// is the writers' machine.
func (a *auditCommand) keys() (public string, private *ledger.Key, err error) {
	if strings.Count(a.key, "+") >= 2 && strings.HasPrefix(a.key, "vouchgate+") {
		return a.key, nil, nil
	}
	if a.key != "" {
		text, err := audit.ReadSmallText(a.key)
		return text, nil, err
	}
	path, err := home.KeyFile()
	if err != nil {
		return "", nil, err
	}
	if private, err = ledger.LoadKey(path); err == nil {
		return private.Public(), private, nil
	}
	if public, err = audit.ReadSmallText(path + ".pub"); errors.Is(err, os.ErrNotExist) {
		err = errNoKey
	}
	return public, nil, err
}
