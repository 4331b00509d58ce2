package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/remedy"
	"github.com/vouchgate/vouchgate/ledger"
)

func newWhyCommand(std streams) *cobra.Command {
	var (
		a      = &auditCommand{std: std}
		file   string
		asJSON bool
		which  = remedy.Which{Seq: remedy.Latest}
	)
	cmd := a.command("why [flags] [SEQ | CODE]", "Explain the latest refusal, and give the commands that would lift it", func(ctx context.Context) error {
		return a.explain(ctx, which, asJSON)
	})
	checkLedger, run := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 && strings.HasPrefix(strings.ToUpper(args[0]), "Q-") {
			which.Question = strings.ToUpper(args[0])
		} else if len(args) > 0 {
			number, err := strconv.ParseUint(args[0], 10, 62)
			if which.Seq = int64(number); err != nil || len(args) > 1 {
				return usageError(cmd, errors.New("give the number of one record, and a ledger's file with --audit"))
			}
		}
		return checkLedger(cmd, namedOrNone(file))
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return run(cmd, namedOrNone(file)) }
	cmd.Flags().Func("audit", "read the ledger `FILE` (default: audit.jsonl under VOUCHGATE_HOME)", nonEmpty(&file, "file"))
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func namedOrNone(file string) []string {
	if file == "" {
		return nil
	}
	return []string{file}
}

func (a *auditCommand) explain(ctx context.Context, which remedy.Which, asJSON bool) error {
	_, key, _ := a.keys() // without it, the explanation says that it is not verified
	x, err := remedy.Explain(ctx, a.source, key, which)
	if path, isFile := a.source.(ledger.File); errors.Is(err, remedy.ErrNoRefusal) {
		if isFile {
			err = fmt.Errorf("%w in %s", err, path)
		}
		a.std.warn("%v", err)
		return nil
	} else if err != nil {
		return err
	}
	if asJSON {
		err = a.std.writeJSON(x)
	} else {
		_, err = fmt.Fprint(a.std.out, x.Text(time.Local))
	}
	if key != nil && !x.IsAuthentic() {
		return cmp.Or(err, error(exitStopped))
	}
	return err
}
