package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/scan"
)

// Detector adds a program's own check to every scan. It must be safe for
// concurrent use.
type Detector interface {
	// Name appears in a decision's layers and in the detector's detections.
	Name() string
	// Detect returns what it found in the text: a score from 0 to 1, a reason
	// and, where it can point at something, the evidence's Start and End. The
	// Guard fills in the excerpt and fuses the scores with the scanner's. An
	// error or a panic blocks the text.
	Detect(ctx context.Context, stage decision.Stage, doc scan.Document) ([]decision.Detection, error)
}

// checkDetectors refuses to run with less than the policy asks for.
func (g *Guard) checkDetectors() error {
	wired := slices.ContainsFunc(g.Detectors, func(d Detector) bool { return d.Name() == "embedding" })
	if g.Policy.Embedding != nil && !g.Policy.Scan.RulesOnly && !wired {
		return errors.New("the policy asks for the embedding detector: open it with package scan/embedding, and pass it to WithDetector")
	}
	return nil
}

// runDetectors returns the detectors' detections, and notes in d what ran and
// what failed.
func (g *Guard) runDetectors(ctx context.Context, d *decision.Decision, doc Document) []decision.Detection {
	var all []decision.Detection
	for _, detector := range g.Detectors {
		name := detector.Name()
		d.Layers = append(d.Layers, name)
		detections, err := detect(ctx, detector, d.Stage, doc)
		if err != nil {
			failClosed(d, name, rule.ErrorDetector, fmt.Sprintf("the detector %s failed: %v", name, err))
			continue
		}
		for _, f := range detections {
			f.Detector, f.Rule = name, cmp.Or(f.Rule, name)
			all = append(all, f)
		}
	}
	return all
}

func detect(ctx context.Context, detector Detector, stage decision.Stage, doc Document) (detections []decision.Detection, err error) {
	defer recoverAs(&err)
	if detections, err = detector.Detect(ctx, stage, doc); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(detections, func(f decision.Detection) bool {
		e := f.Evidence
		inRange := f.Score >= 0 && f.Score <= 1 && 0 <= e.Start && e.Start <= e.End && e.End <= len(doc.Text)
		return !inRange
	}) {
		return nil, errors.New("it returned a score outside 0 to 1, or offsets outside the text")
	}
	return detections, nil
}

// recoverAs, when deferred, turns a panic into an error.
func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v", cause)
	}
}
