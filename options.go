package vouchgate

import (
	"crypto/rand"
	"errors"
	"strings"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/engine"
	"github.com/vouchgate/vouchgate/internal/state/deepcopy"
	"github.com/vouchgate/vouchgate/judge"
	"github.com/vouchgate/vouchgate/policy"
)

// Option configures a [Guard].
type Option func(*Guard) error

// option makes an [Option] that fails with advice if its argument is missing.
func option(missing bool, advice string, set func(*engine.Config)) Option {
	return func(g *Guard) error {
		if missing {
			return errors.New(advice)
		}
		set(&g.config)
		return nil
	}
}

// WithPolicy replaces the default policy. Later changes to p have no effect.
func WithPolicy(p *policy.Policy) Option {
	return option(p == nil, "WithPolicy needs a policy; leave the option out for the defaults",
		func(c *engine.Config) { c.Policy = deepcopy.Of(p) })
}

// NewCanary returns a random token for a system prompt and [WithCanary].
func NewCanary() string { return "vg-" + strings.ToLower(rand.Text()[:20]) }

// WithCanary blocks output and tool calls that hold token, in any disguise. Put it in
// the system prompt, and its appearance shows that the prompt is leaking.
func WithCanary(token string) Option {
	return option(false, "", func(c *engine.Config) { c.Canaries = append(c.Canaries, token) })
}

// Detector adds a program's own check to every scan. It must be safe for concurrent use.
//
// Its Name appears in a decision's layers. Detect returns what it found in a text: a score from
// 0 to 1, a reason and, where it can point at something, the evidence's Start and End. The Guard
// fills in the excerpt and fuses the scores with the scanner's. An error or a panic blocks the text.
type Detector = engine.Detector

// WithDetector adds a detector.
func WithDetector(detector Detector) Option {
	return option(detector == nil || detector.Name() == "", "WithDetector needs a detector that has a name",
		func(c *engine.Config) { c.Detectors = append(c.Detectors, detector) })
}

// WithProvider adds an operator rule, which must allow every tool call. Providers
// are asked in the order given, after the policy's rules. They are not part of the
// policy's digest.
func WithProvider(provider gate.Provider) Option {
	return option(provider == nil, "WithProvider needs a provider, not nil",
		func(c *engine.Config) { c.Providers = append(c.Providers, provider) })
}

// WithConditions supplies what evaluates the policy's conditions: Compile, of
// package policy/cel. Without it, [New] refuses a policy that has any.
func WithConditions(compile gate.Compiler) Option {
	return option(false, "", func(c *engine.Config) { c.Compile = compile })
}

// WithJudge supplies who reviews prompts against the policy's [policy.Review]: a
// judge of package judge/remote, or your own. It replaces the one that the policy names.
func WithJudge(j judge.Judge) Option {
	return option(j == nil, "WithJudge needs a judge, not nil", func(c *engine.Config) { c.Judge = j })
}
