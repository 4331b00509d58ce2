package vouchgate

import (
	"context"
	"errors"
	"log/slog"

	"github.com/vouchgate/vouchgate/decision"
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
	return func(g *Guard) error {
		if sink == nil {
			return errors.New("WithAudit needs a sink")
		}
		g.config.Sinks = append(g.config.Sinks, sink)
		return nil
	}
}

// WithAuditErrorHandler sets what receives the errors of sinks. By default
// they go to [slog.Error].
func WithAuditErrorHandler(handle func(error)) Option {
	return func(g *Guard) error {
		if handle == nil {
			return errors.New("WithAuditErrorHandler needs a function")
		}
		g.config.OnAuditError = handle
		return nil
	}
}

// LogSink returns a sink that logs one line a decision: allow at level Info and
// the others at Warn. The line names the rules and holds no scanned text.
func LogSink(logger *slog.Logger) Sink { return logSink{logger} }

type logSink struct{ logger *slog.Logger }

func (s logSink) Record(ctx context.Context, d decision.Decision) error {
	level := slog.LevelWarn
	if d.Action == decision.Allow {
		level = slog.LevelInfo
	}
	handler := s.logger.Handler()
	if !handler.Enabled(ctx, level) {
		return nil
	}
	line := slog.NewRecord(d.Timestamp, level, "vouchgate decision", 0)
	line.Add("stage", string(d.Stage), "action", string(d.Action), "risk_score", d.RiskScore,
		"evaluated", d.Evaluated, "enforced", !d.Observed, "rules", d.Claims.Rules, "decision_id", d.ID)
	for _, attr := range []slog.Attr{
		slog.String("session_id", d.SessionID), slog.String("call_id", d.CallID),
		slog.String("agent_id", d.AgentID), slog.String("tool_name", d.ToolName),
	} {
		if attr.Value.String() != "" {
			line.AddAttrs(attr)
		}
	}
	// Calling the handler, not the logger, brings a failed write back as an error.
	return handler.Handle(ctx, line)
}
