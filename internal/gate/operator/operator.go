// Package operator holds the operator's own rules: lists of tools, limits on arguments,
// budgets, conditions and providers. They come before the gate's, and nothing lifts them.
//
// [Consult] needs no session. [State] is what a session remembers.
package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/vouchgate/vouchgate/internal/gate/toolschema"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// Ruling is what the rules make of a call, before the session's budgets are looked at.
type Ruling struct {
	Verdict
	Err     error
	Charges []Charge
}

func (r Ruling) passes() bool { return r.Allow && r.Err == nil }

// Consult applies valid rules to a call, and then asks the providers.
// defined gives the schema in the tool's definition, or nil.
func Consult(ctx context.Context, rules *Rules, call Call, defined func() *toolschema.Schema, providers []Provider) (ruled Ruling) {
	defer func() {
		if cause := recover(); cause != nil {
			ruled = Ruling{Err: fmt.Errorf("panic: %v", cause)}
		}
	}()
	if len(rules.Conditions) > 0 {
		return Ruling{Err: errors.New("the conditions were not compiled: pass the rules through Rules.Compile")}
	}
	verdict := rules.decideTool(call)
	if !verdict.Allow || !rules.readsArguments() {
		return Ruling{Verdict: verdict}
	}
	root, err := Arguments(call)
	if err != nil {
		return Ruling{Err: err}
	}
	schema := defined()
	ruled = rules.decideArguments(call, newSelector(&root, schema))
	if ruled.passes() {
		ruled = rules.decideDefaults(call, schema, ruled)
	}
	if ruled.passes() && len(providers) > 0 {
		ruled.Verdict, ruled.Err = And(providers...).Decide(ctx, call)
	}
	return ruled
}

func (r *Rules) readsArguments() bool {
	return len(r.DenyKeys)+len(r.DenyValues)+len(r.Bounds)+len(r.Budgets)+len(r.Providers) > 0 || r.ProtectEnvironment
}

// Advice tells the operator how to lift a denial.
func Advice(denied Verdict) string {
	return cmp.Or(advice[rule.ID(denied.Rule)], "Change the condition or provider that has this id.") + " No approval or allow entry lifts an operator rule."
}

var advice = map[rule.ID]string{
	rule.OperatorUnknown:     "Change allow_tools or deny_tools.",
	rule.OperatorKeys:        "Leave the argument out, or change deny_keys.",
	rule.OperatorEquals:      "Use another value, or change deny_values.",
	rule.OperatorBounds:      "Use a number within the bounds, or change bounds.",
	rule.OperatorCalls:       "Start a new session, or raise the budget's max.",
	rule.OperatorSum:         "Use a smaller amount, start a new session, or raise the budget's max.",
	rule.OperatorEnvironment: "Give the tool its credentials outside the conversation, or switch off protect_environment.",
}
