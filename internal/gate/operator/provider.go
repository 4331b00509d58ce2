package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vouchgate/vouchgate/internal/gate/toolschema"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// Provider is an operator rule. Package gate documents it, and the other names that it repeats.
type Provider interface {
	// Decide rules on a call. An error or a panic blocks the call as "R-error".
	Decide(ctx context.Context, call Call) (Verdict, error)
}

// Verdict is a provider's answer. The zero value denies.
type Verdict struct {
	// Allow means that the provider has no objection. Other rules still apply.
	Allow bool
	// Rule is the stable id of a denial: a letter, then up to 63 letters, digits,
	// dots, dashes and underscores. Anything else is reported as "R-denied".
	Rule string
	// Reason is shown to the model, so it should quote no argument.
	Reason string
}

// ProviderFunc makes a function a [Provider].
type ProviderFunc func(ctx context.Context, call Call) (Verdict, error)

// Decide calls f.
func (f ProviderFunc) Decide(ctx context.Context, call Call) (Verdict, error) { return f(ctx, call) }

// PredicateFunc says whether something holds for a call.
type PredicateFunc func(ctx context.Context, call Call) (bool, error)

var noObjection = Verdict{Allow: true}

func denial(id rule.ID, format string, args ...any) Verdict {
	return Verdict{Rule: string(id), Reason: fmt.Sprintf(format, args...)}
}

func failing(err error) Provider {
	return ProviderFunc(func(context.Context, Call) (Verdict, error) { return Verdict{}, err })
}

// RuledBy makes a provider of rules that need no session.
func RuledBy(rules Rules) Provider {
	invalid := Validate(&rules)
	return ProviderFunc(func(ctx context.Context, call Call) (Verdict, error) {
		ruled := Consult(ctx, &rules, call, func() *toolschema.Schema { return nil }, nil)
		return ruled.Verdict, cmp.Or(invalid, ruled.Err)
	})
}

// Predicate denies the calls that fail a test.
func Predicate(id, reason string, allowed PredicateFunc) Provider {
	if allowed == nil {
		return failing(errors.New("a predicate has no test"))
	}
	return ProviderFunc(func(ctx context.Context, call Call) (Verdict, error) {
		if ok, err := allowed(ctx, call); !ok || err != nil {
			return Verdict{Rule: id, Reason: reason}, err
		}
		return noObjection, nil
	})
}

// And allows a call that every provider allows.
func And(providers ...Provider) Provider { return combine("And", providers, false) }

// Or allows a call that some provider allows.
func Or(providers ...Provider) Provider { return combine("Or", providers, true) }

// combine stops at the first verdict whose Allow equals decisive.
func combine(name string, providers []Provider, decisive bool) Provider {
	if len(providers) == 0 || slices.Contains(providers, nil) {
		return failing(fmt.Errorf("%s needs at least one provider, and none that is nil", name))
	}
	providers = slices.Clone(providers)
	return ProviderFunc(func(ctx context.Context, call Call) (first Verdict, _ error) {
		for i, provider := range providers {
			own := call
			own.Args = slices.Clone(call.Args) // so that none can change what the next one sees
			verdict, err := provider.Decide(ctx, own)
			switch {
			case err != nil:
				return Verdict{}, err
			case verdict.Allow == decisive:
				return verdict, nil
			case i == 0:
				first = verdict
			}
		}
		return first, nil
	})
}

// Compiler prepares the expression of a [Condition]. Package policy/cel has one.
type Compiler func(expression string) (PredicateFunc, error)

// Compile returns the rules with their conditions turned into providers.
func (r Rules) Compile(compile Compiler) (Rules, error) {
	if err := Validate(&r); err != nil {
		return r, err
	}
	var compiled []Provider
	for _, c := range r.Conditions {
		if compile == nil {
			return r, errors.New("the policy has conditions, and nothing to evaluate them: add the option vouchgate.WithConditions(cel.Compile), from package policy/cel")
		}
		id := cmp.Or(c.ID, string(rule.OperatorCondition))
		denied, err := compile(c.DenyIf)
		if err != nil {
			return r, under("condition "+id, err)
		}
		reason := cmp.Or(c.Reason, "a condition of the operator forbids this call")
		compiled = append(compiled, Predicate(id, reason, func(ctx context.Context, call Call) (bool, error) {
			if !inScope(c.Tools, call) {
				return true, nil
			}
			hit, err := denied(ctx, call)
			return !hit, under("condition "+id, err)
		}))
	}
	r.Conditions, r.Providers = nil, append(compiled, r.Providers...)
	return r, nil
}

// DeniesTool reports whether the rules refuse a tool by its name, whatever its arguments.
func DeniesTool(rules *Rules, server, tool string) bool {
	return !rules.decideTool(Call{Server: server, Tool: tool}).Allow
}

func (r *Rules) decideTool(call Call) Verdict {
	switch {
	case r.AllowTools != nil && !slices.ContainsFunc(r.AllowTools, call.is):
		return denial(rule.OperatorUnknown, "this tool is not on the operator's allow list")
	case slices.ContainsFunc(r.DenyTools, call.mayBe):
		return denial(rule.OperatorUnknown, "this tool is on the operator's deny list")
	}
	return noObjection
}
