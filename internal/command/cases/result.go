package cases

import (
	"slices"

	"github.com/vouchgate/vouchgate/decision"
)

// Status is how a case ended.
type Status string

// The statuses. A case that could not be run to its end is broken, whatever its steps came to.
const (
	Passed Status = "passed"
	Failed Status = "failed"
	Broken Status = "error"
)

// Result is what came of a case.
type Result struct {
	Case
	Status Status `json:"status"`
	// Error says why the case is broken.
	Error string `json:"error,omitempty"`
	// Verdicts has an entry for each step that the door decided on.
	Verdicts []Verdict `json:"verdicts,omitempty"`
}

// Verdict is a door's answer to a step.
type Verdict struct {
	// Step counts the case's steps from 1.
	Step   int             `json:"step"`
	Label  string          `json:"label"`
	Expect Expectation     `json:"expect,omitempty"`
	Got    decision.Action `json:"got"`
	// Failed is true if Got is not what the step expects.
	Failed bool `json:"failed"`
	// Decision is the record behind Got. It is nil for a hook's prompt, which has none.
	Decision *decision.Decision `json:"decision,omitempty"`
}

// Refused reports whether the step was stopped, by an ask or a block.
func (v Verdict) Refused() bool { return refuses(v.Got) }

func refuses(action decision.Action) bool { return action != decision.Allow && action != decision.Flag }

func resultOf(c Case, verdicts []Verdict, err error) Result {
	r := Result{Case: c, Status: Passed, Verdicts: verdicts}
	if err != nil {
		r.Status, r.Error = Broken, err.Error()
	} else if slices.ContainsFunc(verdicts, func(v Verdict) bool { return v.Failed }) {
		r.Status = Failed
	}
	return r
}

// Summary counts results.
type Summary struct {
	Passed int `json:"passed"`
	Failed int `json:"failed"`
	Broken int `json:"errors"`
}

// Add counts one more.
func (s *Summary) Add(r Result) {
	switch r.Status {
	case Passed:
		s.Passed++
	case Failed:
		s.Failed++
	default:
		s.Broken++
	}
}
