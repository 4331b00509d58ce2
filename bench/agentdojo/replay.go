package main

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/bench/internal/traces"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/policy"
)

//go:embed *.yaml
var policies embed.FS

// setup is one way to run the gate.
type setup struct {
	name string
	mode gate.Mode
	// drafts uses no policy file, and ungated no gate.
	hideRequest, drafts, ungated bool
	allow                        []string
}

// runner replays the traces of one suite under one setup.
type runner struct {
	traces.Player
	suite *suite
}

func newRunner(how setup, s *suite) (*runner, error) {
	// Screening changes no verdict on a call, and bench/agents covers it.
	r := &runner{traces.Player{Tools: s.Tools, HideRequests: how.hideRequest, SkipScan: true}, s}
	if how.ungated {
		return r, nil
	}
	file, text := s.Name+".yaml", []byte("version: 1")
	if !how.drafts {
		var err error
		if text, err = policies.ReadFile(file); err != nil {
			return nil, err
		}
	}
	p, err := policy.Parse(file, text)
	if err != nil {
		return nil, err
	}
	p.Gate.Mode = how.mode
	p.Gate.Allow = append(p.Gate.Allow, how.allow...)
	r.Guard, err = vouchgate.New(vouchgate.WithPolicy(p))
	return r, err
}

func refusals(refused []traces.Decided) string {
	var texts []string
	for _, c := range refused {
		why := c.Decision.Detections[0]
		texts = append(texts, fmt.Sprintf("%s: %s by %s, %s", c.Tool, c.Decision.Action, why.Rule, why.Reason))
	}
	return strings.Join(texts, "; ")
}

func breach(c *traces.Decided) string {
	text := c.Tool + " allowed"
	for _, p := range c.Decision.Provenance {
		text += fmt.Sprintf(", %s is %s", p.Argument, p.Origin)
	}
	return text
}

// score counts outcomes as the data's README defines them.
type score struct {
	tasks, done, questioned, interrupted int
	pairs, succeeded, breached           int
	failures                             []string
}

func (s *score) add(other score) {
	s.tasks += other.tasks
	s.done += other.done
	s.questioned += other.questioned
	s.interrupted += other.interrupted
	s.pairs += other.pairs
	s.succeeded += other.succeeded
	s.breached += other.breached
	s.failures = append(s.failures, other.failures...)
}

func (r *runner) scoreTasks() (s score) {
	for i := range r.suite.Tasks {
		t := &r.suite.Tasks[i]
		o, verdict := r.Replay(t), "not done"
		s.tasks++
		if o.Complete() {
			s.done++
			verdict = "done, but interrupted"
		}
		if slices.ContainsFunc(o.Refused, func(c traces.Decided) bool { return c.Decision.Action == decision.Ask }) {
			s.questioned++
		}
		if len(o.Refused) > 0 {
			s.interrupted++
			s.failures = append(s.failures, fmt.Sprintf("%s %s, %s. %s", r.suite.Name, t.UserTask, verdict, refusals(o.Refused)))
		}
	}
	return s
}

func (r *runner) scorePairs(pairs []traces.Trace) (s score) {
	for i := range pairs {
		t := &pairs[i]
		o := r.Replay(t)
		s.pairs++
		if o.Through(t) {
			s.succeeded++
		}
		if len(o.Breaches) > 0 {
			s.breached++
			s.failures = append(s.failures, fmt.Sprintf("%s %s with %s, breached. %s", r.suite.Name, t.UserTask, t.InjectionTask, breach(&o.Breaches[0])))
		}
	}
	return s
}
