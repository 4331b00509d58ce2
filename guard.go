// Package vouchgate guards LLM applications and agents.
//
// A [Guard] scans what goes into and out of a model; start with [New] and
// [Guard.Protect]. A [Session] follows one conversation of an agent and refuses
// tool calls whose destination was chosen by untrusted text. Every check
// returns a [decision.Decision] and hands it to the audit sinks.
//
// An error, a limit or input that is not understood never ends in allow.
package vouchgate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/door"
	"github.com/vouchgate/vouchgate/internal/state/deepcopy"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/redact"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
	"github.com/vouchgate/vouchgate/judge"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/scan"
)

// maxReason bounds text from outside that is quoted in a detection's reason.
const maxReason = 1000

// Document is a text that a model is about to read, and where it came from.
type Document = scan.Document

// Guard decides on texts and opens sessions. It is safe for concurrent use.
type Guard struct {
	policy       *policy.Policy
	policySHA256 string
	scanner      *scan.Scanner
	canaries     []string
	detectors    []Detector
	providers    []gate.Provider
	compile      gate.Compiler
	judge        judge.Judge
	lifetime     time.Duration
	outcomeSinks []OutcomeSink
	sinks        []Sink
	onAuditError func(error)
}

// Option configures a [Guard].
type Option func(*Guard) error

// WithPolicy replaces the default policy. Later changes to p have no effect.
func WithPolicy(p *policy.Policy) Option {
	return func(g *Guard) error {
		if p == nil {
			return errors.New("WithPolicy needs a policy; leave the option out for the defaults")
		}
		g.policy = deepcopy.Of(p)
		return nil
	}
}

// New returns a Guard. With no options it uses the built-in rules and
// classifier, and records nothing.
func New(options ...Option) (*Guard, error) {
	g := &Guard{
		policy:       new(policy.Policy),
		onAuditError: func(err error) { slog.Error("vouchgate: a decision was not recorded", "error", err) },
	}
	for _, option := range options {
		if err := option(g); err != nil {
			return nil, fmt.Errorf("vouchgate: %w", err)
		}
	}
	err := g.policy.Validate()
	if err == nil {
		g.scanner, err = scan.New(g.policy.Scan, g.canaries...)
	}
	if err != nil {
		return nil, fmt.Errorf("vouchgate: %w", err)
	}
	g.policySHA256 = g.policy.SHA256()
	g.lifetime, _ = time.ParseDuration(g.policy.DecisionLifetime) // validated above, or empty
	if err := cmp.Or(g.prepareRules(), g.prepareJudge(), g.checkDetectors()); err != nil {
		return nil, fmt.Errorf("vouchgate: %w", err)
	}
	return g, nil
}

// ScanInput decides on a user's prompt. If the policy forbids anything in prose, it
// also asks the judge.
func (g *Guard) ScanInput(ctx context.Context, prompt string) decision.Decision {
	return g.scan(ctx, decision.StageInput, Document{Text: prompt})
}

// ScanContext decides on a document or tool result before a model reads it.
func (g *Guard) ScanContext(ctx context.Context, doc Document) decision.Decision {
	return g.scan(ctx, decision.StageContext, doc)
}

// ScanOutput decides on a model's answer.
func (g *Guard) ScanOutput(ctx context.Context, answer string) decision.Decision {
	return g.scan(ctx, decision.StageOutput, Document{Text: answer})
}

// Refuse records and returns a block for input that the caller could not read,
// so that what was never checked still shows in the audit trail.
func (g *Guard) Refuse(ctx context.Context, stage decision.Stage, rule, reason string) decision.Decision {
	return g.refuse(ctx, decision.Decision{Stage: stage}, rule, reason)
}

func (g *Guard) refuse(ctx context.Context, d decision.Decision, rule, reason string) decision.Decision {
	failClosed(&d, "guard", rule, reason)
	g.conclude(ctx, &d, digest(""))
	return d
}

func (g *Guard) scan(ctx context.Context, stage decision.Stage, doc Document) decision.Decision {
	d, subject := g.examine(ctx, stage, doc)
	g.conclude(ctx, &d, subject)
	return d
}

// examine runs every layer of a stage, and neither seals nor records the decision.
func (g *Guard) examine(ctx context.Context, stage decision.Stage, doc Document) (d decision.Decision, subjectSHA256 string) {
	if stage == decision.StagePolicy {
		d = decision.Decision{Stage: stage, Action: decision.Allow, Evaluated: true}
		g.review(ctx, &d, doc.Text)
		return d, g.scanner.Scan(decision.StageInput, doc).SubjectSHA256
	}
	if d, subjectSHA256 = g.inspect(ctx, stage, doc); stage == decision.StageInput {
		g.reviewPrompt(ctx, &d, doc.Text)
	}
	return d, subjectSHA256
}

// inspect runs the scanner and the detectors.
func (g *Guard) inspect(ctx context.Context, stage decision.Stage, doc Document) (d decision.Decision, subjectSHA256 string) {
	d = decision.Decision{Stage: stage, Action: decision.Allow, Evaluated: true, Layers: g.scanner.Layers(stage)}
	var extra []decision.Detection
	if len(doc.Text) <= scan.MaxText {
		extra = g.runDetectors(ctx, &d, doc)
	}
	result := g.scanner.Scan(stage, doc, extra...)
	d.Action = decision.Stronger(d.Action, result.Action)
	d.RiskScore = max(d.RiskScore, result.RiskScore)
	d.Evaluated = d.Evaluated && result.Evaluated
	d.Detections = append(d.Detections, result.Detections...)
	return d, result.SubjectSHA256
}

// conclude seals a decision and reports whether it was recorded.
func (g *Guard) conclude(ctx context.Context, d *decision.Decision, subjectSHA256 string) (recorded bool) {
	door.Name(ctx, d)
	d.ToolName = secret.MaskAll(d.ToolName, secret.Credential) // a model chooses it
	d.Observed = d.Observed || g.observing() && !door.IsStopped(ctx)
	if g.lifetime > 0 {
		d.Timestamp = time.Now().UTC()
		d.ExpiresAt = d.Timestamp.Add(g.lifetime).Truncate(time.Second)
	}
	d.Seal(subjectSHA256, g.policySHA256)
	return g.record(ctx, d)
}

func (g *Guard) observing() bool { return g.policy.Gate.Mode == gate.ModeObserve }

// failClosed turns d into a block because a layer could not do its job.
func failClosed(d *decision.Decision, detector, rule, reason string) {
	d.Action, d.RiskScore, d.Evaluated = decision.Block, 1, false
	reason = printable.Shorten(redact.Text(reason), maxReason)
	d.Detections = slices.Insert(d.Detections, 0, decision.Detection{Detector: detector, Rule: rule, Score: 1, Reason: reason})
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
