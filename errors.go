package vouchgate

import "github.com/vouchgate/vouchgate/decision"

// BlockedError says that a text or a call was stopped.
type BlockedError struct {
	Decision decision.Decision
	// Call is set if a tool was not run. Pass it to [Session.Approve] if the decision
	// asks and a person agrees.
	Call Call
}

// Error returns the decision's refusal, which is fit to give the model.
func (e *BlockedError) Error() string { return e.Decision.Refusal() }
