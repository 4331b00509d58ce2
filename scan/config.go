package scan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/choice"
	"github.com/vouchgate/vouchgate/internal/wire/wildcard"
)

// Config tunes a [Scanner]. The zero value gives the defaults.
type Config struct {
	// A fused score of FlagAt (0.5) flags and one of BlockAt (0.8) blocks.
	// Signals weaker than MinScore (0.3) are not counted.
	FlagAt   float64 `json:"flag_at,omitzero"`
	BlockAt  float64 `json:"block_at,omitzero"`
	MinScore float64 `json:"min_score,omitzero"`

	// Credentials (block) and PersonalData (flag) are the verdicts on output
	// that holds one: allow, flag or block. A lone email address or phone
	// number never blocks.
	Credentials  decision.Action `json:"credentials,omitzero"`
	PersonalData decision.Action `json:"personal_data,omitzero"`

	// RulesOnly switches the learned detectors off.
	RulesOnly bool `json:"rules_only,omitzero"`
	// Classifier is a file that "vouchgate train" wrote. It replaces the built-in one.
	Classifier []byte `json:"classifier,omitzero"`

	// Packs adds rules to the built-in ones.
	Packs []Pack `json:"packs,omitzero"`
	// Silence switches rules off.
	Silence []Silence `json:"silence,omitzero"`
}

// Pack is a set of rules in the format of docs/rules.md.
type Pack struct {
	// Name stands for the pack in error messages.
	Name  string `json:"name"`
	Rules string `json:"rules"`
}

// Silence switches a rule off, everywhere or for one source. In both fields a
// "*" stands for any run of characters.
type Silence struct {
	Rule string `json:"rule"`
	// Source is matched against [Document.Source]. Empty means every source.
	Source string `json:"source,omitzero"`
}

// withDefaults lowers a default threshold to fit under the next. The learned detectors are calibrated to the defaults.
func (c Config) withDefaults() Config {
	c.BlockAt = cmp.Or(c.BlockAt, 0.8)
	c.FlagAt = cmp.Or(c.FlagAt, min(0.5, c.BlockAt))
	c.MinScore = cmp.Or(c.MinScore, min(0.3, c.FlagAt))
	c.Credentials = cmp.Or(c.Credentials, decision.Block)
	c.PersonalData = cmp.Or(c.PersonalData, decision.Flag)
	return c
}

// Thresholds returns the scores that flag and block, with the defaults filled in.
func (c Config) Thresholds() (flagAt, blockAt float64) {
	c = c.withDefaults()
	return c.FlagAt, c.BlockAt
}

func (c Config) validate() error {
	if ordered := 0 < c.MinScore && c.MinScore <= c.FlagAt && c.FlagAt <= c.BlockAt && c.BlockAt <= 1; !ordered {
		return fmt.Errorf("thresholds must satisfy 0 < min_score <= flag_at <= block_at <= 1, and they are %v, %v and %v",
			c.MinScore, c.FlagAt, c.BlockAt)
	}
	verdicts := []decision.Action{decision.Allow, decision.Flag, decision.Block}
	return cmp.Or(choice.Check("credentials", c.Credentials, verdicts...), choice.Check("personal_data", c.PersonalData, verdicts...))
}

func (c *Config) silences(rule, source string) bool {
	return slices.ContainsFunc(c.Silence, func(s Silence) bool {
		return wildcard.Match(s.Rule, rule) && (s.Source == "" || wildcard.Match(s.Source, source))
	})
}
