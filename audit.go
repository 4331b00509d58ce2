package vouchgate

import (
	"context"

	"github.com/vouchgate/vouchgate/internal/engine"
)

type (
	// Sink receives every decision, through its Record, before the caller does. It must be safe
	// for concurrent use. The package ledger has one that writes a file. If it has a method
	// Path() string, sessions protect that file.
	Sink = engine.Sink
	// OutcomeSink is a [Sink] whose RecordOutcome also receives what became of each tool call.
	OutcomeSink = engine.OutcomeSink
	// Scope is what only a front door knows of a request, and its records should say: the Caller,
	// SessionID, CallID, AgentID and ToolName, where a decision has none of its own. With SkipAllows,
	// an allow is not recorded. With Stopped, a refusal counts as enforced in observe mode too.
	Scope = engine.Scope
)

// WithScope returns a context whose decisions are recorded under scope. What that leaves
// out is taken from the scope that was given earlier.
func WithScope(ctx context.Context, scope Scope) context.Context { return engine.WithScope(ctx, scope) }

// WithAudit adds a sink. One that fails or panics does not keep the decision from
// the other sinks, and does not change it unless the policy requires an audit trail.
func WithAudit(sink Sink) Option {
	return option(sink == nil, "WithAudit needs a sink", func(c *engine.Config) { c.Sinks = append(c.Sinks, sink) })
}

// WithAuditErrorHandler sets what receives the errors of sinks. By default
// they go to [slog.Error].
func WithAuditErrorHandler(handle func(error)) Option {
	return option(handle == nil, "WithAuditErrorHandler needs a function", func(c *engine.Config) { c.OnAuditError = handle })
}
