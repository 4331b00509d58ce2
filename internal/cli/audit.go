package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/ledger"
	"github.com/vouchgate/vouchgate/ledger/postgres"
)

func newAuditCommand(std streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Read and check a ledger of decisions",
	}
	return group(cmd,
		newAuditShowCommand(std),
		newAuditVerifyCommand(std),
		newAuditCheckpointCommand(std),
		newAuditProveCommand(std),
		newAuditExportCommand(std),
		newAuditRestartCommand(std),
	)
}

// ledgerFlags say where a ledger is, and which key checks it.
type ledgerFlags struct {
	key, database string
	store         *postgres.Store // once it is open
}

func (f *ledgerFlags) registerPlace(cmd *cobra.Command) {
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 {
			return usageError(cmd, errors.New("name one ledger: its rotated files are found by themselves"))
		}
		if len(args) > 0 && f.database != "" {
			return usageError(cmd, errors.New("name either a file or --database"))
		}
		return nil
	}
	registerDatabase(cmd, &f.database, "use the ledger in the PostgreSQL database at `URL`")
}

func (f *ledgerFlags) register(cmd *cobra.Command) {
	f.registerPlace(cmd)
	cmd.Flags().Func("key", "the public `KEY`, or a file that holds it (default: keys/ledger.key.pub under VOUCHGATE_HOME)", nonEmpty(&f.key, "key"))
}

func registerDatabase(cmd *cobra.Command, url *string, usage string) {
	cmd.Flags().Func("database", usage, nonEmpty(url, "database"))
}

// source returns the ledger that the flags and args name. A database stays open until
// the process ends.
func (f *ledgerFlags) source(ctx context.Context, args []string) (_ ledger.Source, err error) {
	if f.database != "" {
		if f.store == nil {
			f.store, err = postgres.Open(ctx, f.database)
		}
		return f.store, err
	}
	path, err := audit.LedgerPath(args)
	return ledger.File(path), err
}

// explainNoLedger gives the next step if a file holds no ledger.
func explainNoLedger(source ledger.Source, err error) error {
	if path, isFile := source.(ledger.File); isFile && errors.Is(err, ledger.ErrNoLedger) {
		return fmt.Errorf("%w at %s: run something that records first, or name the file that --audit wrote", ledger.ErrNoLedger, path)
	}
	return err
}

// verify checks the ledger that args name, with progress on a terminal.
func (f *ledgerFlags) verify(ctx context.Context, std streams, args []string, options ledger.VerifyOptions, showProgress bool) (ledger.Report, error) {
	source, err := f.source(ctx, args)
	if err != nil {
		return ledger.Report{}, err
	}
	report, err := f.verifySource(ctx, std, source, options, showProgress)
	if errors.Is(err, ledger.ErrNoLedger) && f.key == "" {
		// The key may be gone with the ledger, and its notes still be there.
		if keyFile, err := home.KeyFile(); err == nil {
			report.Fault = ledger.Missing(source, keyFile)
		}
		if report.Fault != nil {
			return report, nil
		}
	}
	return report, err
}

func (f *ledgerFlags) verifySource(ctx context.Context, std streams, source ledger.Source, options ledger.VerifyOptions, showProgress bool) (ledger.Report, error) {
	public, private, err := f.keysFor(ctx, source)
	if err != nil {
		return ledger.Report{}, err
	}
	progress := startProgress(std.err, showProgress)
	defer progress.stop()
	progress.set("Verifying")
	options.Key = private
	options.Progress = func(read, total int64) { progress.set("Verifying: %d%% of %d MB", 100*read/total, total/1e6) }
	report, err := ledger.Verify(ctx, source, public, options)
	return report, explainNoLedger(source, err)
}

// tampered reports a fault on standard error and gives its exit status.
func tampered(std streams, fault *ledger.TamperError) error {
	if fault == nil {
		return nil
	}
	std.warn("TAMPERED: %v", fault)
	return exitStopped
}
