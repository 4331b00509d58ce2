package gate

import "github.com/vouchgate/vouchgate/decision"

// Session is the gate's memory of one conversation.
type Session struct{ config Config }

// NewSession starts a session.
func NewSession(config Config) *Session { return &Session{config: config} }

// Declare notes a tool's definition.
func (s *Session) Declare(_ Tool, draft ToolPolicy) (policy ToolPolicy, drafted bool) { return draft, true }

// Request notes what the user asked for.
func (s *Session) Request(string) {}

// AddContext notes a document.
func (s *Session) AddContext(_, _ string, _ bool) {}

// Authorize decides a call.
func (s *Session) Authorize(Call) decision.Decision {
	return decision.Decision{Stage: decision.StageTool, Action: decision.Block}
}

// Record notes a result.
func (s *Session) Record(Call, Result) {}

// Trace gives the origins of a call's values.
func (s *Session) Trace(Call) ([]decision.Provenance, error) { return nil, nil }

// Approve notes that a person agreed to a call.
func (s *Session) Approve(Call) {}

// MarkIncomplete notes that an event was lost.
func (s *Session) MarkIncomplete(string) {}
