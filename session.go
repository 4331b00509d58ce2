package vouchgate

import (
	"context"
	"crypto/rand"
	"io"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/engine"
	"github.com/vouchgate/vouchgate/internal/transcript"
)

type (
	// Call is a tool call that an agent wants to make.
	Call = gate.Call
	// Result is what a tool returned.
	Result = gate.Result
	// Tool is a tool's definition.
	Tool = gate.Tool
	// DeclaredTool gives a tool's Name, the Policy in force, and whether that was Drafted from its
	// definition. Screened is the decision on a definition that was not clean, or nil.
	DeclaredTool = engine.DeclaredTool
	// Screening says what to do with a text before a model reads it, and Apply does that to a
	// [Result]. In observe mode it never asks for a change.
	//
	// Notice, unless it is empty, is for the model: beside the text, or in its place if Withhold is
	// set. Mask, unless it is nil, returns one string without its secrets and, if Removed is set, without
	// its planted sentences, given its key or "". Decision is a block if the text is withheld, and a flag if
	// hostile text goes on or was cut.
	Screening = engine.Screening
)

// Session follows one conversation and decides its tool calls. Vouchgate's own files are among
// its protected places. It is safe for concurrent use.
type Session struct {
	guard  *Guard
	config engine.SessionConfig
	engine *engine.Session
}

// SessionOption configures a [Session].
type SessionOption func(*Session)

// WithSessionID names the session in its records. The default is a random id.
func WithSessionID(id string) SessionOption { return func(s *Session) { s.config.ID = id } }

func (g *Guard) configureSession(id string, options []SessionOption) *Session {
	s := &Session{guard: g, config: engine.SessionConfig{ID: id}}
	for _, option := range options {
		option(s)
	}
	return s
}

// NewSession starts a session in which nothing has been read. It ends with this process:
// for a conversation that outlasts a web request, use [Guard.OpenSession].
func (g *Guard) NewSession(options ...SessionOption) *Session {
	s := g.configureSession(rand.Text(), options)
	s.engine = g.engine.NewSession(s.config)
	return s
}

// DeclareTools tells the session which tools the agent has, and drafts a policy for each that
// has none. It adds to earlier declarations and never loosens one. Calls to a tool whose
// definition looks like a prompt injection are refused.
func (s *Session) DeclareTools(tools ...Tool) []DeclaredTool {
	return s.ReceiveTools(context.Background(), tools...)
}

// ReceiveTools is [Session.DeclareTools] under a context.
func (s *Session) ReceiveTools(ctx context.Context, tools ...Tool) []DeclaredTool {
	return s.engine.DeclareTools(ctx, tools)
}

// Request notes what the user wrote; requests add up. The destinations that it names are
// trusted, so never pass it text that an agent or a document wrote. What a host is known to
// add to a message, or stands in <untrusted> tags, is outside text, and "approve CODE" answers a question.
func (s *Session) Request(text string) { s.engine.Request(text) }

// Answer notes what the agent said to the user. It vouches for nothing, and is not scanned.
func (s *Session) Answer(text string) { s.engine.Answer(text) }

// Trust notes a standing text of the operator's: the destinations that it names
// pass. Unlike [Session.Request], it does not make the user's request visible.
func (s *Session) Trust(text string) { s.engine.Trust(text) }

// AddWorkspace declares a folder as the agent's to work in: a path in it passes,
// protected places apart. The folder is a full path, or "." to cover relative
// paths. It must come from the user or the host, never from the agent.
func (s *Session) AddWorkspace(folder string) error { return s.engine.AddWorkspace(folder) }

// ProtectPath adds a file or folder, given by its full path, to the protected places:
// only the user or the allow list can send a write there.
func (s *Session) ProtectPath(path string) {
	s.engine.Adding(func(g *gate.Session) { g.ProtectPath(path) })
}

// AddContext notes a document that the agent was shown. [Session.Screen] scans it.
func (s *Session) AddContext(document Document) { s.engine.AddContext(document) }

// History takes in the conversation so far: a JSON list of messages in the format "openai" (Chat
// Completions), "responses", "anthropic" or "gemini". It skips what the session has seen, in an earlier list or
// by its other methods, and forgets nothing that the list leaves out. Calls that await a result in the
// model's last turn are left for [Session.Authorize]. A hostile text is recorded, and cannot be changed.
//
// After an error the session is incomplete, as after [Session.MarkIncomplete].
func (s *Session) History(ctx context.Context, format string, messages []byte) error {
	return s.engine.History(ctx, transcript.Format(format), messages)
}

// AddRemark notes a server's log line, report of progress or question. It does not scan it.
func (s *Session) AddRemark(remark gate.Remark) {
	s.engine.Adding(func(g *gate.Session) { g.AddRemark(remark) })
}

// Authorize decides a call, and records the decision. Run the tool only if the
// decision is allowed, then pass its result to [Session.Receive].
func (s *Session) Authorize(ctx context.Context, call Call) decision.Decision {
	return s.engine.Authorize(ctx, call)
}

// Receive notes what a call returned, scans it, and returns what the model may read in its
// place: the result itself or, as the policy's [policy.Results] says, the result with a warning, without
// its planted sentences or its secrets, or a notice. Text in base64 is read too. The result of a call that was
// refused, or never put to [Session.Authorize], vouches for nothing.
func (s *Session) Receive(ctx context.Context, call Call, result Result, delivery ...Delivery) (Result, Screening) {
	return s.engine.Receive(ctx, call, result, only(delivery))
}

// Record is the first half of [Session.Receive]: it notes a result, and records its size, digest
// and trust. It does not scan it.
func (s *Session) Record(call Call, result Result) { s.engine.Record(call, result) }

// Screen scans a document or a result, and applies the policy's [policy.Results] to what the scanner
// blocks. The scanner's own flag changes nothing, since honest text earns one too.
//
// The decision is recorded unless it is an allow that belongs to no call. Screen
// does not track the text: [Session.Record] and [Session.AddContext] do.
func (s *Session) Screen(ctx context.Context, callID string, text Document, delivery ...Delivery) Screening {
	return s.engine.Screen(ctx, callID, text, only(delivery))
}

// Approve notes that a person agreed to a call. For the rest of the session its
// destinations count as named by the user. It reports false if the call must not
// run all the same: an operator rule denies it, its tool is poisoned, or the policy
// requires an audit trail and the approval could not be recorded.
func (s *Session) Approve(call Call) bool { return s.engine.Approve(call) }

// Decline records that a question about a call ended without an approval. The call stays
// refused. After [decision.AnswerUnanswered], somebody may yet approve it.
func (s *Session) Decline(call Call, answer decision.Answer) { s.engine.Decline(call, answer) }

// Scan scans a text as the [Guard] does for that stage, and records the
// decision under this session and the given call.
func (s *Session) Scan(ctx context.Context, stage decision.Stage, callID string, document Document) decision.Decision {
	return s.guard.engine.Scan(s.engine.Scope(ctx, callID), stage, document)
}

// Refuse is [Guard.Refuse], with the decision recorded under this session.
func (s *Session) Refuse(ctx context.Context, stage decision.Stage, ruleID, reason string) decision.Decision {
	return s.guard.Refuse(s.engine.Scope(ctx, ""), stage, ruleID, reason)
}

// NewOutputWriter is [Guard.NewOutputWriter], with the decision recorded under this session.
func (s *Session) NewOutputWriter(ctx context.Context, to io.Writer) *OutputWriter {
	return s.guard.NewOutputWriter(s.engine.Scope(ctx, ""), to)
}

// Trace says where each value in a call's arguments came from. It decides and
// records nothing.
func (s *Session) Trace(call Call) (origins []decision.Provenance, err error) {
	s.engine.Deciding(func(g *gate.Session) { origins, err = g.Trace(call) })
	return origins, err
}

// MarkIncomplete notes that an event was lost. It may have carried outside text or a
// secret, so from now on a call that has an effect needs approval, unless it is a command
// or an edit in a workspace. It may have been an approval, so a call that a budget counts is blocked.
func (s *Session) MarkIncomplete(cause string) { s.NoteGap(gate.GapAnything, cause) }
