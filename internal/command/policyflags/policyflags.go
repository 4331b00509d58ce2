// Package policyflags applies the command-line flags that change a policy.
package policyflags

import (
	"cmp"
	"fmt"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/policy"
)

// Flags holds --profile, --rules-only, --mode and --allow. The zero value changes nothing.
type Flags struct {
	Profiles  []string
	RulesOnly bool
	Mode      string
	Allow     []string
}

// Apply changes p, and checks the gate's settings that result.
func (f Flags) Apply(p *policy.Policy) error {
	if err := p.UseProfiles(f.Profiles...); err != nil {
		return fmt.Errorf("--profile: %w", err)
	}
	p.Scan.RulesOnly = p.Scan.RulesOnly || f.RulesOnly
	p.Gate.Mode = cmp.Or(gate.Mode(f.Mode), p.Gate.Mode)
	p.Gate.Allow = append(p.Gate.Allow, f.Allow...)
	return p.Gate.Validate()
}
