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
	r := protectedRequest{guard: g}
	// Deferred, so that the request is on record even if the model panics.
	defer func() {
		slices.SortStableFunc(r.verdict.Detections, func(a, b decision.Detection) int { return cmp.Compare(b.Score, a.Score) })
		g.conclude(ctx, &r.verdict, digest(strings.Join(r.subjects, "\n")))
		d = r.verdict
	}()

	r.inspect(ctx, decision.StageInput, Document{Text: prompt}, "prompt")
	for i, doc := range documents {
		r.inspect(ctx, decision.StageContext, doc, "document "+strconv.Itoa(i+1))
	}
	if !r.allowed() {
		return "", d, nil
	}
	if answer, err = model(ctx, prompt, documents); err != nil {
		return "", d, err
	}
	r.inspect(ctx, decision.StageOutput, Document{Text: answer}, "answer")
	if !r.allowed() {
		return "", d, nil
	}
	return answer, d, nil
}

// protectedRequest gathers the scans of one request into one decision.
type protectedRequest struct {
	guard    *Guard
	verdict  decision.Decision
	subjects []string
}

func (r *protectedRequest) inspect(ctx context.Context, stage decision.Stage, doc Document, name string) {
	d, subject := r.guard.examine(ctx, stage, doc)
	for i := range d.Detections {
		evidence := &d.Detections[i].Evidence
		evidence.Source = cmp.Or(evidence.Source, name)
	}
	r.subjects = append(r.subjects, subject)
	if len(r.subjects) == 1 {
		r.verdict = d
		return
	}
	v := &r.verdict
	if stronger := decision.Stronger(v.Action, d.Action); stronger != v.Action || stronger == decision.Allow {
		v.Action, v.Stage = stronger, stage
	}
	v.RiskScore = max(v.RiskScore, d.RiskScore)
	v.Evaluated = v.Evaluated && d.Evaluated
	v.Detections = append(v.Detections, d.Detections...)
	for _, layer := range d.Layers {
		if !slices.Contains(v.Layers, layer) {
			v.Layers = append(v.Layers, layer)
		}
	}
}

func (r *protectedRequest) allowed() bool { return r.verdict.Allowed() || r.guard.Observing() }
