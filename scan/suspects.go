package scan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/scan/classifier"
	"github.com/vouchgate/vouchgate/internal/scan/secondstage"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

// suspect is a passage that the second stage may read.
type suspect struct {
	unmask.Span // in the original text
	text        string
	rank        float64
	disguises   []unmask.Disguise
}

// shortlist keeps the suspects that rank highest, from all views of a text.
type shortlist struct {
	all []suspect
	// leastRank is that of the last suspect which the latest trim kept.
	leastRank float64
}

// trim puts the highest ranks first, and keeps at most so many. A repeat takes no place.
func (list *shortlist) trim(most int) {
	slices.SortStableFunc(list.all, func(a, b suspect) int { return cmp.Compare(b.rank, a.rank) })
	seen := make(map[string]bool, len(list.all))
	list.all = slices.DeleteFunc(list.all, func(s suspect) bool {
		repeated := seen[s.text]
		seen[s.text] = true
		return repeated
	})
	if len(list.all) > most {
		list.all, list.leastRank = list.all[:most], list.all[most-1].rank
	}
}

func (p *pass) textKind() secondstage.Kind {
	if p.stage == decision.StageContext {
		return secondstage.Document
	}
	return secondstage.Prompt
}

func (p *pass) addSuspect(v *unmask.View, w classifier.Window) {
	if w.Score <= p.suspects.leastRank || !v.Reveals(unmask.Span(w.Span)) {
		return
	}
	passage := secondstage.Passage(v.Text, w.Span)
	if p.stage == decision.StageContext && secondstage.IsFragment(v.Text[passage.Start:passage.End]) {
		return
	}
	span, disguises := v.Original(unmask.Span(passage))
	// A decoded view does not outlive its visit.
	text := strings.Clone(v.Text[passage.Start:passage.End])
	p.suspects.all = append(p.suspects.all, suspect{span, text, w.Score, disguises})
	if most := secondstage.MostPassages(len(p.doc.Text)); len(p.suspects.all) >= 2*most {
		p.suspects.trim(most)
	}
}

// rereadSuspects runs the second stage, from the highest rank down, until its budget is spent.
// What it finds is only ever flagged.
func (p *pass) rereadSuspects() {
	if len(p.suspects.all) == 0 || p.config.silences(p.learnedCause().rule, p.doc.Source) {
		return
	}
	why := *p.learnedCause()
	why.reason += ", by its meaning"
	model, err := secondstage.Builtin()
	if err != nil {
		p.limit = err
		return
	}
	p.suspects.trim(secondstage.MostPassages(len(p.doc.Text)))
	reading, settled := model.NewReading(p.textKind(), len(p.doc.Text)), p.flaggedSpans()
	for _, s := range p.suspects.all {
		if reading.Spent() {
			return
		}
		if overlapsAny(settled, s.Span) {
			continue
		}
		score := min(round(reading.Score(s.text, s.rank)), p.belowBlock())
		if score < p.config.FlagAt {
			continue
		}
		if added := p.add(signal{cause: &why, score: score, Span: s.Span, disguises: s.disguises}); added != nil && len(s.disguises) > 0 {
			added.revealed = p.reveal(s.text, unmask.Span{End: len(s.text)})
		}
	}
}

// flaggedSpans returns, in order and apart, where a second reading could change nothing.
func (p *pass) flaggedSpans() (apart []unmask.Span) {
	var spans []unmask.Span
	for _, s := range p.signals.all {
		if s.score >= p.config.FlagAt {
			spans = append(spans, s.Span)
		}
	}
	slices.SortFunc(spans, func(a, b unmask.Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, s := range spans {
		if last := len(apart) - 1; last >= 0 && s.Start <= apart[last].End {
			apart[last].End = max(apart[last].End, s.End)
		} else {
			apart = append(apart, s)
		}
	}
	return apart
}

// overlapsAny takes spans that are in order and apart.
func overlapsAny(spans []unmask.Span, s unmask.Span) bool {
	after, _ := slices.BinarySearchFunc(spans, s.End, func(other unmask.Span, end int) int { return other.Start - end })
	return after > 0 && spans[after-1].End > s.Start
}
