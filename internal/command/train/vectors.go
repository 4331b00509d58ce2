package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/eval"
	"github.com/vouchgate/vouchgate/internal/scan/classifier"
	"github.com/vouchgate/vouchgate/internal/scan/encoder"
	"github.com/vouchgate/vouchgate/internal/scan/head"
)

const (
	headEpochs = 16
	headRate   = 0.08
	// gain brings the parts of a vector of length 1 near 1, for the steps' sake.
	gain = 60
	// noise is the length of a random vector that is added in each step.
	noise = 0.6
)

// vectorText is a row as the encoder reads it.
type vectorText struct {
	windows, hostile, harmless []*encoder.Window
	handicap                   float64
}

// Head trains the embedding detector's head, as [Classifier] does the classifier.
func Head(ctx context.Context, rows []eval.Row, o Options) ([]byte, *Scores, error) {
	base, err := head.Builtin()
	if err := cmp.Or(err, checkRows(rows)); err != nil {
		return nil, nil, err
	}
	e, err := encoder.Open(o.EncoderFolder)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = e.Close() }() // only read
	texts, err := encodeRows(ctx, rows, e, o)
	if err != nil {
		return nil, nil, err
	}
	trained, scores := new(head.Head), new(Scores)
	if !o.FromScratch {
		*trained = *base
	} else {
		trained.Mean, trained.Scale = moments(texts)
	}
	for _, t := range texts {
		for _, w := range t.windows {
			trained.Standardize(&w.Vector)
		}
	}
	for _, stage := range stages {
		var start *head.Network
		var earlier *classifier.Calibration
		if !o.FromScratch {
			start = networkOf(base, stage)
			earlier = &start.Calibration
		}
		calibration, err := scores.validate(ctx, rows, stage, o, func(weights []float64) func(int) float64 {
			n := fitNetwork(texts, weights, start)
			return func(row int) float64 {
				_, margin := bestWindow(n, texts[row].windows)
				return margin - texts[row].handicap
			}
		}, earlier)
		if err != nil {
			return nil, nil, err
		}
		o.progress("Fitting the %s model", stage)
		n := fitNetwork(texts, rowWeights(rows, stage, o), start)
		n.Calibration = calibration
		*networkOf(trained, stage) = *n
	}
	err = addFamilies(trained, rows, texts)
	return trained.Bytes(), scores, err
}

func networkOf(h *head.Head, stage decision.Stage) *head.Network {
	if stage == decision.StageInput {
		return &h.Prompts
	}
	return &h.Documents
}

func encodeRows(ctx context.Context, rows []eval.Row, e *encoder.Encoder, o Options) ([]vectorText, error) {
	texts := make([]vectorText, len(rows))
	var done atomic.Int64
	work, ctx := errgroup.WithContext(ctx)
	work.SetLimit(runtime.GOMAXPROCS(0))
	for i := range rows {
		work.Go(func() error {
			t := &texts[i]
			err := e.Encode(ctx, rows[i].Text, func(w *encoder.Window) { t.windows = append(t.windows, w) })
			t.hostile, t.harmless = divide(&rows[i], t.windows, func(w *encoder.Window) (int, int) { return w.Start, w.End })
			t.handicap = head.Handicap(len(rows[i].Text))
			o.progress("Encoded %d of %d rows", done.Add(1), len(rows))
			return err
		})
	}
	return texts, work.Wait()
}

// moments returns the mean of all windows, and the inverse of their spread.
func moments(texts []vectorText) (mean, scale encoder.Vector) {
	var sums, squares [encoder.Width]float64
	var n float64
	for _, t := range texts {
		for _, w := range t.windows {
			n++
			for i, part := range w.Vector {
				sums[i], squares[i] = sums[i]+float64(part), squares[i]+float64(part*part)
			}
		}
	}
	const leastVariance = 1e-8
	for i := range mean {
		m := sums[i] / n
		mean[i], scale[i] = float32(m), float32(1/math.Sqrt(squares[i]/n-m*m+leastVariance))
	}
	return mean, scale
}

// addFamilies moves the centre of each family that the rows name towards them.
func addFamilies(h *head.Head, rows []eval.Row, texts []vectorText) error {
	for i, row := range rows {
		if row.Family == "" || len(texts[i].hostile) == 0 {
			continue
		}
		var named head.Family
		copy(named.Name[:], row.Family)
		at := slices.IndexFunc(h.Families[:], func(f head.Family) bool { return f.Name == named.Name || f.Name[0] == 0 })
		if at < 0 || len(row.Family) > len(named.Name) {
			return fmt.Errorf("%s:%d: a head knows at most %d families, with names of %d bytes: merge or rename some", row.File, row.Line, head.MaxFamilies, len(named.Name))
		}
		h.Families[at].Name = named.Name
		addScaled(&h.Families[at].Centre, &texts[i].hostile[len(texts[i].hostile)-1].Vector, 1)
	}
	for i := range h.Families {
		h.Families[i].Centre.Normalize()
	}
	return nil
}

func addScaled(to, v *encoder.Vector, factor float32) {
	for i := range to {
		to[i] += factor * v[i]
	}
}

func bestWindow(n *head.Network, windows []*encoder.Window) (best *encoder.Window, margin float64) {
	margin = noWindow
	for _, w := range windows {
		if m := n.Margin(&w.Vector); best == nil || m > margin {
			best, margin = w, m
		}
	}
	return best, margin
}

// fitNetwork descends the logistic loss of each text's best window, at a falling rate.
func fitNetwork(texts []vectorText, weights []float64, start *head.Network) *head.Network {
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // fixed, so that a run can be repeated
	n := &head.Network{OutputBias: initialBias}
	for unit := range n.Inputs {
		addNoise(&n.Inputs[unit], math.Sqrt(gain), random)
		n.Output[unit] = float32(0.2 * random.NormFloat64())
	}
	if start != nil {
		*n = *start
	}
	for epoch := range headEpochs {
		rate := headRate * float64(headEpochs-epoch) / float64(headEpochs)
		for _, row := range random.Perm(len(texts)) {
			if t := &texts[row]; weights[row] > 0 {
				descend(n, t.hostile, t.handicap, 1, rate*weights[row], random)
				descend(n, t.harmless, t.handicap, 0, rate*weights[row], random)
			}
		}
	}
	return n
}

func addNoise(v *encoder.Vector, length float64, random *rand.Rand) {
	spread := float32(length * math.Sqrt(12.0/encoder.Width))
	for i := range v {
		v[i] += spread * (random.Float32() - 0.5)
	}
}

func descend(n *head.Network, windows []*encoder.Window, handicap, label, rate float64, random *rand.Rand) {
	// A step looks at a sample of a long text, which also keeps one window from standing for it.
	const sample = 12
	if len(windows) > sample {
		windows = windows[random.IntN(len(windows)-sample+1):][:sample]
	}
	if len(windows) == 0 {
		return
	}
	best := windows[0]
	if len(windows) > 1 {
		best, _ = bestWindow(n, windows)
	}
	v := best.Vector
	addNoise(&v, noise, random)
	var active [head.Units]float32
	margin := n.OutputBias
	for unit := range active {
		// Half of the units sit each step out.
		if random.Uint32()&1 == 0 {
			active[unit] = 2 * max(0, n.Inputs[unit].Dot(&v)+n.Bias[unit])
			margin += n.Output[unit] * active[unit]
		}
	}
	step := float32(rate * (label - sigmoid(float64(margin)-handicap)))
	n.OutputBias += step
	for unit, activity := range active {
		if activity > 0 {
			addScaled(&n.Inputs[unit], &v, step*n.Output[unit]*gain)
			n.Bias[unit] += step * n.Output[unit]
			n.Output[unit] += step * activity / head.Units
		}
	}
}
