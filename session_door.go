package vouchgate

import (
	"context"
	"maps"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/engine"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
	"github.com/vouchgate/vouchgate/internal/state/journal"
)

// This file has what a front door needs beyond the loop of an agent.

type (
	// Delivery says what a door can do to a text on its way to the model; without one, everything.
	// With CannotReplace, only a warning can be added. With CannotWarn, nobody takes the default
	// warning. With MayDropWarning, it is returned, but no record says that the model got it.
	// HasRoom reports whether a message has a place for one; if not, it is withheld.
	// Whole is all the text of the message in which a result comes, and is scanned in place of the result's.
	Delivery = engine.Delivery
	// KnownCall is a [Call] that a session has decided, with its State, DecisionID, the time at which
	// it was Decided, and the Note of [Session.SetNote]. It is Ambiguous if another of its id may be running.
	KnownCall = journal.Call
	// CallState says what has become of a call.
	CallState = journal.State
)

// The states of a call.
const (
	CallRefused  CallState = journal.Refused // blocked, or its question ended without a yes
	CallAsked    CallState = journal.Asked
	CallHeld     CallState = journal.Held
	CallApproved CallState = journal.Approved
	CallRunning  CallState = journal.Running // allowed, and without a result
	CallReturned CallState = journal.Returned
)

func only(delivery []Delivery) Delivery {
	if len(delivery) == 0 {
		return Delivery{}
	}
	return delivery[0]
}

// ToolNames returns, sorted, the names and patterns by which the policy refers to tools: in its
// entries and in the operator's rules. A door whose host rewrites names finds their spelling there.
func (g *Guard) ToolNames() []string {
	config := &g.config.Policy.Gate
	rules := &config.Rules
	names := slices.Concat(rules.AllowTools, rules.DenyTools, slices.Collect(maps.Keys(config.Tools)), slices.Collect(maps.Keys(rules.DenyKeys)),
		slices.Collect(maps.Keys(rules.DenyValues)), slices.Collect(maps.Keys(rules.Bounds)))
	for _, budget := range rules.Budgets {
		names = append(names, budget.Tools...)
	}
	for _, condition := range rules.Conditions {
		names = append(names, condition.Tools...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// DeniesTool reports whether allow_tools or deny_tools refuses every call to a tool, so that a door need not offer it.
func (g *Guard) DeniesTool(tool Tool) bool {
	return operator.DeniesTool(&g.config.Policy.Gate.Rules, tool.Server, tool.Name)
}

// ScreenTool scans a definition that has more text than a [Tool] holds, given as all of that text.
// If the decision is not allowed, keep the tool from the model: the session refuses calls to it
// until a clean definition is screened. An allow is not recorded.
func (s *Session) ScreenTool(ctx context.Context, tool Tool, definition string) decision.Decision {
	return s.engine.ScreenTool(ctx, tool, definition)
}

// ScreenResult is the second half of [Session.Receive], for a result that has been recorded.
func (s *Session) ScreenResult(ctx context.Context, call Call, result Result, delivery ...Delivery) Screening {
	return s.engine.ScreenResult(ctx, call, result, only(delivery))
}

// DeclarePolicy gives this process the draft for an action that no definition describes, such as
// a protocol's own request. A policy that the operator configured wins. Nothing is screened.
func (s *Session) DeclarePolicy(tool Tool, draft gate.ToolPolicy) {
	s.engine.DeclarePolicy(tool, draft)
}

// DeclareProject names the packages that a project depends on, and its git remotes, each as
// "name url". Only a session's first declaration counts: make it before the agent can edit them.
func (s *Session) DeclareProject(packages, remotes []string) {
	s.engine.Adding(func(g *gate.Session) { g.DeclareProject(packages, remotes) })
}

// Delegate notes a prompt that the agent wrote for a subagent or for later. If it comes back as
// a request, it is not taken for the user's word.
func (s *Session) Delegate(prompt string) { s.engine.Delegate(prompt) }

// Relay notes a message in the user's role that the host says no person wrote. It is outside
// text, unless it is a prompt of [Session.Delegate] coming back.
func (s *Session) Relay(message string) { s.engine.Relay(message) }

// NoteGap notes what the session has missed, and why. The cause is shown to the model and the user.
func (s *Session) NoteGap(gap gate.Gap, cause string) {
	s.engine.Adding(func(g *gate.Session) { g.NoteGap(gap, cause) })
}

// AssumeRead makes this process decide as if the model had read an unknown result of a call.
// Nothing is stored, so the doubt ends for a later process if the result comes.
func (s *Session) AssumeRead(call Call) {
	s.engine.Deciding(func(g *gate.Session) { g.AssumeRead(call) })
}

// RecordRefusal records that something else refused a call, as a block under the rule
// "host.refused". The model reads the reason, so it counts as outside text.
func (s *Session) RecordRefusal(ctx context.Context, call Call, reason string) {
	s.engine.RecordRefusal(ctx, call, reason)
}

// Recall notes a call from a transcript. It is decided again, so that its result
// vouches only if it would have been allowed, but nothing is recorded.
func (s *Session) Recall(ctx context.Context, call Call) { s.engine.Recall(ctx, call) }

// RecallResult notes a result from a transcript, and records nothing.
func (s *Session) RecallResult(call Call, result Result) { s.engine.RecallResult(call, result) }

// Call returns the latest call of an id, for a protocol in which results and answers name nothing
// else. It lacks long arguments once it has returned or has been asked for often.
func (s *Session) Call(id string) (call KnownCall, known bool) { return s.engine.Call(id) }

// Calls returns the calls that wait for an answer or a result, and the latest others. The latest is first.
func (s *Session) Calls() []KnownCall { return s.engine.Calls() }

// SetNote keeps a door's own bytes with the latest call of an id or, for "", with the session.
// They are stored as the session is, and decide nothing.
func (s *Session) SetNote(callID string, note []byte) { s.engine.SetNote(callID, note) }

// Note returns the note on the session.
func (s *Session) Note() []byte { return s.engine.Note() }
