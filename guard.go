// Package vouchgate guards LLM applications and agents.
//
// A [Guard] scans what goes into and out of a model; start with [New] and
// [Guard.Protect]. A [Session] follows one conversation of an agent and refuses
// tool calls whose destination was chosen by untrusted text. Every check
// returns a [decision.Decision] and hands it to the audit sinks.
//
// An error, a limit or input that is not understood never ends in allow.
//
// The gateway, the hook, the proxy and the service are built on this package alone, so a
// program can do whatever they do.
package vouchgate

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/engine"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/scan"
)

type (
	// Document is a text that a model is about to read, and where it came from.
	Document = scan.Document
	// Model answers a prompt, given the documents that were retrieved for it.
	Model = engine.Model
	// BlockedError says that a text or a call was stopped. It has the Decision and, if a tool was
	// not run, the Call. Its message is the decision's refusal, which is fit to give the model.
	BlockedError = engine.BlockedError
	// Conversation scans the prompts of one chat with its ScanInput, so that an attack spread
	// over several turns adds up. It is safe for concurrent use and needs no closing.
	Conversation = engine.Conversation
	// OutputWriter passes a model's answer on while it is being written, and holds back only what
	// could still become a leak. It serves one answer and is not safe for concurrent use. Always
	// Close it: that writes the end of the answer and records the decision, which Decision returns.
	OutputWriter = engine.OutputWriter
)

// Guard decides on texts and opens sessions. It is safe for concurrent use.
type Guard struct {
	config engine.Config
	engine *engine.Guard
}

// New returns a Guard. With no options it uses the built-in rules and
// classifier, and records nothing.
func New(options ...Option) (g *Guard, err error) {
	g = &Guard{config: engine.Config{
		Policy:       new(policy.Policy),
		OnAuditError: func(err error) { slog.Error("vouchgate: a decision was not recorded", "error", err) },
	}}
	for _, option := range options {
		if err := option(g); err != nil {
			return nil, fmt.Errorf("vouchgate: %w", err)
		}
	}
	if g.engine, err = engine.New(g.config); err != nil {
		return nil, fmt.Errorf("vouchgate: %w", err)
	}
	return g, nil
}

// Observing reports whether the mode is observe, in which every decision is allowed.
func (g *Guard) Observing() bool { return g.engine.Observing() }

// ScanInput decides on a user's prompt. If the policy forbids anything in prose, it
// also asks the judge.
func (g *Guard) ScanInput(ctx context.Context, prompt string) decision.Decision {
	return g.engine.Scan(ctx, decision.StageInput, Document{Text: prompt})
}

// ScanContext decides on a document or tool result before a model reads it.
func (g *Guard) ScanContext(ctx context.Context, doc Document) decision.Decision {
	return g.engine.Scan(ctx, decision.StageContext, doc)
}

// ScanOutput decides on a model's answer.
func (g *Guard) ScanOutput(ctx context.Context, answer string) decision.Decision {
	return g.engine.Scan(ctx, decision.StageOutput, Document{Text: answer})
}

// Review decides only whether a request asks for something that the policy forbids.
// [Guard.ScanInput] and [Guard.Protect] do that too, after their scan. Without rules,
// a judge or a verdict, the decision is not evaluated and is never allow.
func (g *Guard) Review(ctx context.Context, request string) decision.Decision {
	return g.engine.Scan(ctx, decision.StagePolicy, Document{Text: request})
}

// Refuse records and returns a block for input that the caller could not read,
// so that what was never checked still shows in the audit trail.
func (g *Guard) Refuse(ctx context.Context, stage decision.Stage, ruleID, reason string) decision.Decision {
	return g.engine.Refuse(ctx, stage, rule.ID(ruleID), reason)
}

// NewConversation starts a chat. Keep one for each.
func (g *Guard) NewConversation() *Conversation { return g.engine.NewConversation() }

// Protect scans the prompt and the documents, calls the model if they pass, and
// scans its answer. The answer is empty unless the decision is allowed; the
// error is the model's own.
//
// A request gets one decision and one record. Its stage is that of the
// strongest verdict, and each detection's evidence names its text. Texts are
// scored apart, so weak signals in unrelated documents do not add up.
func (g *Guard) Protect(ctx context.Context, prompt string, documents []Document, model Model) (answer string, d decision.Decision, err error) {
	return g.engine.Protect(ctx, prompt, documents, model)
}

// Wrap returns a model that runs under [Guard.Protect] and reports a refusal
// as a [*BlockedError].
func (g *Guard) Wrap(model Model) Model {
	return func(ctx context.Context, prompt string, documents []Document) (string, error) {
		answer, d, err := g.Protect(ctx, prompt, documents, model)
		if err == nil && !d.Allowed() {
			err = &BlockedError{Decision: d}
		}
		return answer, err
	}
}

// Redact returns an answer with "[masked KIND]" in place of every leak that
// would flag or block it, and the recorded decision on the answer as it was.
// If masking cannot make it safe, because of a limit or because something other
// than a leak blocks it, the text is empty and the error is a [*BlockedError].
func (g *Guard) Redact(ctx context.Context, answer string) (string, decision.Decision, error) {
	return g.engine.Redact(ctx, answer)
}

// NewOutputWriter returns a writer that stops before a leak that blocks, and
// returns a [*BlockedError] from then on. In observe mode it holds nothing back.
func (g *Guard) NewOutputWriter(ctx context.Context, to io.Writer) *OutputWriter {
	return g.engine.NewOutputWriter(ctx, to, false)
}

// NewRedactingWriter returns a writer that masks leaks as [Guard.Redact] does, and goes on.
func (g *Guard) NewRedactingWriter(ctx context.Context, to io.Writer) *OutputWriter {
	return g.engine.NewOutputWriter(ctx, to, true)
}
