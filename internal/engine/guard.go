// Package engine decides. It takes in a conversation, screens what a model is about to read,
// authorizes calls, puts questions and records it all, once for every front door.
//
// Package vouchgate is its public face, and documents the methods that it passes on.
package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"sync"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/allowances"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/state/lru"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/redact"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
	"github.com/vouchgate/vouchgate/judge"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/scan"
)

// maxReason bounds text from outside that is quoted in a detection's reason.
const maxReason = 1000

// Document is a text that a model is about to read, and where it came from.
type Document = scan.Document

// Config is what a [Guard] is made of.
type Config struct {
	// Policy becomes the Guard's own.
	Policy       *policy.Policy
	Canaries     []string
	Detectors    []Detector
	Providers    []gate.Provider
	Compile      gate.Compiler
	Judge        judge.Judge
	Sinks        []Sink
	OnAuditError func(error)
	// OffersRemedies heeds the user's allowances, and says what would lift each refusal.
	OffersRemedies bool
}

// Guard decides on texts and opens sessions. It is safe for concurrent use.
type Guard struct {
	Config

	policySHA256  string
	scanner       *scan.Scanner
	lifetime      time.Duration
	ownFiles      func() []string
	workingFolder func() string
	allowances    allowances.Reader
	// cleanTools holds the digests of definitions that were screened and allowed.
	cleanTools *lru.Cache[journal.Digest, bool]
	// drafts holds the policies of definitions, which each conversation declares again.
	drafts *lru.Cache[journal.Digest, gate.ToolPolicy]
}

// New refuses a config that asks for more than it supplies.
func New(config Config) (g *Guard, err error) {
	g = &Guard{Config: config, cleanTools: lru.New[journal.Digest, bool](maxCleanTools), drafts: lru.New[journal.Digest, gate.ToolPolicy](maxDraftedBytes)}
	if err := g.Policy.Validate(); err != nil {
		return nil, err
	}
	if g.scanner, err = scan.New(g.Policy.Scan, g.Canaries...); err != nil {
		return nil, err
	}
	g.policySHA256 = g.Policy.SHA256()
	g.lifetime, _ = time.ParseDuration(g.Policy.DecisionLifetime) // validated above, or empty
	g.ownFiles, g.workingFolder = sync.OnceValue(g.findOwnFiles), sync.OnceValue(findWorkingFolder)
	// This changes the Guard's copy of the policy, so it follows the digest.
	rules := &g.Policy.Gate.Rules
	*rules, err = rules.Compile(g.Compile)
	rules.Providers = append(rules.Providers, g.Providers...)
	return g, cmp.Or(err, g.prepareJudge(), g.checkDetectors())
}

// Refuse records and returns a block for input that a door could not read.
func (g *Guard) Refuse(ctx context.Context, stage decision.Stage, id rule.ID, reason string) decision.Decision {
	d := decision.Decision{Stage: stage}
	failClosed(&d, "guard", id, reason)
	g.conclude(ctx, &d, digest(""))
	return d
}

// Scan decides on a text, and records that.
func (g *Guard) Scan(ctx context.Context, stage decision.Stage, doc Document) decision.Decision {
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
	d, subjectSHA256 = g.inspect(ctx, stage, doc)
	if stage == decision.StageInput {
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
	if stage == decision.StageContext && result.Evaluated && result.Action != decision.Allow {
		result = g.scanWithoutNotices(doc, extra, result)
	}
	d.Action = decision.Stronger(d.Action, result.Action)
	d.RiskScore = max(d.RiskScore, result.RiskScore)
	d.Evaluated = d.Evaluated && result.Evaluated
	d.Detections = append(d.Detections, result.Detections...)
	return d, result.SubjectSHA256
}

// conclude seals a decision and reports whether it was recorded.
func (g *Guard) conclude(ctx context.Context, d *decision.Decision, subjectSHA256 string) (recorded bool) {
	scope := scopeOf(ctx)
	d.Caller, d.SessionID, d.CallID = scope.Caller, cmp.Or(d.SessionID, scope.SessionID), cmp.Or(d.CallID, scope.CallID)
	d.AgentID = cmp.Or(d.AgentID, scope.AgentID)
	d.ToolName = secret.MaskAll(cmp.Or(d.ToolName, scope.ToolName), secret.Credential) // a model chooses it
	d.Observed = d.Observed || g.Observing() && !scope.Stopped
	if g.lifetime > 0 {
		d.Timestamp = time.Now().UTC()
		d.ExpiresAt = d.Timestamp.Add(g.lifetime).Truncate(time.Second)
	}
	d.Seal(subjectSHA256, g.policySHA256)
	return g.record(ctx, d)
}

// Observing reports whether the mode is observe.
func (g *Guard) Observing() bool { return g.Policy.Gate.Mode == gate.ModeObserve }

// failClosed turns d into a block because a layer could not do its job.
func failClosed(d *decision.Decision, detector string, id rule.ID, reason string) {
	d.Action, d.RiskScore, d.Evaluated = decision.Block, 1, false
	reason = printable.Shorten(redact.Text(reason), maxReason)
	d.Detections = slices.Insert(d.Detections, 0, decision.Detection{Detector: detector, Rule: string(id), Score: 1, Reason: reason})
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
