package gate

import (
	"context"
	"slices"

	"github.com/vouchgate/vouchgate/internal/gate/operator"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// Rules are the operator's own limits. They apply to every tool, before anything
// else, and nothing lifts their denial. docs/policy.md describes them.
//
// A tool is given by its name or as "server/name", where * stands for any run of
// characters. An argument is given by a dotted path that passes through lists.
//
// Its fields are AllowTools, DenyTools, DenyKeys, DenyValues, Bounds, ProtectEnvironment, Budgets,
// Conditions and Providers. Conditions block every call until its method Compile has prepared them.
type Rules = operator.Rules

// Bounds are an inclusive Min and Max. An empty one leaves that side open.
type Bounds = operator.Bounds

// Budget limits the calls of some Tools that go ahead in one session to Max, or with Sum the total of an argument.
type Budget = operator.Budget

// Condition denies the calls of some Tools for which the expression DenyIf is true, under an ID and with a Reason.
type Condition = operator.Condition

// Provider is an operator rule. It must be safe for concurrent use. No lock is
// held while it runs, so it may be slow and may use the session. A session that was opened
// by its id is the exception: it is locked meanwhile.
//
// Its one method is Decide(ctx, call) (Verdict, error). An error or a panic blocks the call as "R-error".
type Provider = operator.Provider

// Verdict is a provider's answer. The zero value denies.
//
//   - Allow means that the provider has no objection. Other rules still apply.
//   - Rule is the stable id of a denial: a letter, then up to 63 letters, digits, dots,
//     dashes and underscores. Anything else is reported as "R-denied".
//   - Reason is shown to the model, so it should quote no argument.
type Verdict = operator.Verdict

// PredicateFunc says whether something holds for a call.
type PredicateFunc = operator.PredicateFunc

// AllowAll objects to nothing.
func AllowAll() Provider { return operator.RuledBy(Rules{}) }

// DenyAll denies every call, as "R-denied".
func DenyAll() Provider {
	return Predicate(string(rule.OperatorDenied), "the operator allows no calls", func(context.Context, Call) (bool, error) { return false, nil })
}

// AllowTools denies every tool but these, as "R-unknown". Names are written as
// in [Rules].
func AllowTools(names ...string) Provider {
	return operator.RuledBy(Rules{AllowTools: append([]string{}, names...)})
}

// DenyTools denies these tools, as "R-unknown".
func DenyTools(names ...string) Provider {
	return operator.RuledBy(Rules{DenyTools: slices.Clone(names)})
}

// Predicate allows the calls that pass the test, and denies others under the
// given rule id. A nil test is an error for every call.
func Predicate(rule, reason string, allowed PredicateFunc) Provider {
	return operator.Predicate(rule, reason, allowed)
}

// And allows a call that every provider allows. It asks them in order and stops
// at a denial or an error. With no providers, or a nil one, it allows nothing.
func And(providers ...Provider) Provider { return operator.And(providers...) }

// Or allows a call that some provider allows, and otherwise gives the first
// denial. It asks them in order and stops at an allow or an error. With no
// providers, or a nil one, it allows nothing.
func Or(providers ...Provider) Provider { return operator.Or(providers...) }

// Compiler prepares the expression of a [Condition]. Package policy/cel has one.
type Compiler = operator.Compiler

// ProtectEnvironment denies, as "R-env", a call whose arguments carry a
// credential, name a file of credentials such as .env, or run a command that
// prints the environment. Templates such as .env.example pass, and so does prose
// that mentions these things. It reads spellings, and is no sandbox.
func ProtectEnvironment() Provider { return operator.RuledBy(Rules{ProtectEnvironment: true}) }
