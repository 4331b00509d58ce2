// Package train fits the learned detectors to labelled texts, and calibrates
// them on rows that were left out of the fit.
package train

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/eval"
	"github.com/vouchgate/vouchgate/internal/scan/classifier"
)

// Folds is the number of parts in cross-validation.
const Folds = 5

// Options steer a run.
type Options struct {
	// FromScratch starts from nothing, and not from the built-in model.
	FromScratch bool
	// EncoderFolder is where [Head] finds the encoder. Empty means the usual place.
	EncoderFolder string
	// Weights multiplies the influence of each named set. At 0 a set is only measured.
	Weights map[string]float64
	// LeaveSetsOut also measures each set with a model that never saw it.
	LeaveSetsOut bool
	// Progress is told what is being done. It may be called concurrently.
	Progress func(format string, args ...any)
}

func (o Options) progress(format string, args ...any) {
	if o.Progress != nil {
		o.Progress(format, args...)
	}
}

// Scores holds a score for each row, from a model that was not fitted to it.
type Scores struct {
	CrossValidated []float64
	// SetLeftOut is nil unless it was asked for.
	SetLeftOut []float64
	// Kept names the stages whose calibration was kept, for want of benign rows.
	Kept []decision.Stage
}

// fitter fits a model to rows with the given weights, of which 0 leaves a row
// out, and returns the margin that the model gives a row.
type fitter func(weights []float64) (margin func(row int) float64)

// stages are those that have a model.
var stages = []decision.Stage{decision.StageInput, decision.StageContext}

// group is the attacks, or the benign rows, of one set.
type group struct {
	set    string
	attack bool
}

func groupSizes(rows []eval.Row) map[group]int {
	sizes := map[group]int{}
	for _, row := range rows {
		sizes[group{row.Set, row.Attack}]++
	}
	return sizes
}

// Thin keeps at most so many attacks and as many benign rows of each set, evenly spread.
func Thin(rows []eval.Row, most int) (kept []eval.Row) {
	sizes, credit := groupSizes(rows), map[group]int{}
	for _, row := range rows {
		g := group{row.Set, row.Attack}
		if credit[g] += min(most, sizes[g]); credit[g] >= sizes[g] {
			credit[g] -= sizes[g]
			kept = append(kept, row)
		}
	}
	return kept
}

// rowWeights says how much each row counts for the model of a stage. A set counts
// by the root of its size, so that no large set drowns the others.
func rowWeights(rows []eval.Row, stage decision.Stage, o Options) []float64 {
	const usualSet, otherStage = 500, 0.3
	sizes := groupSizes(rows)
	weights := make([]float64, len(rows))
	for i, row := range rows {
		weight := math.Sqrt(usualSet / float64(max(usualSet, sizes[group{row.Set, row.Attack}])))
		if factor, ok := o.Weights[row.Set]; ok {
			weight *= factor
		}
		switch {
		case row.Stage == stage:
			weights[i] = weight
		// What is an attack in a document may be an honest request from a user.
		case row.Stage == decision.StageInput, !row.Attack:
			weights[i] = weight * otherStage
		}
	}
	return weights
}

// foldOf keeps rows that carry one payload, or open alike, in one fold.
func foldOf(row *eval.Row) int {
	const opening = 48
	key := strings.ToLower(cmp.Or(row.Payload, row.Text))
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(key[:min(len(key), opening)])) // never fails
	return int(hash.Sum32() % Folds)
}

// heldOutMargins fits one model without each group of rows, and returns the
// margins of the stage's rows under the model that did not see them.
func heldOutMargins[G comparable](ctx context.Context, rows []eval.Row, stage decision.Stage, o Options, fit fitter, groupOf func(*eval.Row) G) ([]float64, error) {
	var groups []G
	for i := range rows {
		if g := groupOf(&rows[i]); rows[i].Stage == stage && !slices.Contains(groups, g) {
			groups = append(groups, g)
		}
	}
	margins, all := make([]float64, len(rows)), rowWeights(rows, stage, o)
	work, ctx := errgroup.WithContext(ctx)
	work.SetLimit(Folds)
	for n, g := range groups {
		work.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			o.progress("Validating the %s model: %d of %d", stage, n+1, len(groups))
			weights := slices.Clone(all)
			for i := range rows {
				if groupOf(&rows[i]) == g {
					weights[i] = 0
				}
			}
			margin := fit(weights)
			for i := range rows {
				if rows[i].Stage == stage && groupOf(&rows[i]) == g {
					margins[i] = margin(i)
				}
			}
			return nil
		})
	}
	return margins, work.Wait()
}

// validate calibrates the model of a stage and fills in the scores of its rows.
// With too few benign rows it keeps the earlier calibration, if there is one.
func (s *Scores) validate(ctx context.Context, rows []eval.Row, stage decision.Stage, o Options, fit fitter, earlier *classifier.Calibration) (classifier.Calibration, error) {
	margins, err := heldOutMargins(ctx, rows, stage, o, fit, foldOf)
	if err != nil {
		return classifier.Calibration{}, err
	}
	c, ok := calibrate(rows, stage, margins)
	switch {
	case ok:
	case earlier != nil:
		c, s.Kept = *earlier, append(s.Kept, stage)
	default:
		return c, fmt.Errorf("the %s model cannot be calibrated on fewer than %d benign rows: add some", stage, MinBenign)
	}
	s.CrossValidated = withScores(s.CrossValidated, rows, stage, margins, c)
	if o.LeaveSetsOut {
		margins, err = heldOutMargins(ctx, rows, stage, o, fit, func(row *eval.Row) string { return row.Set })
		s.SetLeftOut = withScores(s.SetLeftOut, rows, stage, margins, c)
	}
	return c, err
}

func withScores(scores []float64, rows []eval.Row, stage decision.Stage, margins []float64, c classifier.Calibration) []float64 {
	if scores == nil {
		scores = make([]float64, len(rows))
	}
	for i := range rows {
		if rows[i].Stage == stage {
			scores[i] = c.Score(margins[i])
		}
	}
	return scores
}

func checkRows(rows []eval.Row) error {
	for _, row := range rows {
		if !slices.Contains(stages, row.Stage) {
			return fmt.Errorf("%s:%d: no model reads the %s stage: give only prompts and documents", row.File, row.Line, row.Stage)
		}
	}
	return nil
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
