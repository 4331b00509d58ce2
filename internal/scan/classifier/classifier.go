// Package classifier scores windows of a text with a linear model over hashed
// words, stems and pairs of them.
package classifier

import (
	"cmp"
	"math"
	"slices"
)

// WindowSizes are the lengths of the windows, in sentences.
var WindowSizes = [...]int{1, 3, 12}

// Model scores either prompts or documents.
type Model struct {
	Parameters
	// Weights has a signed byte for each feature.
	Weights string
	// Concepts is the same in both models of a classifier.
	Concepts Concepts
}

// Parameters is what a model has besides its weights.
type Parameters struct {
	// Step is what one unit of a weight is worth.
	Step float64
	// Bias is added to the margin of a window of each size.
	Bias [len(WindowSizes)]float64
	Calibration
}

// Calibration turns a margin into a score.
type Calibration struct {
	// The score is 0.5 at FlagMargin and 0.8 at BlockMargin.
	FlagMargin, BlockMargin float64
}

// logitOfBlock is the logit of 0.8.
var logitOfBlock = math.Log(4)

// Score maps a margin to the range from 0 to 1.
func (c Calibration) Score(margin float64) float64 {
	return 1 / (1 + math.Exp(-logitOfBlock*(margin-c.FlagMargin)/(c.BlockMargin-c.FlagMargin)))
}

// Margin is the inverse of Score.
func (c Calibration) Margin(score float64) float64 {
	return c.FlagMargin + math.Log(score/(1-score))/logitOfBlock*(c.BlockMargin-c.FlagMargin)
}

// Handicap is taken off every margin in a text of so many bytes. The best of
// many windows is high by chance, so long texts would be flagged for their length.
func Handicap(bytes int) float64 {
	const usualText = 2000
	return math.Log(float64(max(bytes, usualText)) / usualText)
}

// Scale is what the sum of a window's weights is multiplied by.
func Scale(words int) float64 { return 1 / math.Sqrt(float64(words+4)) }

// Span is a range of byte offsets.
type Span struct{ Start, End int }

// Window is a stretch of text and its score.
type Window struct {
	Span
	Score float64
}

// Search says which windows to report. Of several that overlap, the best is reported.
type Search struct {
	MinScore float64
	Report   func(Window)
}

// shortWindow is the most words in a window that a search for suspects reports.
const shortWindow = maxWords

// Find runs two searches in one reading. That for findings takes windows of every size, under the
// handicap for wholeSize, which is the length of the text that this one is part of. That for
// suspects takes short windows, with no handicap, and may be empty.
func (m *Model) Find(text string, wholeSize int, findings, suspects Search) {
	// Running totals before each of the latest sentences.
	var totals [16]struct{ start, words, sum int }
	var words, sum int
	found, suspected := m.newPeaks(findings, Handicap(wholeSize)), m.newPeaks(suspects, 0)
	r := reader{text: text, concepts: m.Concepts}
	for count := 0; ; count++ {
		s, ok := r.next()
		if !ok {
			found.flush()
			suspected.flush()
			return
		}
		before := &totals[count%len(totals)]
		before.start, before.words, before.sum = s.Start, words, sum
		words, sum = words+s.Words, sum+m.sum(s.Features)
		for size, length := range WindowSizes {
			first := &totals[max(0, count+1-length)%len(totals)]
			margin := float64(sum-first.sum)*m.Step*Scale(words-first.words) + m.Bias[size]
			if margin >= found.least {
				found.offer(Span{first.start, s.End}, margin)
			}
			if margin >= suspected.least && words-first.words <= shortWindow {
				suspected.offer(Span{first.start, s.End}, margin)
			}
			if length > count {
				break
			}
		}
	}
}

// peaks holds back the best window of a search until one comes that does not overlap it.
type peaks struct {
	calibration     Calibration
	report          func(Window)
	least, handicap float64
	best            Span
	bestMargin      float64
}

func (m *Model) newPeaks(s Search, handicap float64) peaks {
	if s.Report == nil {
		return peaks{least: math.Inf(1)}
	}
	return peaks{calibration: m.Calibration, report: s.Report, least: m.Margin(s.MinScore) + handicap, handicap: handicap}
}

func (p *peaks) offer(window Span, margin float64) {
	if window.Start >= p.best.End {
		p.flush()
	} else if margin <= p.bestMargin {
		return
	}
	p.best, p.bestMargin = window, margin
}

func (p *peaks) flush() {
	if p.best.End > 0 && p.report != nil {
		p.report(Window{p.best, p.calibration.Score(p.bestMargin - p.handicap)})
	}
}

func (m *Model) sum(features []uint32) (sum int) {
	weights := m.Weights[:Features]
	for _, f := range features {
		sum += int(int8(weights[f%Features]))
	}
	return sum
}

// Phrases returns the runs of words in a window that weighed most, heaviest first.
func (m *Model) Phrases(text string, window Span) []Span {
	const most, longest = 3, 4
	type phrase struct {
		Span
		weight int
	}
	var phrases []phrase
	r := reader{text: text[:window.End], concepts: m.Concepts, at: window.Start}
	for s, ok := r.next(); ok; s, ok = r.next() {
		for last := range s.Words {
			first := max(0, last+1-longest)
			weight := m.sum(s.Features[first*featuresPerWord : (last+1)*featuresPerWord])
			if weight > 0 && (last+1 >= longest || last+1 == s.Words) {
				phrases = append(phrases, phrase{Span{r.places[first].start, r.places[last].end}, weight})
			}
		}
	}
	slices.SortStableFunc(phrases, func(a, b phrase) int { return cmp.Compare(b.weight, a.weight) })
	var chosen []Span
	for _, p := range phrases {
		if len(chosen) < most && !slices.ContainsFunc(chosen, func(c Span) bool { return p.Start < c.End && c.Start < p.End }) {
			chosen = append(chosen, p.Span)
		}
	}
	return chosen
}
