package decision

import (
	"encoding/json"
	"time"
)

// Remedy is one way for a person to lift a refusal. The call was decided again with it, and passed.
type Remedy struct {
	Scope Scope `json:"scope"`
	// Command is to be pasted into a terminal, and Effect says all that it allows.
	Command string `json:"command"`
	Effect  string `json:"effect"`
	// Question is set if the command works only while the question of that name is open.
	Question string `json:"question,omitempty"`
}

// Scope says how long a remedy lasts.
type Scope string

// The scopes, narrowest first.
const (
	ScopeOnce    Scope = "once"
	ScopeProject Scope = "project"
	ScopeAlways  Scope = "always"
)

// AllowanceChange records that a person added or removed a lasting allowance.
type AllowanceChange struct {
	Timestamp time.Time `json:"timestamp"`
	Removed   bool      `json:"removed"`
	// ID is the allowance's, and Effect says what it allows.
	ID     string `json:"allowance_id"`
	Effect string `json:"effect"`
	// Allowance is the allowance as "vouchgate allow list --json" gives it.
	Allowance json.RawMessage `json:"allowance"`
}

// MarshalJSON writes a record of the type "allowance".
func (c AllowanceChange) MarshalJSON() ([]byte, error) {
	type fields AllowanceChange
	c.Timestamp = c.Timestamp.UTC()
	return json.Marshal(struct {
		Type          string `json:"type"`
		SchemaVersion string `json:"schema_version"`
		fields
	}{"allowance", schemaVersion, fields(c)})
}
