package vouchgate

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/door"
	"github.com/vouchgate/vouchgate/policy"
)

// doorHandle makes the embedded field unexported.
type doorHandle = door.Handle

// doorSession is a [door.Session].
type doorSession struct{ *Session }

func (s doorSession) Observing() bool { return s.guard.observing() }

func (s doorSession) DeclarePolicy(tool Tool, draft gate.ToolPolicy) { s.gate.Declare(tool, draft) }

func (s doorSession) DeclareProject(packages, remotes []string) {
	s.gate.DeclareProject(packages, remotes)
}

func (s doorSession) NoteGap(gap gate.Gap, cause string) { s.gate.NoteGap(gap, cause) }

func (s doorSession) AssumeRead(call Call) { s.gate.AssumeRead(call) }

func (s doorSession) AuthorizeNamed(ctx context.Context, call Call, named func([]decision.Provenance) bool) decision.Decision {
	d := s.gate.Authorize(ctx, call)
	otherwise := slices.ContainsFunc(d.Detections, func(f decision.Detection) bool { return f.Score > 0 && !strings.HasPrefix(f.Rule, "destination.") })
	if d.Action != decision.Allow && d.Evaluated && !otherwise {
		values, err := s.gate.Trace(call)
		values = slices.DeleteFunc(values, func(v decision.Provenance) bool {
			return v.Origin == decision.OriginUser || v.Origin == decision.OriginAllowed
		})
		if err == nil && len(values) > 0 && named(values) && s.gate.Approve(call) {
			d = s.gate.Authorize(ctx, call)
		}
	}
	return s.concludeCall(ctx, call, d)
}

func (s doorSession) Hold(ctx context.Context, call Call, objection decision.Detection) decision.Decision {
	d := decision.Decision{
		Stage: decision.StageTool, Action: decision.Ask, Evaluated: true, RiskScore: objection.Score,
		SessionID: s.id, CallID: call.ID, AgentID: call.Agent, ToolName: call.Tool,
		Layers: []string{objection.Detector}, Detections: []decision.Detection{objection},
	}
	s.guard.conclude(ctx, &d, digest(string(s.gate.MaskedArguments(call))))
	s.expect(call, d.ID)
	return d
}

func (s doorSession) Release(call Call) bool {
	recorded := s.recordOutcome(call, decision.Outcome{DecisionID: s.open.take(call).decisionID, Answer: decision.AnswerApproved})
	return recorded || !s.guard.auditRequired()
}

func (s doorSession) RecordRefusal(ctx context.Context, call Call, reason string) {
	d := decision.Decision{Stage: decision.StageTool, SessionID: s.id, CallID: call.ID, AgentID: call.Agent, ToolName: call.Tool, Layers: []string{"host"}}
	failClosed(&d, "host", "host.refused", reason)
	d.Evaluated = true
	s.guard.conclude(ctx, &d, digest(string(s.gate.MaskedArguments(call))))
	s.open.take(call)
	s.gate.Record(call, Result{Text: reason, Error: true})
}

func (s doorSession) ScreenUnreplaceable(ctx context.Context, callID string, result Document) door.Screening {
	return s.screen(ctx, callID, result, func(decision.Decision) bool { return false })
}

func (s doorSession) ScreenOrWithhold(ctx context.Context, callID string, result Document, canWarn func(decision.Decision) bool) door.Screening {
	return s.screen(ctx, callID, result, func(d decision.Decision) bool { return s.guard.withholdsHostile() || !canWarn(d) })
}

func (s doorSession) ScreenInRequest(ctx context.Context, callID string, result Document) (shown string, d decision.Decision, stops bool) {
	warns := s.guard.policy.Results.Hostile == policy.HostileWarn
	screening := s.screen(ctx, callID, result, func(d decision.Decision) bool {
		detectorFailed := len(d.Detections) > 0 && strings.HasPrefix(d.Detections[0].Rule, "error.")
		return !warns || detectorFailed
	})
	if screening.Withhold {
		return screening.Notice, screening.Decision, !s.guard.withholdsHostile()
	}
	shown = result.Text
	if screening.Mask != nil {
		shown = screening.Mask("", shown)
	}
	if screening.Notice != "" {
		shown = screening.Notice + "\n\n" + shown
	}
	return shown, screening.Decision, false
}

func (s doorSession) Expect(call Call, decisionID string, decided time.Time) {
	s.expectSince(call, decisionID, decided)
}

func (s doorSession) Recall(ctx context.Context, call Call) { s.gate.Authorize(ctx, call) }

func (s doorSession) RecallResult(call Call, result Result) { s.gate.Record(call, result) }
