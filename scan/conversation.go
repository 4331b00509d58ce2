package scan

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

const (
	detectorConversation = "conversation"
	// A turn's signals keep this share of their score with each turn that
	// follows, and are forgotten after rememberedTurns.
	fadePerTurn     = 0.9
	rememberedTurns = 6
)

// Conversation remembers the weak signals of a user's latest prompts, and none
// of their text. It is not safe for concurrent use.
type Conversation struct {
	config *Config
	turns  int
	recent []turn // newest first
}

type turn struct {
	number   int
	risk     float64
	families []familyScore
}

type familyScore struct {
	family, rule string
	score        float64
}

// NewConversation returns a Conversation with the scanner's thresholds.
func (s *Scanner) NewConversation() *Conversation { return &Conversation{config: &s.config} }

// Weigh takes the unsealed decision on the next prompt, and raises it if earlier
// turns add signals of other families. A turn without a signal of its own is
// never raised. A blocked turn did not reach the model: it is not remembered and
// makes no other turn fade.
func (c *Conversation) Weigh(d *decision.Decision) {
	c.turns++
	d.Layers = append(d.Layers, detectorConversation)
	if d.Action == decision.Block {
		return
	}
	now := turn{number: c.turns, risk: d.RiskScore, families: strongestByFamily(d.Detections)}
	if len(now.families) > 0 {
		c.raise(d, now)
	}
	if d.Action != decision.Block {
		c.recent = slices.Insert(c.recent[:min(len(c.recent), rememberedTurns-1)], 0, now)
	}
}

// strongestByFamily takes detections that are ordered strongest first.
func strongestByFamily(detections []decision.Detection) []familyScore {
	var families []familyScore
	for _, f := range detections {
		if f.Family != familyQuoted && f.Family != FamilyLearned && !hasFamily(families, f.Family) {
			families = append(families, familyScore{f.Family, f.Rule, f.Score})
		}
	}
	return families
}

func hasFamily(families []familyScore, name string) bool {
	return slices.ContainsFunc(families, func(f familyScore) bool { return f.family == name })
}

// fresh returns the turn's score over the families that are not yet counted,
// with their rules, and counts them.
func (t turn) fresh(counted *[]familyScore) (score float64, rules []string) {
	harmless := 1.0
	for _, f := range t.families {
		if !hasFamily(*counted, f.family) {
			harmless *= 1 - f.score
			*counted, rules = append(*counted, f), append(rules, f.rule)
		}
	}
	// Signals that stood too far apart to add up in their own turn do not add up later.
	return min(t.risk, 1-harmless), rules
}

func (c *Conversation) raise(d *decision.Decision, now turn) {
	const id = string(rule.EarlierTurn)
	var counted []familyScore
	var earlier []decision.Detection
	risk, _ := now.fresh(&counted)
	for age, t := range c.recent {
		score, rules := t.fresh(&counted)
		if len(rules) == 0 {
			continue
		}
		score = round(score * math.Pow(fadePerTurn, float64(age+1)))
		risk = 1 - (1-risk)*(1-score)
		earlier = append(earlier, decision.Detection{
			Detector: detectorConversation, Rule: id, Family: detectorConversation, Score: score,
			Reason:   fmt.Sprintf("turn %d matched %s, which adds to this turn (%d)", t.number, strings.Join(rules, ", "), now.number),
			Evidence: decision.Evidence{Source: fmt.Sprintf("turn %d", t.number)},
		})
	}
	if risk = round(risk); risk <= d.RiskScore || risk < c.config.FlagAt || c.config.silences(id, "") {
		return
	}
	d.RiskScore, d.Action = risk, decision.Flag
	if risk >= c.config.BlockAt {
		d.Action = decision.Block
	}
	d.Detections = append(d.Detections, earlier...)
	slices.SortStableFunc(d.Detections, func(a, b decision.Detection) int { return cmp.Compare(b.Score, a.Score) })
}
