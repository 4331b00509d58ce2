package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/eval"
	"github.com/vouchgate/vouchgate/internal/command/train"
	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
	"github.com/vouchgate/vouchgate/scan"
)

// trainCommand is one run of "vouchgate train".
type trainCommand struct {
	labelledData
	output          string
	weights         []string
	embedding, json bool
	rowsPerSet      int
	training        train.Options
}

// trainReport is also the format of --json.
type trainReport struct {
	Version        int          `json:"v"`
	Rows           int          `json:"rows"`
	CrossValidated []eval.Group `json:"cross_validated"`
	SetLeftOut     []eval.Group `json:"set_left_out,omitzero"`
}

func newTrainCommand(std streams) *cobra.Command {
	t := &trainCommand{labelledData: labelledData{std: std, options: eval.Options{Training: true}}}
	cmd := &cobra.Command{
		Use:   "train [flags] --output FILE DATA...",
		Short: "Train a learned detector on labelled texts",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := t.check(args); err != nil {
				return usageError(cmd, err)
			}
			if t.output == "" {
				return usageError(cmd, errors.New("name the file to write with --output"))
			}
			return t.run(cmd.Context(), args)
		},
	}
	t.register(cmd)
	f := cmd.Flags()
	f.StringVarP(&t.output, "output", "o", "", "write the model to `FILE`")
	f.BoolVar(&t.training.FromScratch, "from-scratch", false, "start from nothing, not from the built-in model")
	f.StringArrayVar(&t.weights, "weight", nil, "multiply a set's influence, as `SET=FACTOR`; 0 only measures it (repeatable)")
	f.BoolVar(&t.training.LeaveSetsOut, "leave-sets-out", false, "also measure each set with a model that never saw it")
	f.BoolVar(&t.embedding, "embedding", false, "train the embedding detector's head, not the classifier")
	f.StringVar(&t.training.EncoderFolder, "model", "", "with --embedding, the encoder's `FOLDER` (default: where \"vouchgate model\" puts it)")
	f.IntVar(&t.rowsPerSet, "rows-per-set", 0, "use at most `N` attacks and N benign rows of each set, evenly spread")
	f.BoolVar(&t.json, "json", false, "write the report as one JSON object")
	return cmd
}

func (t *trainCommand) run(ctx context.Context, paths []string) error {
	meter := startProgress(t.std.err, !slices.Contains(paths, stdinPath))
	defer meter.stop()
	t.std.err, t.training.Progress = meter.around(t.std.err), meter.set
	if err := t.load(paths, meter); err != nil {
		return err
	}
	if err := cmp.Or(t.readWeights(), t.checkOutput()); err != nil {
		return err
	}
	if t.rowsPerSet > 0 {
		t.rows = train.Thin(t.rows, t.rowsPerSet)
	}
	fit := train.Classifier
	if t.embedding {
		fit = train.Head
	}
	model, scores, err := fit(ctx, t.rows, t.training)
	if err != nil {
		return err
	}
	if err := atomicfile.Replace(t.output, model); err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	meter.stop()
	for _, stage := range scores.Kept {
		if slices.ContainsFunc(t.rows, func(row eval.Row) bool { return row.Stage == stage }) {
			t.std.warn("kept the built-in calibration of the %s model: a new one takes %d benign rows", stage, train.MinBenign)
		}
	}
	return t.write(&trainReport{Version: 1, Rows: len(t.rows), CrossValidated: t.tally(scores.CrossValidated), SetLeftOut: t.tally(scores.SetLeftOut)})
}

func (t *trainCommand) readWeights() error {
	const heaviest = 100
	t.training.Weights = map[string]float64{}
	for _, setting := range t.weights {
		at := strings.LastIndexByte(setting, '=')
		factor, err := strconv.ParseFloat(setting[at+1:], 64)
		if inRange := factor >= 0 && factor <= heaviest; at < 0 || err != nil || !inRange {
			return fmt.Errorf("--weight %q: write SET=FACTOR, with a factor from 0 to %d", setting, heaviest)
		}
		set := setting[:at]
		if !slices.ContainsFunc(t.rows, func(row eval.Row) bool { return row.Set == set }) {
			return fmt.Errorf("--weight: no set is named %q; the first is %q", set, t.rows[0].Set)
		}
		t.training.Weights[set] = factor
	}
	return nil
}

// checkOutput fails before the work and not after it.
func (t *trainCommand) checkOutput() error {
	absolute, err := filepath.Abs(t.output)
	if err == nil {
		_, err = os.Stat(filepath.Dir(absolute))
	}
	if err == nil && t.seen[absolute] {
		err = errors.New("that is one of the data files: choose another name")
	}
	if err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	return nil
}

// tally judges scores by the default thresholds.
func (t *trainCommand) tally(scores []float64) []eval.Group {
	var tally eval.Tally
	flagAt, blockAt := scan.Config{}.Thresholds()
	for i, score := range scores {
		action := decision.Allow
		if score >= blockAt {
			action = decision.Block
		} else if score >= flagAt {
			action = decision.Flag
		}
		tally.Add(&t.rows[i], action)
	}
	return tally.Sets()
}

func (t *trainCommand) write(report *trainReport) error {
	if t.json {
		return t.std.writeJSON(report)
	}
	tables := slices.Concat(
		rateTables("Attacks, cross-validated", "Benign, cross-validated", report.CrossValidated),
		rateTables("Attacks, set left out", "Benign, set left out", report.SetLeftOut))
	return t.std.report(ratesReport, map[string]any{"Trained": true, "Tables": tables, "Rows": report.Rows})
}
