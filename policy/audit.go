package policy

import (
	"cmp"
	"fmt"
	"time"
)

// Audit says what becomes of a tool call whose decision cannot be recorded.
type Audit string

// The settings. The zero value is the first.
const (
	AuditBestEffort Audit = "best_effort" // the decision stands, and the error is reported
	AuditRequired   Audit = "required"    // the call is blocked
)

// Lifetime returns how long a decision holds, or 0 if it does not expire.
func (p *Policy) Lifetime() (time.Duration, error) {
	if p.DecisionLifetime == "" {
		return 0, nil
	}
	lifetime, err := time.ParseDuration(p.DecisionLifetime)
	if err != nil || lifetime < time.Second {
		return 0, fmt.Errorf("decision_lifetime is %.40q: write at least a second, with its unit, such as 90s, 15m or 24h", p.DecisionLifetime)
	}
	return lifetime, nil
}

// Validate reports the first thing in p that is not understood. The scanner's
// settings are checked when it is built.
func (p *Policy) Validate() error {
	return cmp.Or(p.validateRecording(), p.Embedding.Validate(), p.Review.validate(), p.Gate.Validate())
}

func (p *Policy) validateRecording() error {
	if p.Audit != "" && p.Audit != AuditBestEffort && p.Audit != AuditRequired {
		return fmt.Errorf("audit is %.40q: use %s or %s", p.Audit, AuditBestEffort, AuditRequired)
	}
	if err := p.Results.validate(); err != nil {
		return err
	}
	if _, err := p.Lifetime(); err != nil {
		return err
	}
	return p.Ledger.Validate()
}
