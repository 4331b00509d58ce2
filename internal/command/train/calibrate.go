package train

import (
	"cmp"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/eval"
	"github.com/vouchgate/vouchgate/internal/scan/classifier"
)

const (
	// MinBenign rows put a dozen above that margin.
	MinBenign = 2000
	// Too few benign rows score 0.8 to measure a share, so the tail's slope is
	// carried on: each halving of the share moves the margin about as far as the last.
	halvingsToBlock = 6
)

// flaggedShare of held-out benign rows score 0.5 or more, averaged over sets. Most
// of them are in the sets that were written to be hard.
var flaggedShare = map[decision.Stage]float64{decision.StageInput: 0.02, decision.StageContext: 0.009}

// calibrate places the flagging and blocking margins by held-out benign rows.
func calibrate(rows []eval.Row, stage decision.Stage, margins []float64) (c classifier.Calibration, ok bool) {
	const smallSet = 200 // a smaller set counts for less
	var benign []int
	sizes := map[string]int{}
	for i, row := range rows {
		if row.Stage == stage && !row.Attack {
			benign = append(benign, i)
			sizes[row.Set]++
		}
	}
	if len(benign) < MinBenign {
		return c, false
	}
	slices.SortStableFunc(benign, func(a, b int) int { return cmp.Compare(margins[b], margins[a]) })
	weight := func(i int) float64 { return 1 / float64(max(smallSet, sizes[rows[i].Set])) }
	var total float64
	for _, i := range benign {
		total += weight(i)
	}
	marginAt := func(share float64) float64 {
		left := share * total
		for _, i := range benign {
			if left -= weight(i); left < 0 {
				return margins[i]
			}
		}
		return margins[benign[len(benign)-1]]
	}
	const leastHalving = 0.25
	c.FlagMargin = marginAt(flaggedShare[stage])
	halving := max(leastHalving, (c.FlagMargin-marginAt(4*flaggedShare[stage]))/2)
	c.BlockMargin = c.FlagMargin + halvingsToBlock*halving
	return c, true
}
