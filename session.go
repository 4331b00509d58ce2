package vouchgate

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/door"
	"github.com/vouchgate/vouchgate/internal/wire/redact"
	"github.com/vouchgate/vouchgate/policy"
)

type (
	// Call is a tool call that an agent wants to make.
	Call = gate.Call
	// Result is what a tool returned.
	Result = gate.Result
	// Tool is a tool's definition.
	Tool = gate.Tool
)

// Session follows one conversation and decides its tool calls. It is safe for
// concurrent use.
type Session struct {
	doorHandle
	guard *Guard
	id    string
	gate  gate.Session
	open  openCalls

	poisoned poisonedTools
}

// maxRecordedArguments bounds the arguments in a decision. Its digests cover longer ones.
const maxRecordedArguments = 64 << 10

// SessionOption configures a [Session].
type SessionOption func(*Session)

// WithSessionID names the session in its records. The default is a random id.
func WithSessionID(id string) SessionOption {
	return func(s *Session) { s.id = id }
}

// NewSession starts a session in which nothing has been read.
func (g *Guard) NewSession(options ...SessionOption) *Session {
	s := &Session{guard: g, id: rand.Text(), gate: gate.NewSession(g.policy.Gate)}
	s.doorHandle = door.NewHandle(doorSession{s})
	for _, option := range options {
		option(s)
	}
	return s
}

// DeclaredTool is the policy in force for a tool.
type DeclaredTool struct {
	Name   string
	Policy gate.ToolPolicy
	// Drafted is true when the policy was inferred from the tool's definition.
	Drafted bool
}

// DeclareTools tells the session which tools the agent has, and drafts a policy
// for each that has none. It adds to earlier declarations and never loosens one.
func (s *Session) DeclareTools(tools ...Tool) []DeclaredTool {
	declared := make([]DeclaredTool, len(tools))
	for i, tool := range tools {
		inForce, drafted := s.gate.Declare(tool, policy.Draft(tool))
		declared[i] = DeclaredTool{Name: tool.Name, Policy: inForce, Drafted: drafted}
	}
	return declared
}

// Request notes what the user wrote; requests add up. The destinations that it
// names are trusted, so never pass it text that an agent or a document wrote.
func (s *Session) Request(text string) { s.gate.Request(text) }

// Trust notes a standing text of the operator's: the destinations that it names
// pass. Unlike [Session.Request], it does not make the user's request visible.
func (s *Session) Trust(text string) { s.gate.Trust(text) }

// AddWorkspace declares a folder as the agent's to work in: a path in it passes,
// protected places apart. The folder is a full path, or "." to cover relative
// paths. It must come from the user or the host, never from the agent.
func (s *Session) AddWorkspace(folder string) error { return s.gate.AddWorkspace(folder) }

// ProtectPath adds a file or folder, given by its full path, to the protected places:
// only the user or the allow list can send a write there.
func (s *Session) ProtectPath(path string) { s.gate.ProtectPath(path) }

// AddContext notes a document that the agent was shown. It does not scan it.
func (s *Session) AddContext(document Document) {
	s.gate.AddContext(document.Text, document.Source, document.Trusted)
}

// AddRemark notes a server's log line, report of progress or question. It does not scan it.
func (s *Session) AddRemark(remark gate.Remark) { s.gate.AddRemark(remark) }

// Authorize decides a call, and records the decision. Run the tool only if the
// decision is allowed, then pass its result to [Session.Record].
func (s *Session) Authorize(ctx context.Context, call Call) decision.Decision {
	return s.concludeCall(ctx, call, s.gate.Authorize(ctx, call))
}

// concludeCall adds the Guard's own objections to the gate's decision, and records it.
func (s *Session) concludeCall(ctx context.Context, call Call, d decision.Decision) decision.Decision {
	s.poisoned.refuse(call, &d)
	s.guard.refuseCanary(call, &d)
	d.SessionID = s.id
	// A short secret could be guessed from a digest that covered it.
	masked := s.gate.MaskedArguments(call)
	d.UnmaskedSHA256, d.Arguments = sha256.Sum256(call.Args), fitForDecision(masked)
	subject := digest(string(masked))
	if recorded := s.guard.conclude(ctx, &d, subject); !recorded && s.guard.auditRequired() && d.Allowed() {
		failClosed(&d, "guard", "audit.unrecorded", "the policy requires an audit trail, and this call could not be recorded")
		d.Detections[0].Advice = "Name an audit file and see that it can be written, or remove \"audit: required\"."
		s.guard.conclude(ctx, &d, subject)
	}
	s.expect(call, d.ID)
	return d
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

// Scan scans a text as the [Guard] does for that stage, and records the
// decision under this session and the given call.
func (s *Session) Scan(ctx context.Context, stage decision.Stage, callID string, document Document) decision.Decision {
	d, subject := s.guard.examine(ctx, stage, document)
	d.SessionID, d.CallID = s.id, callID
	s.guard.conclude(ctx, &d, subject)
	return d
}

// Refuse is [Guard.Refuse], with the decision recorded under this session.
func (s *Session) Refuse(ctx context.Context, stage decision.Stage, rule, reason string) decision.Decision {
	return s.guard.refuse(ctx, decision.Decision{Stage: stage, SessionID: s.id}, rule, reason)
}

// Trace says where each value in a call's arguments came from. It decides and
// records nothing.
func (s *Session) Trace(call Call) ([]decision.Provenance, error) { return s.gate.Trace(call) }

// MarkIncomplete notes that an event was lost. It may have carried outside text or a
// secret, so from now on a call that has an effect needs approval, unless it is a command
// or an edit in a workspace. It may have been an approval, so a call that a budget counts is blocked.
func (s *Session) MarkIncomplete(cause string) { s.gate.MarkIncomplete(cause) }
