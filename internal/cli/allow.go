package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/remedy"
	"github.com/vouchgate/vouchgate/internal/state/allowances"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/ledger"
	"github.com/vouchgate/vouchgate/ledger/postgres"
)

// allowCommand is one run of any of the allow commands.
type allowCommand struct {
	std streams
	// With neither of these, a change is recorded in the default ledger.
	ledger, database string
}

func newAllowCommand(std streams) *cobra.Command {
	a := &allowCommand{std: std}
	return group(&cobra.Command{Use: "allow", Short: "Keep lasting allowances, which every door heeds"}, a.newAdd(), a.newList(), a.newRemove())
}

// changing makes a command that needs a terminal, and records what it does.
func (a *allowCommand) changing(use, short string, run func(context.Context, []string) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, RunE: func(cmd *cobra.Command, args []string) error {
		if err := a.std.needTerminal(cmd); err != nil {
			return err
		}
		return run(cmd.Context(), args)
	}}
	cmd.Flags().Func("audit", "record the change in the ledger `FILE` (default: audit.jsonl under VOUCHGATE_HOME)", nonEmpty(&a.ledger, "file"))
	cmd.Flags().Func("database", "record the change in the PostgreSQL database at `URL`", nonEmpty(&a.database, "database"))
	cmd.MarkFlagsMutuallyExclusive("audit", "database")
	return cmd
}

func (a *allowCommand) recorder(ctx context.Context) remedy.Recorder {
	return func(change decision.AllowanceChange) (err error) {
		if a.database != "" {
			return recordInDatabase(ctx, a.database, change)
		}
		if a.ledger == "" {
			if a.ledger, err = home.AuditFile(); err != nil {
				return err
			}
		}
		return remedy.WriteTo(a.ledger, func(l *ledger.Ledger) error { return l.RecordAllowance(ctx, change) })
	}
}

func recordInDatabase(ctx context.Context, url string, change decision.AllowanceChange) error {
	store, err := postgres.Open(ctx, url)
	if err != nil {
		return fmt.Errorf("it cannot be recorded: %w", err)
	}
	defer store.Close()
	l, err := ledger.OpenShared(ctx, store, nil, ledger.Config{})
	if err == nil {
		err = l.RecordAllowance(ctx, change)
	}
	if err != nil {
		return fmt.Errorf("it cannot be recorded: %w", err)
	}
	return nil
}

func (a *allowCommand) newAdd() *cobra.Command {
	var allowance allowances.Allowance
	cmd := a.changing("add [flags] VALUE...", "Allow an address, @domain, host, link, folder or name", func(ctx context.Context, values []string) (err error) {
		if allowance.Values = values; allowance.Project != "" {
			if allowance.Project, err = a.projectFolder(allowance.Project); err != nil {
				return err
			}
		}
		return a.keep(ctx, allowance)
	})
	cmd.Flags().Func("tool", "only for the tools called `NAME`", nonEmpty(&allowance.Tool, "tool"))
	cmd.Flags().Func("project", "only for work in `FOLDER`, such as .", nonEmpty(&allowance.Project, "folder"))
	cmd.Flags().BoolVar(&allowance.Exact, "exact", false, "allow each value itself, and no link or file below it")
	cmd.Flags().BoolVar(&allowance.Unasked, "unasked", false, "also allow calls that no request calls for")
	cmd.Flags().BoolVar(&allowance.Run, "run", false, "also let a command run what it downloads from the values")
	return cmd
}

// projectFolder lets a full path be one that only the agent's machine has.
func (a *allowCommand) projectFolder(given string) (string, error) {
	if info, err := os.Stat(given); !filepath.IsAbs(given) && (err != nil || !info.IsDir()) {
		return "", fmt.Errorf(`--project: %q is no folder: name the project's, as in "--project ."`, given)
	} else if err != nil {
		a.std.warn("this machine has no folder %s: check its spelling, unless the agent runs elsewhere", given)
	}
	full, err := filepath.Abs(given)
	return allowances.ProjectOf(full), err
}

func (a *allowCommand) keep(ctx context.Context, allowance allowances.Allowance) error {
	kept, isNew, err := remedy.Allow(allowance, a.recorder(ctx))
	if err != nil {
		return err
	}
	if isNew {
		a.std.say("Added %s. %s", kept.ID, kept.Effect())
	} else {
		a.std.say("%s is there already. %s", kept.ID, kept.Effect())
	}
	a.std.say("To undo it: %s", allowances.Hint("allow", "remove", kept.ID))
	return nil
}

func (a *allowCommand) newRemove() *cobra.Command {
	cmd := a.changing("remove ID...", "End allowances", func(ctx context.Context, ids []string) error {
		removed, err := remedy.Remove(ids, a.recorder(ctx))
		for _, allowance := range removed {
			a.std.say("Removed %s, which said: %s", allowance.ID, allowance.Effect())
		}
		return err
	})
	cmd.Args = func(cmd *cobra.Command, ids []string) error {
		if len(ids) == 0 {
			return usageError(cmd, errors.New(`give an id, as "vouchgate allow list" shows them`))
		}
		return nil
	}
	return cmd
}

func (a *allowCommand) newList() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{Use: "list", Short: "Show the allowances", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		file, err := allowances.Load()
		if err != nil {
			return fmt.Errorf("no allowance is in force until this is mended: %w", err)
		}
		for _, allowance := range file.InForce {
			if !asJSON {
				a.std.say("%s  %s  %s", allowance.ID, allowance.Added.Local().Format(time.DateOnly), allowance.Effect())
			} else if err := a.std.writeJSON(allowance); err != nil {
				return err
			}
		}
		if len(file.InForce) == 0 && !asJSON {
			a.std.say("No allowances.")
		}
		if len(file.Ignored) > 0 {
			a.std.warn(`%s has %s that "vouchgate allow add" did not write with the present keys/sessions.key, from line %d on. They allow nothing: delete them, and add again what you want`,
				file.Path, count(len(file.Ignored), "line"), file.Ignored[0])
			return exitStopped
		}
		return nil
	}}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object for each")
	return cmd
}
