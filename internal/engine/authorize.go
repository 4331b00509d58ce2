package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/state/questions"
	"github.com/vouchgate/vouchgate/internal/wire/redact"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// maxRecordedArguments bounds the arguments in a decision. Its digests cover longer ones.
const maxRecordedArguments = 64 << 10

// BlockedError says that a text or a call was stopped.
type BlockedError struct {
	Decision decision.Decision
	// Call is set if a tool was not run. Approve it in its session if the decision asks and
	// a person agrees.
	Call gate.Call
}

// Error returns the decision's refusal, which is fit to give the model.
func (e *BlockedError) Error() string { return e.Decision.Refusal() }

// Authorize decides a call, records the decision, and opens its question if it has one.
func (s *Session) Authorize(ctx context.Context, call gate.Call) decision.Decision {
	var d decision.Decision
	var masked json.RawMessage
	var lifts offer
	project := s.projectOf(&call)
	decide := func(g *gate.Session) {
		d, lifts.Remedies = s.putToGate(ctx, g, call, project)
		masked = g.MaskedArguments(call)
	}
	s.Deciding(decide)
	if doubted(&d) && s.takeAnswers(&call) {
		s.Deciding(decide)
	}
	var fromHook *questions.Entry
	if doubted(&d) && s.config.HeedsHandovers {
		fromHook = TakeHandover(call)
	}
	if fromHook != nil && s.approveNamed(call, &d, fromHook.Named) {
		s.Deciding(decide)
	}
	if len(lifts.Allowances) > 0 {
		lifts.project = project()
	}
	s.concludeCall(ctx, call, &d, masked, journal.Asked, lifts)
	if fromHook != nil && fromHook.State == questions.Approved && isQuestion(&d) && s.Approve(call) {
		return s.Authorize(ctx, call)
	}
	return d
}

// doubted reports whether an answer could change a decision.
func doubted(d *decision.Decision) bool { return d.Evaluated && !d.Allowed() }

func isQuestion(d *decision.Decision) bool { return d.Action == decision.Ask && !d.Allowed() }

func (s *Session) maskedArguments(call gate.Call) (masked json.RawMessage) {
	s.Deciding(func(g *gate.Session) { masked = g.MaskedArguments(call) })
	return masked
}

// concludeCall adds the Guard's own objections to a decision, records it, and remembers the call.
// waiting is the call's state if the decision asks.
func (s *Session) concludeCall(ctx context.Context, call gate.Call, d *decision.Decision, masked json.RawMessage, waiting journal.State, lifts offer) {
	fromGate := len(d.Detections)
	s.refusePoisoned(call, d)
	s.guard.refuseCanary(call, d)
	if len(d.Detections) > fromGate || !d.Evaluated || s.guard.auditRequired() && len(s.guard.Sinks) == 0 {
		lifts = offer{} // they were tried against the gate alone
	}
	s.nameQuestion(call, d, &lifts)
	d.SessionID, d.Remedies = s.config.ID, lifts.remedies()
	d.UnmaskedSHA256, d.Arguments = sha256.Sum256(call.Args), fitForDecision(masked)
	// A short secret could be guessed from a digest that covered it.
	subject := digest(string(masked))
	if recorded := s.guard.conclude(ctx, d, subject); !recorded && s.guard.auditRequired() && d.Allowed() {
		failClosed(d, "guard", rule.AuditUnrecorded, "the policy requires an audit trail, and this call could not be recorded")
		d.Detections[0].Advice = "Name an audit file and see that it can be written, or remove \"audit: required\"."
		s.guard.conclude(ctx, d, subject)
	}

	call.Args = slices.Clone(call.Args)
	decided := journal.Call{Call: call, State: journal.Refused, DecisionID: d.ID, Decided: time.Now()}
	if d.Allowed() {
		decided.State = journal.Running
	} else if isQuestion(d) {
		decided.State = waiting
	}
	s.lock()
	defer s.unlock()
	s.journal.Add(journal.Note{Kind: journal.Decided, Key: journal.KeyOf(call), Call: decided})
	if decided.State == journal.Asked {
		s.openQuestion(call, d, questions.Open, &lifts)
	} else if d.Action == decision.Block && lifts.question != "" {
		s.openQuestion(call, d, questions.Blocked, &lifts)
	}
}

// fitForDecision abridges arguments that are too long to carry whole, and returns nil if that does not help.
func fitForDecision(masked json.RawMessage) json.RawMessage {
	if len(masked) > maxRecordedArguments {
		masked = redact.Abridge(masked)
	}
	if len(masked) > maxRecordedArguments {
		return nil
	}
	return slices.Clone(masked)
}

// refuseCanary blocks a call that carries a canary out.
func (g *Guard) refuseCanary(call gate.Call, d *decision.Decision) {
	if len(g.Canaries) == 0 {
		return
	}
	found := g.scanner.Scan(decision.StageOutput, Document{Text: string(call.Args)}).Detections
	if i := slices.IndexFunc(found, func(f decision.Detection) bool { return f.Detector == "canary" }); i >= 0 {
		d.Action, d.RiskScore, d.Detections = decision.Block, 1, slices.Insert(d.Detections, 0, found[i])
	}
}

// Hold records a question that is not the gate's.
func (s *Session) Hold(ctx context.Context, call gate.Call, objection decision.Detection) decision.Decision {
	d := decision.Decision{
		Stage: decision.StageTool, Action: decision.Ask, Evaluated: true, RiskScore: objection.Score,
		CallID: call.ID, AgentID: call.Agent, ToolName: call.Tool,
		Layers: []string{objection.Detector}, Detections: []decision.Detection{objection},
	}
	s.concludeCall(ctx, call, &d, s.maskedArguments(call), journal.Held, offer{})
	return d
}

// RecordRefusal records that something else refused a call.
func (s *Session) RecordRefusal(ctx context.Context, call gate.Call, reason string) {
	d := decision.Decision{Stage: decision.StageTool, SessionID: s.config.ID, CallID: call.ID, AgentID: call.Agent, ToolName: call.Tool, Layers: []string{"host"}}
	failClosed(&d, "host", rule.HostRefused, reason)
	d.Evaluated = true
	s.guard.conclude(ctx, &d, digest(string(s.maskedArguments(call))))
	s.moveCall(call, journal.Refused)
	s.Adding(func(g *gate.Session) { g.Record(call, gate.Result{Text: reason, Error: true}) })
}
