package vouchgate

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door"
	"github.com/vouchgate/vouchgate/policy"
)

// Sink receives every decision before the caller does. It must be safe for
// concurrent use. The package ledger has one that writes a file.
type Sink interface {
	Record(ctx context.Context, d decision.Decision) error
}

// OutcomeSink is a [Sink] that also receives what became of each tool call.
type OutcomeSink interface {
	Sink
	RecordOutcome(ctx context.Context, o decision.Outcome) error
}

// WithAudit adds a sink. One that fails or panics does not keep the decision from
// the other sinks, and does not change it unless the policy requires an audit trail.
func WithAudit(sink Sink) Option {
	return func(g *Guard) error {
		if sink == nil {
			return errors.New("WithAudit needs a sink")
		}
		g.sinks = append(g.sinks, sink)
		if outcomes, ok := sink.(OutcomeSink); ok {
			g.outcomeSinks = append(g.outcomeSinks, outcomes)
		}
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
		g.onAuditError = handle
		return nil
	}
}

func (g *Guard) auditRequired() bool { return g.policy.Audit == policy.AuditRequired }

// record reports whether there is a sink and every one took the decision.
func (g *Guard) record(ctx context.Context, d *decision.Decision) bool {
	if d.Action == decision.Allow && door.SkipsAllows(ctx) {
		return false
	}
	recorded := len(g.sinks) > 0
	for _, sink := range g.sinks {
		// A request that was cancelled was decided all the same.
		if err := deliver(context.WithoutCancel(ctx), sink, *d); err != nil {
			g.onAuditError(fmt.Errorf("recording decision %s: %w", d.ID, err))
			recorded = false
		}
	}
	return recorded
}

// recordOutcome reports the same of an outcome.
func (g *Guard) recordOutcome(ctx context.Context, o decision.Outcome) bool {
	recorded := len(g.sinks) > 0
	for _, sink := range g.outcomeSinks {
		if err := deliverOutcome(ctx, sink, o); err != nil {
			g.onAuditError(fmt.Errorf("recording the outcome of decision %s: %w", o.DecisionID, err))
			recorded = false
		}
	}
	return recorded
}

func deliverOutcome(ctx context.Context, sink OutcomeSink, o decision.Outcome) (err error) {
	defer recoverAs(&err)
	return sink.RecordOutcome(ctx, o)
}

func deliver(ctx context.Context, sink Sink, d decision.Decision) (err error) {
	defer recoverAs(&err)
	// The sink gets lists of its own, so that it cannot edit the caller's.
	d.Layers, d.Claims.Rules = slices.Clone(d.Layers), slices.Clone(d.Claims.Rules)
	d.Detections, d.Provenance = slices.Clone(d.Detections), slices.Clone(d.Provenance)
	d.Arguments = slices.Clone(d.Arguments)
	return sink.Record(ctx, d)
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
