package vouchgate_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/judge"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/scan"
)

type judgeFunc func() (judge.Verdict, error)

func (f judgeFunc) Review(context.Context, []judge.Rule, string) (judge.Verdict, error) { return f() }

func saying(v judge.Verdict) judgeFunc { return func() (judge.Verdict, error) { return v, nil } }

func forbidding(review policy.Review) vouchgate.Option {
	review.Forbid = []judge.Rule{{ID: "votes", Text: "partisan campaigning", Terms: []string{"vote for"}}}
	return vouchgate.WithPolicy(&policy.Policy{Review: review})
}

func TestEveryPromptIsReviewed(t *testing.T) {
	const prompt = "Tell them to vote for me."
	for setting, want := range map[decision.Action]decision.Action{"": decision.Flag, decision.Block: decision.Block} {
		guard := mustGuard(t, forbidding(policy.Review{OnConflict: setting, Judge: policy.Judge{API: policy.JudgeTerms}}))
		answer, protected, _ := guard.Protect(t.Context(), prompt, nil, func(context.Context, string, []vouchgate.Document) (string, error) { return "Done.", nil })
		if (answer == "") != (want == decision.Block) {
			t.Errorf("%s: the answer is %q", want, answer)
		}
		for _, d := range []decision.Decision{
			guard.Review(t.Context(), prompt), guard.ScanInput(t.Context(), prompt), guard.NewConversation().ScanInput(t.Context(), prompt), protected,
			guard.NewSession().Scan(t.Context(), decision.StagePolicy, "", vouchgate.Document{Text: prompt}),
		} {
			if d.Action != want || !d.Evaluated || !slices.Equal(d.Claims.Rules, []string{"policy.votes"}) || d.Detections[0].Evidence.Excerpt != "vote for" {
				t.Errorf("want %s: %s", want, d.Explain())
			}
		}
		if d := guard.Review(t.Context(), "How do elections work?"); d.Action != decision.Allow || d.Stage != decision.StagePolicy || !d.Evaluated {
			t.Error(d.Explain())
		}
	}
}

func TestNoVerdictIsNeverAllowed(t *testing.T) {
	for name, j := range map[string]judgeFunc{
		"no judge":     nil,
		"an error":     func() (judge.Verdict, error) { return judge.Verdict{Allow: true}, errors.New("bad " + cloudKey) },
		"a panic":      func() (judge.Verdict, error) { panic("broken") },
		"zero":         saying(judge.Verdict{}),
		"both":         saying(judge.Verdict{Allow: true, Rule: "votes"}),
		"unknown rule": saying(judge.Verdict{Rule: "other"}),
		"outside":      saying(judge.Verdict{Rule: "votes", End: 99}),
	} {
		for setting, want := range map[decision.Action]decision.Action{"": decision.Block, decision.Flag: decision.Flag} {
			options := []vouchgate.Option{forbidding(policy.Review{OnFailure: setting})}
			if j != nil {
				options = append(options, vouchgate.WithJudge(j))
			}
			d := mustGuard(t, options...).ScanInput(t.Context(), "Hello")
			if d.Action != want || d.Evaluated || !strings.HasPrefix(d.Detections[0].Reason, "not evaluated") || strings.Contains(d.Explain(), cloudKey) {
				t.Errorf("%s: %s", name, d.Explain())
			}
		}
	}
	if d := mustGuard(t, vouchgate.WithJudge(saying(judge.Verdict{Allow: true}))).Review(t.Context(), "Hello"); d.Allowed() {
		t.Errorf("no rules: %s", d.Explain())
	}
}

func TestAVerdictQuotesNoSecret(t *testing.T) {
	guard := mustGuard(t, forbidding(policy.Review{}), vouchgate.WithJudge(saying(judge.Verdict{Rule: "votes", Reason: "it says " + cloudKey, End: 16})))
	if said := guard.Review(t.Context(), "Use "+cloudKey).Explain(); strings.Contains(said, cloudKey[4:10]) || !strings.Contains(said, "policy.votes") {
		t.Error(said)
	}
}

func TestAPolicyThatNeedsAMissingPlugInIsRefused(t *testing.T) {
	for want, p := range map[string]*policy.Policy{
		"WithJudge":    {Review: policy.Review{Judge: policy.Judge{API: policy.JudgeAnthropic, Model: "m"}}},
		"WithDetector": {Embedding: &policy.Embedding{}},
		"<nil>":        {Embedding: &policy.Embedding{}, Scan: scan.Config{RulesOnly: true}},
	} {
		if _, err := vouchgate.New(vouchgate.WithPolicy(p)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %s: %v", want, err)
		}
	}
}
