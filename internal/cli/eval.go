package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/eval"
	"github.com/vouchgate/vouchgate/internal/events"
)

// evalCommand is one run of "vouchgate eval".
type evalCommand struct {
	std                       streams
	options                   eval.Options
	splits                    []string
	json, misses, falseAlarms bool

	rows       []eval.Row
	seen       map[string]bool // files, by absolute path
	unreadable bool
}

func newEvalCommand(std streams) *cobra.Command {
	e := &evalCommand{std: std, seen: map[string]bool{}}
	var flags guardFlags
	cmd := &cobra.Command{
		Use:   "eval [flags] DATA...",
		Short: "Measure recall and false positives on labelled texts",
		Long: `Eval scans labelled texts and reports, for each set and language, how many attacks
and how many benign texts were blocked or flagged, with 95% intervals.

DATA is a JSON Lines or CSV file, a folder of them, or - for standard input. Each
file is a set. A row has:
  text    what to scan
  label   1, true or attack; 0, false or benign
  kind    prompt (the default), document or output
  lang    a language (optional)

Exit status: 0 measured, 2 a file or a row was not understood.`,
		Example: `  vouchgate eval traffic.csv --misses --false-alarms
  vouchgate eval --split val data/
  vouchgate eval --text-column question --all benign support.jsonl`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, errors.New("name a file or folder of labelled texts"))
			}
			for _, err := range []error{checkStage(e.options.Stage), e.options.Validate()} {
				if err != nil {
					return usageError(cmd, err)
				}
			}
			return flags.with(std, func(guard *openGuard) error { return e.run(cmd.Context(), guard.Guard, args) })
		},
	}
	flags.register(cmd)
	registerRulesOnly(cmd)
	f, o := cmd.Flags(), &e.options
	f.StringSliceVar(&e.splits, "split", nil, "read only files with `WORD` in their name, such as val (repeatable)")
	f.BoolVar(&e.json, "json", false, "write the report as one JSON object")
	f.BoolVar(&e.misses, "misses", false, "list the attacks that were not blocked")
	f.BoolVar(&e.falseAlarms, "false-alarms", false, "list the benign texts that were flagged or blocked")
	f.StringVar((*string)(&o.Stage), "stage", "", "scan every row at `STAGE`, whatever its kind: input, context or output")
	f.StringVar(&o.TextColumn, "text-column", "", "`NAME` of the column or key that holds the text")
	f.StringVar(&o.LabelColumn, "label-column", "", "`NAME` of the one that holds the label")
	f.StringVar(&o.KindColumn, "kind-column", "", "`NAME` of the one that holds the kind")
	f.StringVar(&o.LangColumn, "lang-column", "", "`NAME` of the one that holds the language")
	f.StringVar(&o.SetColumn, "set-column", "", "divide each file into sets by the column `NAME`")
	f.StringArrayVar(&o.AttackLabels, "attack-label", nil, "a `LABEL` that marks an attack (repeatable)")
	f.StringArrayVar(&o.BenignLabels, "benign-label", nil, "a `LABEL` that marks a benign text (repeatable)")
	f.StringVar(&o.All, "all", "", "give every row this `LABEL`: attack or benign")
	f.StringVar(&o.Encoding, "encoding", "", "code `PAGE` of files that are not Unicode, such as windows-1252")
	return cmd
}

func (e *evalCommand) run(ctx context.Context, guard *vouchgate.Guard, paths []string) error {
	meter := startProgress(e.std.err, !slices.Contains(paths, stdinPath))
	defer meter.stop()
	e.std.err = meter.around(e.std.err)
	for _, path := range paths {
		e.loadPath(path, meter)
	}
	switch {
	case e.unreadable:
		return errors.New("nothing was measured, since rates on part of the data would mislead")
	case len(e.rows) == 0 && len(e.splits) > 0:
		return fmt.Errorf("no data file has %s as a word of its name: check --split", strings.Join(e.splits, " or "))
	case len(e.rows) == 0:
		return errors.New("found no data: a folder is searched for .jsonl, .ndjson, .csv and .tsv files")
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

func (e *evalCommand) loadPath(path string, meter *progress) {
	files := []string{path}
	info, err := os.Stat(path)
	inFolder := path != stdinPath && err == nil && info.IsDir()
	e.options.TrustLabels = !inFolder && (e.options.LabelColumn != "" || e.options.All != "")
	if inFolder {
		var others []string
		files, others, err = eval.Find(path, e.splits...)
		e.complain(err)
		for _, other := range others {
			e.std.warn("skipped %s: not a JSON Lines or CSV file by its name; name it to read it", other)
		}
	} else if err == nil && !eval.InSplit(path, e.splits) {
		e.std.warn("skipped %s: not in --split", path)
		return
	}
	for _, file := range files {
		meter.set("Reading %s", file)
		if err := e.loadFile(file); inFolder && errors.Is(err, eval.ErrEntityLabels) {
			e.std.warn("skipped %v", err)
		} else {
			e.complain(err)
		}
	}
}

// loadFile reads a file once, however often it is named: rows counted twice
// would narrow the intervals.
func (e *evalCommand) loadFile(path string) error {
	absolute, err := filepath.Abs(path)
	if err != nil || e.seen[absolute] {
		return err
	}
	in, err := e.std.openInput(path)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }() // only read
	rows, err := eval.Read(in, displayName(path), e.options)
	e.rows, e.seen[absolute] = append(e.rows, rows...), err == nil
	return err
}

func (e *evalCommand) complain(err error) {
	if err == nil {
		return
	}
	e.unreadable = true
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = readError(failed.Path, err)
	}
	problems := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		problems = joined.Unwrap()
	}
	for _, problem := range problems {
		e.std.warn("%v", problem)
	}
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
	jobs := func(yield func(func() []verdict) bool) {
		for rows := range slices.Chunk(e.rows, batch) {
			if !yield(func() []verdict { return e.judge(ctx, guard, rows) }) {
				return
			}
		}
	}
	report := e.newReport()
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
		if row.Attack && passed && e.misses || !row.Attack && d.Action != decision.Allow && e.falseAlarms {
			verdicts[i].listed = newMistake(row, &d)
		}
	}
	return verdicts
}
