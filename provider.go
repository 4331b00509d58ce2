package vouchgate

import (
	"errors"

	"github.com/vouchgate/vouchgate/gate"
)

// WithProvider adds an operator rule, which must allow every tool call. Providers
// are asked in the order given, after the policy's rules. They are not part of the
// policy's digest.
func WithProvider(provider gate.Provider) Option {
	return func(g *Guard) error {
		if provider == nil {
			return errors.New("WithProvider needs a provider, not nil")
		}
		g.providers = append(g.providers, provider)
		return nil
	}
}

// WithConditions supplies what evaluates the policy's conditions: Compile, of
// package policy/cel. Without it, [New] refuses a policy that has any.
func WithConditions(compile gate.Compiler) Option {
	return func(g *Guard) error {
		g.compile = compile
		return nil
	}
}

// prepareRules changes the Guard's copy of the policy, so it follows the digest.
func (g *Guard) prepareRules() error {
	rules, err := g.policy.Gate.Rules.Compile(g.compile)
	rules.Providers = append(rules.Providers, g.providers...)
	g.policy.Gate.Rules = rules
	return err
}
