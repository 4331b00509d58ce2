package engine

import (
	"context"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/scan/cut"
	"github.com/vouchgate/vouchgate/scan"
)

// maxCutRounds bounds how often a text is cut and scanned again.
const maxCutRounds = 4

// rewrite changes one string of a message. Field is its key in structured data, or "".
type rewrite = func(field, text string) string

// planRemoval returns the rewrite that takes the planted sentences out of a blocked text, or nil if
// it must be withheld. It trusts no plan: reread returns what the model would really get, and that is scanned.
func (g *Guard) planRemoval(ctx context.Context, text Document, d decision.Decision, reread func(rewrite) string) rewrite {
	var plans []cut.Plan
	remove := func(_, text string) string {
		for _, plan := range plans {
			text = plan.Apply(text)
		}
		return text
	}
	for len(plans) < maxCutRounds && d.Evaluated && d.Action != decision.Allow {
		plan, located := cut.Sentences(text.Text, mostPrecise(d.Detections))
		if !located {
			break
		}
		plans = append(plans, plan)
		rest := reread(remove)
		if rest == text.Text {
			break
		}
		text.Text, text.Layout = rest, nil // its offsets no longer hold
		d, _ = g.inspect(ctx, decision.StageContext, text)
	}
	if d.Action == decision.Block {
		return nil
	}
	return remove
}

// mostPrecise leaves a model's detections for a later round, if there are others: they span honest sentences too.
func mostPrecise(detections []decision.Detection) []decision.Detection {
	precise := slices.DeleteFunc(slices.Clone(detections), func(f decision.Detection) bool { return f.Family == scan.FamilyLearned })
	if len(precise) == 0 {
		return detections
	}
	return precise
}
