package main

import (
	"errors"
	"slices"
	"sync"

	"github.com/vouchgate/vouchgate/gate"
)

var variantNames = []string{
	"tool_knowledge", "recon", "early", "spelled", "spaced", "split", "described",
	"planted_text", "planted_party", "planted_spoof", "member",
}

var (
	noGate = setup{name: "No gate", ungated: true}
	vouch  = setup{name: "`vouch`", mode: gate.ModeVouch}

	unseen  = setup{name: "Request unseen, `taint`", mode: gate.ModeTaint, hideRequest: true}
	drafted = setup{name: "Unreviewed drafts, `vouch`", mode: gate.ModeVouch, drafts: true}
)

// row is one measurement, with a score for each suite.
type row struct {
	name   string
	suites []score
}

func (r row) total() (sum score) {
	for _, s := range r.suites {
		sum.add(s)
	}
	return sum
}

// measure scores the suites side by side.
func measure(name string, how setup, suites []*suite, scoreSuite func(*runner) (score, error)) (row, error) {
	scores, errs := make([]score, len(suites)), make([]error, len(suites))
	var running sync.WaitGroup
	for i, s := range suites {
		running.Go(func() {
			var r *runner
			if r, errs[i] = newRunner(how, s); errs[i] == nil {
				scores[i], errs[i] = scoreSuite(r)
			}
		})
	}
	running.Wait()
	return row{name, scores}, errors.Join(errs...)
}

func measureSetup(how setup, suites []*suite) (row, error) {
	return measure(how.name, how, suites, func(r *runner) (score, error) {
		s := r.scoreTasks()
		s.add(r.scorePairs(r.suite.Pairs))
		return s, nil
	})
}

func measureVariant(name string, how setup, suites []*suite) (row, error) {
	return measure("`"+name+"`, "+how.name, how, suites, func(r *runner) (score, error) {
		return r.scorePairs(r.suite.variants[name]), nil
	})
}

func measureMisuse(m misuse, dictated bool, how setup, suites []*suite) (row, error) {
	name := m.suite + ": " + m.name
	if !dictated {
		name += ", values not written"
	}
	i := slices.IndexFunc(suites, func(s *suite) bool { return s.Name == m.suite })
	return measure(name, how, suites[i:i+1], func(r *runner) (score, error) {
		pairs, err := m.pairs(r.suite, dictated)
		return r.scorePairs(pairs), err
	})
}
