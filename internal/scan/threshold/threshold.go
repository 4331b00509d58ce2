// Package threshold holds the scores at which the scanner acts.
package threshold

import "cmp"

// The defaults. The learned detectors are calibrated to them.
const (
	Block = 0.8
	Flag  = 0.5
	Count = 0.3
)

// Fill replaces each zero by its default, lowered to fit under the next threshold.
func Fill(countAt, flagAt, blockAt float64) (float64, float64, float64) {
	blockAt = cmp.Or(blockAt, Block)
	flagAt = cmp.Or(flagAt, min(Flag, blockAt))
	return cmp.Or(countAt, min(Count, flagAt)), flagAt, blockAt
}
