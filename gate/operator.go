package gate

import (
	"cmp"
	"context"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/entry"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
	"github.com/vouchgate/vouchgate/internal/gate/toolschema"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// maxReasonBytes bounds a provider's reason or error in a decision.
const maxReasonBytes = 400

// consult must be called without the session's lock, since it runs providers.
func (s *Session) consult(ctx context.Context, call Call, providers []Provider) operator.Ruling {
	if s.invalid != nil {
		return operator.Ruling{}
	}
	defined := func() *toolschema.Schema {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.schemaFor(call)
	}
	return operator.Consult(ctx, &s.config.Rules, call, defined, providers)
}

// noteDefaults keeps in an entry the defaults that a budget may count, since the process that reads it may lack the definition.
func (s *Session) noteDefaults(e *entry.Entry) {
	isCharged := e.Kind == entry.Allowed || e.Kind == entry.Approved
	if schema := s.schemaFor(e.Call); isCharged && schema != nil && operator.SumsArguments(s.config.Rules.Budgets) {
		e.Data = schema.WithDefaults(e.Call.Args)
	}
}

// chargedCall returns an entry's call with those defaults.
func chargedCall(e *entry.Entry) Call {
	call := e.Call
	if len(e.Data) > 0 {
		call.Args = e.Data
	}
	return call
}

// admit applies a ruling and the budgets, and reports whether the call passed.
func (r *review) admit(ruled operator.Ruling, d *decision.Decision) bool {
	verdict := r.operator.Admit(r.config.Rules.Budgets, r.keys, ruled)
	switch {
	case ruled.Err != nil:
		d.Evaluated = false
		r.deny(verdict, "Correct the rule or the call. The cause: "+r.displaySentence(ruled.Err.Error()))
	case !verdict.Allow:
		r.deny(verdict, operator.Advice(verdict))
	}
	return verdict.Allow
}

func (r *review) deny(verdict Verdict, advice string) {
	if !operator.IsRuleID(verdict.Rule) || r.displaySentence(verdict.Rule) != verdict.Rule {
		verdict.Rule = string(rule.OperatorDenied)
	}
	reason := r.displaySentence(cmp.Or(verdict.Reason, "an operator rule denies this call"))
	r.refuse(decision.Block, rule.ID(verdict.Rule), verdict.Rule+": "+reason, advice).Detector = "operator"
}

// displaySentence is display with room for a reason.
func (s *Session) displaySentence(text string) string {
	return printable.Line(printable.Shorten(s.masked(text), maxReasonBytes))
}
