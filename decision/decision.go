// Package decision defines the record that every Vouchgate check returns.
//
// A [Decision] says what was decided and why. [Decision.Explain] renders it
// for people and its JSON form is for machines. Its id is the content address
// of its [Claims]: the same question with the same answer has the same id. An
// id therefore names no single occurrence and is never an approval token.
package decision

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"time"
)

// Action is a verdict. The zero value is no verdict and is never allowed.
type Action string

// The actions, weakest first.
const (
	Allow Action = "allow"
	Flag  Action = "flag"  // goes ahead, marked
	Ask   Action = "ask"   // goes ahead only if a person agrees
	Block Action = "block" // does not go ahead
)

var actionsByStrength = []Action{Allow, Flag, Ask, Block}

// Stronger returns the stricter of two actions. One that is not understood
// counts as [Block].
func Stronger(a, b Action) Action {
	i, j := slices.Index(actionsByStrength, a), slices.Index(actionsByStrength, b)
	if i < 0 || j < 0 {
		return Block
	}
	return actionsByStrength[max(i, j)]
}

// Stage is the point in a request at which a decision was made.
type Stage string

// The stages.
const (
	StageInput   Stage = "input"   // a user's prompt
	StageContext Stage = "context" // a document or tool result on its way to the model
	StageOutput  Stage = "output"  // the model's answer
	StageTool    Stage = "tool"    // a tool call
	StagePolicy  Stage = "policy"  // a review against a policy written in prose
)

// Decision is the record of one check. The zero value is not allowed.
type Decision struct {
	Timestamp time.Time
	Stage     Stage
	Action    Action
	// RiskScore is the fused score, from 0 to 1.
	RiskScore float64
	// Evaluated is false when a layer could not do its job.
	Evaluated bool
	// Observed is true in observe mode, where Action is recorded and nothing
	// is stopped. JSON carries its opposite, "enforced".
	Observed bool

	// These are set where there is one.
	SessionID, CallID, AgentID, ToolName, Mode string
	// Caller is the name of the service's caller who asked.
	Caller string

	// Layers names what ran.
	Layers []string
	// Detections holds what fired, strongest first.
	Detections []Detection
	// Provenance gives the origin of a tool call's argument values.
	Provenance []Provenance
	// Remedies are the ways to lift the refusal of a call, narrowest first. They quote its values.
	Remedies []Remedy
	// Arguments are a tool call's, with secrets masked: an object, or a string if
	// they did not parse. Past 64 KiB, each long text in them is replaced by an
	// excerpt and a digest; if that is not enough, they are nil.
	Arguments json.RawMessage
	// UnmaskedSHA256 is the digest of the arguments as they were sent. It is never
	// written to JSON, since a short secret can be guessed from it: a ledger
	// records it under its key.
	UnmaskedSHA256 [sha256.Size]byte

	// ExpiresAt is zero for a decision without a lifetime. It counts in whole
	// seconds.
	ExpiresAt time.Time
	// Claims and ID are set by [Decision.Seal].
	Claims Claims
	ID     string
}

// Detection is one reason behind a decision.
type Detection struct {
	Detector string `json:"detector"`
	// Rule is a stable id, such as "override.en.dismiss-earlier".
	Rule string `json:"rule"`
	// Family groups rules that detect the same thing. A family counts once
	// when scores are fused.
	Family string  `json:"family,omitempty"`
	Score  float64 `json:"score"`
	Reason string  `json:"reason"`
	// Advice tells the operator more than the model may be told. What lifts a refusal is in [Decision.Remedies].
	Advice   string   `json:"advice,omitempty"`
	Evidence Evidence `json:"evidence,omitzero"`
	// Cause is set by the gate.
	Cause Cause `json:"cause,omitzero"`
}

// Evidence points at the text behind a detection.
type Evidence struct {
	// Source names the text, where it has a name.
	Source string `json:"source,omitempty"`
	// Start and End are byte offsets into the original text.
	Start int `json:"start"`
	End   int `json:"end"`
	// Excerpt is the text at those offsets, shortened, with secrets masked.
	Excerpt string `json:"excerpt"`
	// Disguises names what was undone, outermost first, and Revealed is what
	// stood underneath.
	Disguises []string `json:"disguises,omitempty"`
	Revealed  string   `json:"revealed,omitempty"`
}

// Origin says who chose a value.
type Origin string

// The origins. The first four vouch for a destination.
const (
	OriginUser    Origin = "user"    // written in the request, or approved when asked
	OriginAllowed Origin = "allowed" // on the operator's list
	OriginRecord  Origin = "record"  // written by a system of record or its owner
	OriginListed  Origin = "listed"  // exists for certain, but an outsider may have named it
	OriginClaimed Origin = "claimed" // a whole field that an outsider chooses
	OriginMember  Origin = "member"  // prose by an authenticated colleague
	OriginProse   Origin = "prose"   // any other text that the agent read
	OriginUnseen  Origin = "unseen"  // in nothing that the agent read
)

// Provenance says where one argument value of a tool call came from.
type Provenance struct {
	// Argument is the value's path in the arguments, such as "cc[1]".
	Argument string `json:"argument"`
	// Value is shortened, with secrets masked.
	Value  string `json:"value"`
	Origin Origin `json:"origin"`
	// Source names the tool or document that supplied the value, CallID the
	// call that returned it, and Field its place in that result.
	Source string `json:"source,omitempty"`
	CallID string `json:"call_id,omitempty"`
	Field  string `json:"field,omitempty"`
}

// Allowed reports whether the text or call may go ahead. [Ask] is not allowed
// until a person agrees. In observe mode every verdict is allowed.
func (d Decision) Allowed() bool {
	switch d.Action {
	case Allow, Flag:
		return true
	case Ask, Block:
		return d.Observed
	}
	return false
}

// distinct returns the sorted, distinct values that key gives the detections.
func distinct(detections []Detection, key func(*Detection) string) []string {
	values := make([]string, len(detections))
	for i := range detections {
		values[i] = key(&detections[i])
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func (d *Decision) triggeredDetectors() []string {
	return distinct(d.Detections, func(f *Detection) string { return f.Detector })
}
