package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

const (
	// maxReasonBytes bounds a provider's reason or error in a decision.
	maxReasonBytes = 400
	// maxDenied bounds the denials that a session remembers. Past it, the session
	// takes no more approvals.
	maxDenied = 1 << 20
)

// ruling is what the operator's rules make of a call, budgets apart.
type ruling struct {
	Verdict
	err     error
	charges []charge
}

// operatorState is what the operator's rules remember of a session.
type operatorState struct {
	budgets
	// denied holds the calls that a rule denied when they were last decided.
	denied map[key]bool
}

func (r *Rules) readsArguments() bool {
	return len(r.DenyKeys)+len(r.DenyValues)+len(r.Bounds)+len(r.Budgets)+len(r.Providers) > 0 || r.ProtectEnvironment
}

// consult must be called without the session's lock, since it runs providers.
func (s *localSession) consult(ctx context.Context, call Call, providers []Provider) (ruled ruling) {
	defer func() {
		if cause := recover(); cause != nil {
			ruled = ruling{err: fmt.Errorf("panic: %v", cause)}
		}
	}()
	operator := &s.config.Rules
	if len(operator.Conditions) > 0 {
		return ruling{err: errors.New("the conditions were not compiled: pass the rules through Rules.Compile")}
	}
	if ruled.Verdict = operator.decideTool(call); s.invalid != nil || !ruled.Allow || !operator.readsArguments() {
		return ruled
	}
	root, err := parseArguments(call)
	if err != nil {
		return ruling{err: err}
	}
	if ruled = operator.decideArguments(call, &root); ruled.Allow && ruled.err == nil && len(providers) > 0 {
		ruled.Verdict, ruled.err = And(providers...).Decide(ctx, call)
	}
	return ruled
}

// admit applies a ruling and the budgets, and reports whether the call passed.
func (r *review) admit(ruled ruling, d *decision.Decision) bool {
	r.operator.remember(r.call, !ruled.Allow || ruled.err != nil)
	if ruled.err != nil {
		d.Evaluated = false
		r.deny(denial(ruleError, "an operator rule could not be evaluated"), "Correct the rule or the call. The cause: "+r.displaySentence(ruled.err.Error()))
		return false
	}
	if ruled.Allow && r.operator.advanceFor(r.call) == nil {
		ruled.Verdict = r.operator.afford(ruled.charges)
	}
	if !ruled.Allow {
		r.deny(ruled.Verdict, cmp.Or(operatorAdvice[ruled.Rule], "Change the condition or provider that has this id.")+" No approval or allow entry lifts an operator rule.")
	}
	return ruled.Allow
}

var operatorAdvice = map[string]string{
	ruleUnknown:     "Change allow_tools or deny_tools.",
	ruleKeys:        "Leave the argument out, or change deny_keys.",
	ruleEquals:      "Use another value, or change deny_values.",
	ruleBounds:      "Use a number within the bounds, or change bounds.",
	ruleCalls:       "Start a new session, or raise the budget's max.",
	ruleSum:         "Use a smaller amount, start a new session, or raise the budget's max.",
	ruleEnvironment: "Give the tool its credentials outside the conversation, or switch off protect_environment.",
}

func (r *review) deny(verdict Verdict, advice string) {
	if !ruleID.MatchString(verdict.Rule) || r.displaySentence(verdict.Rule) != verdict.Rule {
		verdict.Rule = ruleDenied
	}
	reason := r.displaySentence(cmp.Or(verdict.Reason, "an operator rule denies this call"))
	r.refuse(decision.Block, verdict.Rule, verdict.Rule+": "+reason, advice).Detector = "operator"
}

// displaySentence is display with room for a reason.
func (s *localSession) displaySentence(text string) string {
	return printable.Line(printable.Shorten(s.masked(text), maxReasonBytes))
}

func (c Call) askedBy() key { return c.question().then(hash(c.Agent)) }

func (o *operatorState) remember(call Call, denied bool) {
	switch {
	case len(o.denied) >= maxDenied:
	case denied && o.denied == nil:
		o.denied = map[key]bool{call.askedBy(): true}
	case denied:
		o.denied[call.askedBy()] = true
	case len(o.denied) > 0:
		delete(o.denied, call.askedBy())
	}
}

// approve reports whether an approved call may go ahead, and charges it if so.
// Providers are not asked again, as they may depend on the call's context.
func (o *operatorState) approve(call Call, ruled ruling) bool {
	if !ruled.Allow || ruled.err != nil || len(o.denied) >= maxDenied || o.denied[call.askedBy()] {
		return false
	}
	return o.payInAdvance(call, ruled.charges)
}
