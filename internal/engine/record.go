package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
	"github.com/vouchgate/vouchgate/policy"
)

// Scope is what only a front door knows of a request, and its records should say.
type Scope struct {
	// These name a decision, where it has no name of its own.
	Caller, SessionID, CallID, AgentID, ToolName string
	// SkipAllows records a decision only if it is no allow. It is for a door that scans more
	// texts than the ledger should list.
	SkipAllows bool
	// Stopped records a refusal as enforced in observe mode too. It is for what a door has
	// no way to pass on.
	Stopped bool
}

type scopeKey struct{}

// WithScope returns a context whose decisions are recorded under scope, and where that is
// silent under the scope that was given earlier.
func WithScope(ctx context.Context, scope Scope) context.Context {
	earlier := scopeOf(ctx)
	scope.Caller, scope.SessionID = cmp.Or(scope.Caller, earlier.Caller), cmp.Or(scope.SessionID, earlier.SessionID)
	scope.CallID = cmp.Or(scope.CallID, earlier.CallID)
	scope.AgentID, scope.ToolName = cmp.Or(scope.AgentID, earlier.AgentID), cmp.Or(scope.ToolName, earlier.ToolName)
	scope.SkipAllows, scope.Stopped = scope.SkipAllows || earlier.SkipAllows, scope.Stopped || earlier.Stopped
	return context.WithValue(ctx, scopeKey{}, scope)
}

func scopeOf(ctx context.Context) Scope {
	scope, _ := ctx.Value(scopeKey{}).(Scope)
	return scope
}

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

func (g *Guard) auditRequired() bool { return g.Policy.Audit == policy.AuditRequired }

// record reports whether there is a sink and every one took the decision.
func (g *Guard) record(ctx context.Context, d *decision.Decision) bool {
	if d.Action == decision.Allow && scopeOf(ctx).SkipAllows {
		return false
	}
	return g.deliver("decision", d.ID, func(sink Sink) error {
		// The sink gets lists of its own, so that it cannot edit the caller's.
		own := *d
		own.Layers, own.Claims.Rules = slices.Clone(d.Layers), slices.Clone(d.Claims.Rules)
		own.Detections, own.Provenance = slices.Clone(d.Detections), slices.Clone(d.Provenance)
		own.Arguments, own.Remedies = slices.Clone(d.Arguments), slices.Clone(d.Remedies)
		return sink.Record(context.WithoutCancel(ctx), own) // a request that was cancelled was decided all the same
	})
}

// recordOutcome reports the same of what became of a call.
func (s *Session) recordOutcome(call gate.Call, o decision.Outcome) bool {
	o.Timestamp, o.SessionID, o.CallID, o.ToolName = time.Now().UTC(), s.config.ID, call.ID, secret.MaskAll(call.Tool, secret.Credential)
	return s.guard.deliver("the outcome of decision", o.DecisionID, func(sink Sink) error {
		if !takesOutcomes(sink) {
			return nil
		}
		return sink.(OutcomeSink).RecordOutcome(context.Background(), o)
	})
}

func takesOutcomes(sink Sink) bool {
	_, takes := sink.(OutcomeSink)
	return takes
}

func (g *Guard) deliver(what, id string, to func(Sink) error) (recorded bool) {
	recorded = len(g.Sinks) > 0
	for _, sink := range g.Sinks {
		if err := deliverTo(sink, to); err != nil {
			g.OnAuditError(fmt.Errorf("recording %s %s: %w", what, id, err))
			recorded = false
		}
	}
	return recorded
}

func deliverTo(sink Sink, deliver func(Sink) error) (err error) {
	defer recoverAs(&err)
	return deliver(sink)
}
