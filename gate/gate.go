// Package gate decides tool calls by asking who chose where they go.
//
// A [Session] is told what the user asked for and what the agent read. It
// indexes each text once, as it arrives, and refuses a call whose destination
// came from text that an outsider could have written. It ignores wording and
// does no I/O. Most programs reach it through the Session of package vouchgate,
// which also seals and records each decision.
package gate

import (
	"context"
	"encoding/json"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
)

// Session is the gate's memory of one conversation. It is safe for concurrent use.
// Only this package implements it, so a later release may add methods.
type Session interface {
	// Declare notes a tool's definition, and returns the policy in force for it: the
	// configured one, or else draft. Declaring a tool again never loosens its policy.
	// Identifiers in the definition are prose, but it does not count as outside text.
	Declare(tool Tool, draft ToolPolicy) (policy ToolPolicy, drafted bool)

	// DeclareProject names the packages that the project depends on, and its git remotes,
	// each as "name url". Read them before the agent can have edited them: only the
	// first declaration of a session counts.
	DeclareProject(packages, remotes []string)

	// AddWorkspace declares a folder as the agent's to work in, as
	// [Config.Workspaces] does. The folder must come from the user or the host, never
	// from the agent.
	AddWorkspace(folder string) error

	// ProtectPath adds a file or folder, given by its full path, to the protected places:
	// only the user or the allow list can send a write there.
	ProtectPath(path string)
	// ProtectOwnFile is ProtectPath for a file of the guard itself, and is counted apart.
	ProtectOwnFile(path string)

	// Trust notes a text that the operator wrote. The values that it names count as
	// allowed. Unlike a request, it does not switch [ModeAuto] to [ModeVouch].
	Trust(text string)

	// Request notes what the user wrote. Requests add up. The values that one names
	// are trusted, so it must never hold text that an agent or a document wrote.
	Request(text string)

	// Answer notes what the agent said to the user. Outside text may have steered it, so it
	// vouches for nothing. A shared session stores it with the rest of the conversation.
	Answer(text string)

	// AddContext notes a document that the agent was shown. The values in a trusted
	// one are records; any other is prose.
	AddContext(text, source string, trusted bool)

	// AddRemark notes what a server said outside a result. Servers repeat the agent's own
	// values there, so whatever a recent call sent is an echo and keeps the origin it had.
	AddRemark(remark Remark)

	// Authorize decides a call. The decision is not sealed. Its cost depends on the
	// call and not on how much the session has read.
	Authorize(ctx context.Context, call Call) decision.Decision

	// Approve notes that a person agreed to a call. For the rest of the session its
	// destinations count as named by the user, and its content may be sent again.
	// Nothing lets a secret leave, or arguments that do not parse.
	//
	// It reports false, and notes nothing, if an operator rule denies the call, as a
	// budget may that other calls have used up since the question was put.
	Approve(call Call) (noted bool)

	// Record notes what a call returned. Its policy's labels vouch only if this very
	// call was allowed or approved, and did not fail. It reports whether an outsider
	// could have written any of the result.
	Record(call Call, result Result) (untrusted bool)

	// Trace says where each value in a call's arguments came from, without deciding.
	// For a tool that only reads, it covers every argument.
	Trace(call Call) ([]decision.Provenance, error)

	// MaskedArguments returns a call's arguments as valid JSON that is fit for a
	// record. A secret, known by its shape or its place, is replaced by "[masked KIND]". So is the whole of a
	// string, number or key that holds a disguised one, or a secret or private value
	// that the session has read. Arguments with nothing to mask are returned as they
	// are, without a copy; those that do not parse become one string.
	MaskedArguments(call Call) json.RawMessage

	// NoteGap notes that the session has missed something, and why. The cause is shown
	// to the model and the user.
	NoteGap(gap Gap, cause string)

	// AssumeRead makes this process decide as after [GapText], if the call's result could
	// hold outside text. It is for a result that has not come and still may: a shared
	// session stores nothing, so a process that joins later is not affected.
	AssumeRead(call Call)

	isSession()
}

// NewSession starts a session. Do not change config's maps and slices afterwards.
// Under a config that is not valid, every call is blocked.
func NewSession(config Config) Session { return newLocalSession(config) }

func (*localSession) isSession()  {}
func (*sharedSession) isSession() {}

// Call is a tool call that an agent wants to make.
//
//   - ID ties a call to its result. Server and Agent are optional.
//   - Tool is the tool's name, and Args a JSON object. Empty and null both mean no arguments.
//   - Authorized is the caller's word that this effect is wanted. It satisfies strict
//     mode and never clears a destination or content.
//   - Dir is the full path of the folder in which the call's commands run and its
//     relative paths start, if the host says.
type Call = operator.Call

// Result is what a tool returned: text, JSON data or both.
type Result struct {
	Text string
	Data json.RawMessage
	// Error marks a failure. Field labels do not apply to one.
	Error bool
}

// Remark is a server's log line, report of progress or question.
type Remark struct {
	Text, Source string
	// IdentifiersOnly is for text that hosts seldom show the model. Its addresses, links, paths
	// and long numbers are prose, but it does not count as outside text.
	IdentifiersOnly bool
}

// Tool is a tool's definition, as its server gives it.
type Tool struct {
	Name, Server, Description string
	InputSchema, Annotations  json.RawMessage
}
