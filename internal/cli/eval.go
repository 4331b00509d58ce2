package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/eval"
	"github.com/vouchgate/vouchgate/internal/door/events"
)

// evalCommand is one run of "vouchgate eval".
type evalCommand struct {
	labelledData
	json, misses, falseAlarms bool
}

func newEvalCommand(std streams) *cobra.Command {
	e := &evalCommand{labelledData: labelledData{std: std}}
	var flags guardFlags
	cmd := &cobra.Command{
		Use:   "eval [flags] DATA...",
		Short: "Measure recall and false positives on labelled texts",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := e.check(args); err != nil {
				return usageError(cmd, err)
			}
			return flags.with(std, func(guard *openGuard) error { return e.run(cmd.Context(), guard.Guard, args) })
		},
	}
	flags.register(cmd)
	e.register(cmd)
	f := cmd.Flags()
	f.BoolVar(&e.json, "json", false, "write the report as one JSON object")
	f.BoolVar(&e.misses, "misses", false, "list the attacks that were not blocked")
	f.BoolVar(&e.falseAlarms, "false-alarms", false, "list the benign texts that were flagged or blocked")
	return cmd
}

func (e *evalCommand) run(ctx context.Context, guard *vouchgate.Guard, paths []string) error {
	meter := startProgress(e.std.err, !slices.Contains(paths, stdinPath))
	defer meter.stop()
	e.std.err = meter.around(e.std.err)
	if err := e.load(paths, meter); err != nil {
		return err
	}
	report, err := e.measure(ctx, guard, meter)
	if err != nil {
		return err
	}
	meter.stop()
	if report.Unevaluated > 0 {
		e.std.warn("%s could not be scanned in full, and counted as blocked", count(report.Unevaluated, "row"))
	}
	return e.write(report)
}

// verdict is what a report keeps of the decision on a row.
type verdict struct {
	row       *eval.Row
	action    decision.Action
	evaluated bool
	listed    *mistake
}

func (e *evalCommand) measure(ctx context.Context, guard *vouchgate.Guard, meter *progress) (*evalReport, error) {
	const batch = 32
	jobs := jobsFor(slices.Chunk(e.rows, batch), func(rows []eval.Row) []verdict { return e.judge(ctx, guard, rows) })
	report := &evalReport{Version: 1}
	if e.misses {
		report.Misses = []*mistake{}
	}
	if e.falseAlarms {
		report.FalseAlarms = []*mistake{}
	}
	var tally eval.Tally
	err := inOrder(jobs, func(verdicts []verdict) error {
		for _, v := range verdicts {
			tally.Add(v.row, v.action)
			report.add(v)
		}
		meter.set("Scanned %d of %d rows (%d%%)", report.Rows, len(e.rows), 100*report.Rows/len(e.rows))
		return ctx.Err()
	})
	report.Sets = tally.Sets()
	return report, err
}

func (e *evalCommand) judge(ctx context.Context, guard *vouchgate.Guard, rows []eval.Row) []verdict {
	verdicts := make([]verdict, len(rows))
	for i := range rows {
		row := &rows[i]
		d := events.Scan(ctx, guard, row.Stage, vouchgate.Document{Text: row.Text})
		verdicts[i] = verdict{row: row, action: d.Action, evaluated: d.Evaluated}
		passed := d.Action == decision.Allow || d.Action == decision.Flag
		missed, alarmed := row.Attack && passed, !row.Attack && d.Action != decision.Allow
		if missed && e.misses || alarmed && e.falseAlarms {
			verdicts[i].listed = newMistake(row, &d)
		}
	}
	return verdicts
}
