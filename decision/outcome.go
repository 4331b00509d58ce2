package decision

import (
	"encoding/json"
	"time"
)

// Outcome is what became of a tool call after its decision: the answer to a
// question about it, or its result.
type Outcome struct {
	Timestamp time.Time `json:"timestamp"`
	SessionID string    `json:"session_id,omitempty"`
	CallID    string    `json:"call_id,omitempty"`
	ToolName  string    `json:"tool_name,omitempty"`
	// Server is the tool's, where the door names one. Only a result has it.
	Server string `json:"server,omitempty"`
	// DecisionID is that of the call's latest decision. It is empty for a call
	// that was never put to the gate.
	DecisionID string `json:"decision_id,omitempty"`

	Answer Answer  `json:"answer,omitempty"`
	Result *Result `json:"result,omitempty"`

	// AnsweredBy is the caller of the service who gave the answer, if it came that way.
	AnsweredBy string `json:"answered_by,omitempty"`
}

// Answer is what came of asking a person about a call.
type Answer string

// The answers. Only the first lets the call go ahead.
const (
	AnswerApproved   Answer = "approved"
	AnswerDeclined   Answer = "declined"
	AnswerCancelled  Answer = "cancelled"
	AnswerUnanswered Answer = "unanswered" // nobody could be asked, or the time ran out
)

// Result describes what a tool returned, without its content.
type Result struct {
	Bytes int `json:"bytes"`
	// SHA256 is the digest of the text and then the data, with credentials masked.
	SHA256 string `json:"sha256"`
	// Microseconds is the time since the decision or the approval.
	Microseconds int64 `json:"duration_us"`
	// Trust is "untrusted" if an outsider could have written any of it, and
	// otherwise "trusted".
	Trust string `json:"trust"`
	Error bool   `json:"error"`
}

// MarshalJSON writes a record of the type "outcome".
func (o Outcome) MarshalJSON() ([]byte, error) {
	type fields Outcome
	o.Timestamp = o.Timestamp.UTC()
	return json.Marshal(struct {
		Type          string `json:"type"`
		SchemaVersion string `json:"schema_version"`
		fields
	}{"outcome", schemaVersion, fields(o)})
}
