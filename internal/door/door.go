// Package door gives the front doors those methods of a session that no other program
// needs, so that they are no part of the public API.
package door

import (
	"context"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/scan"
)

// Handle is embedded in a vouchgate.Session, to which it adds no exported method.
type Handle struct{ session Session }

// NewHandle returns the handle that leads to a session.
func NewHandle(session Session) Handle { return Handle{session} }

func (h Handle) inner() Session { return h.session }

// Of returns the inner side of a vouchgate.Session.
func Of(session interface{ inner() Session }) Session { return session.inner() }

// Screening has the fields of a vouchgate.Screening, to which it can be assigned.
type Screening = struct {
	Decision decision.Decision
	Notice   string
	Withhold bool
	Mask     func(field, text string) string
}

// Session is the inner side of a vouchgate.Session.
type Session interface {
	// Observing reports whether the mode is observe.
	Observing() bool

	// DeclarePolicy gives the policy of an action that no definition describes, such
	// as a protocol's own request. One that the operator configured wins.
	DeclarePolicy(tool gate.Tool, draft gate.ToolPolicy)
	// DeclareProject is that of [gate.Session].
	DeclareProject(packages, remotes []string)
	// NoteGap and AssumeRead are those of [gate.Session].
	NoteGap(gap gate.Gap, cause string)
	AssumeRead(call gate.Call)

	// AuthorizeNamed is Authorize for a door that does not see the user's request. If only
	// destinations stand in a call's way, named is asked whether the user wrote all these values.
	AuthorizeNamed(ctx context.Context, call gate.Call, named func([]decision.Provenance) bool) decision.Decision

	// Hold records and returns an ask for a call that something other than the gate
	// wants a person to see first, such as a tool whose definition has changed. A yes
	// lifts only that objection: authorize the call afterwards.
	Hold(ctx context.Context, call gate.Call, objection decision.Detection) decision.Decision
	// Release records that a person lifted the objection of Hold. Unlike an approval, it
	// trusts none of the call's values. It reports false if the policy requires an audit
	// trail and that could not be recorded.
	Release(call gate.Call) bool
	// RecordRefusal records that the host refused a call, as a block under the rule
	// "host.refused". The model reads the reason, so it counts as outside text.
	RecordRefusal(ctx context.Context, call gate.Call, reason string)

	// ScreenUnreplaceable is Screen for a result that the model reads whatever the policy says.
	ScreenUnreplaceable(ctx context.Context, callID string, result scan.Document) Screening
	// ScreenOrWithhold is Screen for a message that may have no place for a warning.
	ScreenOrWithhold(ctx context.Context, callID string, result scan.Document, canWarn func(decision.Decision) bool) Screening
	// ScreenInRequest screens a result or document where the whole request can be refused.
	// It returns what the model may read in the text's place. A block also stops the
	// request, unless the policy says what else becomes of hostile results.
	ScreenInRequest(ctx context.Context, callID string, result scan.Document) (shown string, d decision.Decision, stops bool)

	// Expect ties the outcome of a call to a decision that another process made in the
	// same shared session. It changes the record alone, and permits nothing.
	Expect(call gate.Call, decisionID string, decided time.Time)
	// Recall notes a call from a transcript. It is decided again, so that its result
	// vouches only if it would have been allowed, but nothing is recorded.
	Recall(ctx context.Context, call gate.Call)
	// RecallResult notes a result from a transcript, and records nothing.
	RecallResult(call gate.Call, result gate.Result)
}
