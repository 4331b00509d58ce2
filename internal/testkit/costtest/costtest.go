// Package costtest checks that what a front door spends grows no faster than its input.
// It makes conversations from a seed, out of parts that are long, many and deep, and
// compares the bytes that a door allocates and writes at two sizes. It times nothing.
package costtest

import (
	"flag"
	"fmt"
	"runtime"
	"testing"
)

var (
	firstSeed = flag.Uint64("cost.first", 0, "the first seed of the cost tests")
	seedCount = flag.Uint64("cost.seeds", 0, "how many seeds the cost tests try, in place of their few")
)

const (
	// The larger size is growth times the smaller, so a quadratic cost is 16 times as high.
	smallSize, growth = 400, 4
	// mostGrowth leaves room for buffers that double.
	mostGrowth = 2 * growth
	// These cover what does not depend on the size, such as a pool that was emptied.
	allocationSlack, writingSlack = 4 << 20, 1 << 20
	// commandSlack covers the work that a shell command may cause however short it is.
	commandSlack = 48 << 20
)

// Door takes a conversation through a fresh instance of a front door. It returns the
// bytes that were written for it: answers, ledger and stored session.
type Door func(t *testing.T, c Conversation) (written int)

// Check tries the known costly shapes on a door, and those of some seeds.
// No other test may run meanwhile, since allocations are counted for the whole process.
func Check(t *testing.T, door Door, seeds uint64) {
	t.Helper()
	door(t, Generate(0, 1)) // what is set up once must not count
	for name, shape := range knownShapes {
		t.Run(name, func(t *testing.T) { compare(t, door, shape) })
	}
	if *seedCount > 0 {
		seeds = *seedCount
	}
	for seed := *firstSeed; seed < *firstSeed+seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			compare(t, door, func(size int) Conversation { return Generate(seed, size) })
		})
	}
}

func compare(t *testing.T, door Door, shape func(size int) Conversation) {
	t.Helper()
	large := shape(growth * smallSize)
	before, after := measure(t, door, shape(smallSize)), measure(t, door, large)
	fixed := measure(t, door, shape(1)) // last, when what the shape needs has been set up
	before, after = before.less(fixed), after.less(fixed)
	slack := allocationSlack
	if large.HasCommand() {
		slack += commandSlack
	}
	if after.allocated > mostGrowth*before.allocated+slack {
		t.Errorf("%d times the input allocates %d KiB in place of %d: %s", growth, after.allocated>>10, before.allocated>>10, large.Shape)
	}
	if after.written > mostGrowth*before.written+writingSlack {
		t.Errorf("%d times the input writes %d KiB in place of %d: %s", growth, after.written>>10, before.written>>10, large.Shape)
	}
}

type cost struct{ allocated, written int }

// less takes away what a door costs whatever it is given, which would hide the growth.
func (c cost) less(fixed cost) cost {
	return cost{max(0, c.allocated-fixed.allocated), max(0, c.written-fixed.written)}
}

func measure(t *testing.T, door Door, c Conversation) cost {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	written := door(t, c)
	runtime.ReadMemStats(&after)
	return cost{int(after.TotalAlloc - before.TotalAlloc), written}
}
