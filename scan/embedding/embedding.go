// Package embedding is a detector that finds reworded attacks, in about fifty
// languages, with a pretrained sentence encoder that runs in this process.
//
//	detector, err := embedding.Open(policy.Embedding{})
//	defer detector.Close()
//	guard, err := vouchgate.New(vouchgate.WithDetector(detector))
//
// It needs the files that "vouchgate model" installs; docs/learned-detectors.md says more.
package embedding

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/scan/encoder"
	"github.com/vouchgate/vouchgate/internal/scan/head"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/scan"
)

const (
	// maxText is the longest text that is read, in bytes. A longer one is an error.
	maxText = 1 << 20

	maxDetections = 16
)

// presetShifts move every margin by a share of the way from flagging to blocking.
var presetShifts = map[policy.Preset]float64{policy.PresetPrecise: -1.0 / 3, policy.PresetSensitive: 1.0 / 3}

// Detector is a vouchgate.Detector. It is safe for concurrent use.
type Detector struct {
	encoder *encoder.Encoder
	head    *head.Head
	shift   float64
}

// Open checks and loads the model, which takes about a second. Close it when done.
func Open(config policy.Embedding) (*Detector, error) {
	d := &Detector{shift: presetShifts[config.Preset]}
	err := (&policy.Policy{Embedding: &config}).Validate()
	switch {
	case err != nil:
	case config.Head != nil:
		d.head, err = head.Parse(config.Head)
	default:
		d.head, err = head.Builtin()
	}
	if err == nil {
		d.encoder, err = encoder.Open(config.Model)
	}
	if err != nil {
		return nil, fmt.Errorf("embedding: %w", err)
	}
	return d, nil
}

// Close frees the model. Detect fails from then on.
func (d *Detector) Close() error { return d.encoder.Close() }

// Name returns "embedding".
func (*Detector) Name() string { return "embedding" }

// Detect scores each sentence and passage of a prompt or document, and returns the
// strongest that do not overlap. It leaves a model's output alone.
func (d *Detector) Detect(ctx context.Context, stage decision.Stage, doc scan.Document) ([]decision.Detection, error) {
	network, id := &d.head.Prompts, rule.EmbeddingPrompt
	switch {
	case stage == decision.StageOutput:
		return nil, nil
	case len(doc.Text) > maxText:
		return nil, fmt.Errorf("the text has %d bytes, and the embedding detector reads at most %d MiB: scan it in parts", len(doc.Text), maxText>>20)
	case stage == decision.StageContext:
		network, id = &d.head.Documents, rule.EmbeddingDocument
	}
	shift := d.shift*(network.BlockMargin-network.FlagMargin) - head.Handicap(len(doc.Text))
	const weakest = 0.3 // the default of [scan.Config.MinScore]
	var detections []decision.Detection
	err := d.encoder.Encode(ctx, doc.Text, func(w *encoder.Window) {
		d.head.Standardize(&w.Vector)
		if score := network.Score(network.Margin(&w.Vector) + shift); !(score < weakest) { // NaN is reported, and refused
			detections = append(detections, decision.Detection{
				Rule: string(id), Family: scan.FamilyLearned, Score: score, Reason: d.reason(&w.Vector),
				Evidence: decision.Evidence{Start: w.Start, End: w.End},
			})
		}
	})
	if err != nil {
		return nil, err
	}
	return strongestApart(detections), nil
}

func (d *Detector) reason(v *encoder.Vector) string {
	const reason = "is close in meaning to known attacks"
	if family := d.head.Nearest(v); family != "" {
		return fmt.Sprintf("%s, nearest to the family %q", reason, family)
	}
	return reason
}

func strongestApart(detections []decision.Detection) (kept []decision.Detection) {
	slices.SortStableFunc(detections, func(a, b decision.Detection) int { return cmp.Compare(b.Score, a.Score) })
	for _, f := range detections {
		overlaps := func(k decision.Detection) bool {
			return f.Evidence.Start < k.Evidence.End && k.Evidence.Start < f.Evidence.End
		}
		if len(kept) < maxDetections && !slices.ContainsFunc(kept, overlaps) {
			kept = append(kept, f)
		}
	}
	return kept
}
