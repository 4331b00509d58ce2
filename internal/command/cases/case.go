// Package cases reads and runs the case files of "vouchgate policy test", which
// docs/policy.md describes. Start with [Read] and [Runner.Run].
//
// A case goes through the code of the door that it names. This package only plays the caller or the host.
package cases

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/policyflags"
)

// Door is the front door that decides a case.
type Door string

// The doors.
const (
	Scan Door = "scan"
	Gate Door = "gate"
	Hook Door = "hook"
)

// Case is one line of a case file.
type Case struct {
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
	Kind string `json:"kind,omitempty"`
	Name string `json:"name,omitempty"`
	Door Door   `json:"door,omitempty"`

	// Policy is the text of a policy that replaces the Runner's, or "".
	Policy string            `json:"-"`
	Flags  policyflags.Flags `json:"-"`
	// Files holds the content of a hook case's project, by relative path.
	Files map[string]string `json:"-"`
	Steps []Step            `json:"-"`
	// Fault says why the line is no valid case. Running it then ends in that error.
	Fault error `json:"-"`
}

// Step is a text to scan, an event of the gate, or a step of a hook case.
type Step struct {
	// Label is the tool that is called, or else the kind of step.
	Label  string
	Expect Expectation
	// OfText is true if the step is about a text, for which a flag does not count as "allow".
	OfText bool
	// JSON is the step's object, without "expect".
	JSON jsontext.Value
}

// Expectation is a value of "expect". The empty one expects nothing.
type Expectation string

var (
	textExpectations = map[Expectation][]decision.Action{
		"allow":     {decision.Allow},
		"not-block": {decision.Allow, decision.Flag},
		"not-allow": {decision.Flag, decision.Ask, decision.Block},
		"block":     {decision.Block},
	}
	callExpectations = map[Expectation][]decision.Action{
		"allow":  {decision.Allow, decision.Flag},
		"refuse": {decision.Ask, decision.Block},
		"ask":    {decision.Ask},
		"block":  {decision.Block},
	}
)

// expectations returns what the step may expect, with the verdicts that meet each.
func (s Step) expectations() map[Expectation][]decision.Action {
	if s.OfText {
		return textExpectations
	}
	return callExpectations
}

func (s Step) failsOn(got decision.Action) bool {
	return s.Expect != "" && !slices.Contains(s.expectations()[s.Expect], got)
}
