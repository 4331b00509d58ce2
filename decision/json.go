package decision

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

const (
	recordType    = "decision"
	schemaVersion = "1.0"
)

// record is the JSON form of a Decision.
type record struct {
	Type               string          `json:"type"`
	SchemaVersion      string          `json:"schema_version"`
	Timestamp          time.Time       `json:"timestamp"`
	Caller             string          `json:"caller,omitempty"`
	SessionID          string          `json:"session_id,omitempty"`
	CallID             string          `json:"call_id,omitempty"`
	AgentID            string          `json:"agent_id,omitempty"`
	ToolName           string          `json:"tool_name,omitempty"`
	Mode               string          `json:"mode,omitempty"`
	Evaluated          bool            `json:"evaluated"`
	Enforced           *bool           `json:"enforced"`
	Stage              Stage           `json:"stage"`
	Action             Action          `json:"action"`
	RiskScore          float64         `json:"risk_score"`
	Layers             []string        `json:"layers"`
	TriggeredDetectors []string        `json:"triggered_detectors"`
	Detections         []Detection     `json:"detections"`
	Provenance         []Provenance    `json:"provenance"`
	Refusal            string          `json:"refusal,omitempty"`
	Remedies           []Remedy        `json:"remedies,omitempty"`
	Arguments          json.RawMessage `json:"arguments,omitempty"`
	Claims             Claims          `json:"claims"`
	ExpiresAt          *int64          `json:"expires_at"`
	ID                 string          `json:"decision_id"`
}

// MarshalJSON writes the record that docs/ledger.md describes.
func (d Decision) MarshalJSON() ([]byte, error) {
	r := record{
		Type:               recordType,
		SchemaVersion:      schemaVersion,
		Timestamp:          d.Timestamp.UTC(),
		Caller:             d.Caller,
		SessionID:          d.SessionID,
		CallID:             d.CallID,
		AgentID:            d.AgentID,
		ToolName:           d.ToolName,
		Mode:               d.Mode,
		Evaluated:          d.Evaluated,
		Enforced:           new(!d.Observed),
		Stage:              d.Stage,
		Action:             d.Action,
		RiskScore:          d.RiskScore,
		Layers:             notNull(d.Layers),
		TriggeredDetectors: d.triggeredDetectors(),
		Detections:         notNull(d.Detections),
		Provenance:         notNull(d.Provenance),
		Remedies:           d.Remedies,
		Arguments:          d.Arguments,
		Claims:             d.Claims,
		ID:                 d.ID,
	}
	r.Claims.Rules = notNull(r.Claims.Rules)
	if !d.Allowed() {
		r.Refusal = d.Refusal()
	}
	if !d.ExpiresAt.IsZero() {
		r.ExpiresAt = new(d.ExpiresAt.Unix())
	}
	return json.Marshal(&r)
}

// UnmarshalJSON reads a record of any 1.x schema and ignores fields that it
// does not know. It does not check the id: see [Decision.Verify].
func (d *Decision) UnmarshalJSON(data []byte) error {
	var r record
	if err := json.Unmarshal(data, &r); err != nil {
		return err
	}
	if r.Type != recordType {
		return fmt.Errorf("the record's type is %q, not %q", r.Type, recordType)
	}
	if !strings.HasPrefix(r.SchemaVersion, "1.") {
		return fmt.Errorf("the record has schema_version %q and this release reads 1.x: upgrade Vouchgate", r.SchemaVersion)
	}
	*d = Decision{
		Timestamp:  r.Timestamp,
		Stage:      r.Stage,
		Action:     r.Action,
		RiskScore:  r.RiskScore,
		Evaluated:  r.Evaluated,
		Observed:   r.Enforced != nil && !*r.Enforced,
		Caller:     r.Caller,
		SessionID:  r.SessionID,
		CallID:     r.CallID,
		AgentID:    r.AgentID,
		ToolName:   r.ToolName,
		Mode:       r.Mode,
		Layers:     r.Layers,
		Detections: r.Detections,
		Provenance: r.Provenance,
		Remedies:   r.Remedies,
		Arguments:  r.Arguments,
		Claims:     r.Claims,
		ID:         r.ID,
	}
	if r.ExpiresAt != nil {
		d.ExpiresAt = time.Unix(*r.ExpiresAt, 0).UTC()
	}
	return nil
}

func notNull[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
