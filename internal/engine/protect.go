package engine

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/scan"
)

// Model answers a prompt, given the documents that were retrieved for it.
type Model func(ctx context.Context, prompt string, documents []scan.Document) (string, error)

// Protect scans what goes into a model and what comes out, under one decision.
func (g *Guard) Protect(ctx context.Context, prompt string, documents []Document, model Model) (answer string, d decision.Decision, err error) {
	var subjects []string
	// Deferred, so that the request is on record even if the model panics.
	defer func() {
		slices.SortStableFunc(d.Detections, func(a, b decision.Detection) int { return cmp.Compare(b.Score, a.Score) })
		g.conclude(ctx, &d, digest(strings.Join(subjects, "\n")))
	}()
	d = decision.Decision{Action: decision.Allow, Evaluated: true}
	passes := func(stage decision.Stage, doc Document, name string) bool {
		part, subject := g.examine(ctx, stage, doc)
		subjects = append(subjects, subject)
		addPart(&d, &part, name)
		return d.Allowed() || g.Observing()
	}

	allowed := passes(decision.StageInput, Document{Text: prompt}, "prompt")
	for i, doc := range documents {
		allowed = passes(decision.StageContext, doc, "document "+strconv.Itoa(i+1))
	}
	if !allowed {
		return "", d, nil
	}
	answer, err = model(ctx, prompt, documents)
	if err != nil || !passes(decision.StageOutput, Document{Text: answer}, "answer") {
		return "", d, err
	}
	return answer, d, nil
}

// addPart gathers the scan of one of a request's texts into its decision.
func addPart(d, part *decision.Decision, name string) {
	if stronger := decision.Stronger(d.Action, part.Action); stronger != d.Action || stronger == decision.Allow {
		d.Action, d.Stage = stronger, part.Stage
	}
	d.RiskScore = max(d.RiskScore, part.RiskScore)
	d.Evaluated = d.Evaluated && part.Evaluated
	for _, f := range part.Detections {
		f.Evidence.Source = cmp.Or(f.Evidence.Source, name)
		d.Detections = append(d.Detections, f)
	}
	for _, layer := range part.Layers {
		if !slices.Contains(d.Layers, layer) {
			d.Layers = append(d.Layers, layer)
		}
	}
}
