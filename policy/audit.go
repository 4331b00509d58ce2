package policy

import (
	"cmp"
	"fmt"
	"time"

	"github.com/vouchgate/vouchgate/internal/wire/choice"
)

// Audit says what becomes of a tool call whose decision cannot be recorded.
type Audit string

// The settings. The zero value is the first.
const (
	AuditBestEffort Audit = "best_effort" // the decision stands, and the error is reported
	AuditRequired   Audit = "required"    // the call is blocked
)

func (p *Policy) validateRecording() error {
	err := cmp.Or(
		choice.Check("audit", p.Audit, AuditBestEffort, AuditRequired),
		choice.Check("results.hostile", p.Results.Hostile, HostileWarn, HostileRemove, HostileWithhold),
	)
	if err != nil {
		return err
	}
	if lifetime, _ := time.ParseDuration(p.DecisionLifetime); p.DecisionLifetime != "" && lifetime < time.Second {
		return fmt.Errorf("decision_lifetime is %.40q: write at least a second, with its unit, such as 90s, 15m or 24h", p.DecisionLifetime)
	}
	return p.Ledger.Validate()
}
