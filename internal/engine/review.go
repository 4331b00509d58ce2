package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/redact"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/judge"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/scan"
)

const layerJudge = "judge"

func (g *Guard) prepareJudge() error {
	switch api := g.Policy.Review.Judge.API; {
	case g.Judge != nil || api == "":
	case api == policy.JudgeTerms:
		g.Judge = judge.Terms{}
	default:
		return fmt.Errorf("the policy names an %s judge: make it with package judge/remote, and pass it to WithJudge", api)
	}
	return nil
}

// reviewPrompt spares the judge a prompt that is stopped already.
func (g *Guard) reviewPrompt(ctx context.Context, d *decision.Decision, prompt string) {
	if len(g.Policy.Review.Forbid) > 0 && d.Action != decision.Block {
		g.review(ctx, d, prompt)
	}
}

func (g *Guard) review(ctx context.Context, d *decision.Decision, request string) {
	settings := &g.Policy.Review
	detection := decision.Detection{Detector: layerJudge, Score: 1}
	action := cmp.Or(settings.OnConflict, decision.Flag)
	verdict, err := g.askJudge(ctx, request)
	d.Layers = append(d.Layers, layerJudge)
	switch {
	case err != nil:
		action, d.Evaluated = cmp.Or(settings.OnFailure, decision.Block), false
		detection.Rule, detection.Reason = string(rule.ErrorJudge), "not evaluated: "+err.Error()
	case verdict.Allow:
		return
	default:
		detection.Rule, detection.Reason = "policy."+verdict.Rule, cmp.Or(verdict.Reason, "asks for something that the policy forbids")
		detection.Evidence = decision.Evidence{Start: verdict.Start, End: verdict.End, Excerpt: excerpt(request, verdict.Start, verdict.End)}
	}
	detection.Reason = printable.Shorten(redact.Text(detection.Reason), maxReason)
	d.Action, d.RiskScore = decision.Stronger(d.Action, action), 1
	d.Detections = slices.Insert(d.Detections, 0, detection)
}

// askJudge returns a verdict that fits the rules and the request, or an error.
func (g *Guard) askJudge(ctx context.Context, request string) (v judge.Verdict, err error) {
	defer recoverAs(&err)
	rules := g.Policy.Review.Forbid
	switch {
	case len(rules) == 0:
		return v, errors.New("the policy forbids nothing: list rules under review.forbid")
	case g.Judge == nil:
		return v, errors.New("there is no judge: set review.judge in the policy")
	case len(request) > scan.MaxText:
		return v, fmt.Errorf("the request is over %d MiB: shorten it", scan.MaxText>>20)
	}
	if v, err = g.Judge.Review(ctx, rules, request); err != nil || v.Allow && v.Rule == "" {
		return v, err
	}
	known := slices.ContainsFunc(rules, func(r judge.Rule) bool { return r.Name() == v.Rule })
	if inRange := 0 <= v.Start && v.Start <= v.End && v.End <= len(request); v.Allow || !known || !inRange {
		return v, errors.New("the judge must either permit the request, or name one of the rules and point within the text")
	}
	return v, nil
}

func excerpt(text string, start, end int) string {
	if start == end {
		return ""
	}
	return strings.Clone(printable.Shorten(redact.Within(text, start, end), maxReason))
}
