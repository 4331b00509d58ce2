package vouchgate

import (
	"context"

	"github.com/vouchgate/vouchgate/decision"
)

// Hold records and returns an ask for a call that something other than the gate
// wants a person to see first, such as a tool whose definition has changed. A yes
// lifts only that objection: put the call to [Session.Authorize] afterwards.
func (s *Session) Hold(ctx context.Context, call Call, objection decision.Finding) decision.Decision {
	d := decision.Decision{
		Stage: decision.StageTool, Action: decision.Ask, Evaluated: true, RiskScore: objection.Score,
		SessionID: s.id, CallID: call.ID, AgentID: call.Agent, ToolName: call.Tool,
		Layers: []string{objection.Detector}, Detections: []decision.Finding{objection},
	}
	s.guard.conclude(ctx, &d, digest(string(s.gate.MaskedArguments(call))))
	s.expect(call, d.ID)
	return d
}

// Release records that a person lifted the objection of [Session.Hold]. Unlike
// [Session.Approve], it trusts none of the call's values. It reports false if the
// policy requires an audit trail and that could not be recorded.
func (s *Session) Release(call Call) bool {
	recorded := s.recordOutcome(call, decision.Outcome{DecisionID: s.open.take(call).decisionID, Answer: decision.Approved})
	return recorded || !s.guard.auditRequired()
}

// RecordRefusal records that something other than the Guard refused a call, as a block
// under the rule "host.refused". The model reads the reason, so it counts as outside text.
func (s *Session) RecordRefusal(ctx context.Context, call Call, reason string) {
	d := decision.Decision{Stage: decision.StageTool, SessionID: s.id, CallID: call.ID, AgentID: call.Agent, ToolName: call.Tool, Layers: []string{"host"}}
	failClosed(&d, "host", "host.refused", reason)
	d.Evaluated = true
	s.guard.conclude(ctx, &d, digest(string(s.gate.MaskedArguments(call))))
	s.open.take(call)
	s.gate.Record(call, Result{Text: reason, Error: true})
}
