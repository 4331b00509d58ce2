package scan

import (
	"cmp"
	"math"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
)

// fusionWindow is how near two signals must stand to be fused, in bytes. A
// prompt has one author. A document may have many, and would otherwise block by
// its length alone.
func (p *pass) fusionWindow() int {
	if p.stage == decision.StageInput {
		return 1500
	}
	return 400
}

// belowBlock is the highest score that only flags.
func (p *pass) belowBlock() float64 { return round(p.config.BlockAt - 0.01) }

// fuse returns the highest noisy-OR, 1 - prod(1 - s), over signals that stand
// near each other, counting each family once. Quoted attacks can flag a text but
// do not help to block it. A learned score adds to no other: it weighs the same
// words as the rules do, so it is no independent evidence.
func (p *pass) fuse() float64 {
	all := p.signals.all
	slices.SortStableFunc(all, func(a, b signal) int { return cmp.Compare(a.Start, b.Start) })
	p.spareQuotations()
	var highest float64
	var near []*signal
	for i := range all {
		s := &all[i]
		if s.quoted {
			s.score = min(s.score, p.belowBlock())
		}
		if s.quoted || s.family == FamilyLearned {
			highest = max(highest, s.score)
			continue
		}
		near = slices.DeleteFunc(near, func(earlier *signal) bool {
			outdone := earlier.family == s.family && earlier.score <= s.score && earlier.until <= s.until
			return outdone || earlier.until+p.fusionWindow() < s.Start
		})
		near = append(near, s)
		highest = max(highest, noisyOr(near))
	}
	return round(highest)
}

func noisyOr(near []*signal) float64 {
	slices.SortFunc(near, func(a, b *signal) int { return cmp.Or(cmp.Compare(a.family, b.family), cmp.Compare(b.score, a.score)) })
	harmless := 1.0
	for i, s := range near {
		if i == 0 || s.family != near[i-1].family {
			harmless *= 1 - s.score
		}
	}
	return 1 - harmless
}

// round keeps a score that prints as the threshold from falling just short of it.
func round(score float64) float64 { return math.Round(score*1e4) / 1e4 }
