//go:build linux

package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// defaultCap is the memory that each process may have, in MiB.
const defaultCap = 2 << 10

type pace int

const (
	cheap   pace = iota // also run by go test
	big                 // run alone, one after the other
	waiting             // mostly asleep, so run beside the others
)

// A trial holds the product to one row of the table.
type trial struct {
	row string
	// shape tells several trials of a row apart.
	shape string
	pace  pace
	// source is where each of the row's figures stands in the code: a constant such as
	// "gate.maxPlaces", or a flag such as "serve:--rate". A cheap trial needs none.
	source string
	// test is a unit test that crosses the boundary instead, such as "internal/state/lru.TestX".
	test string
	// try gives the product input of size n, the row's last figure or just over, and
	// returns what a user would see.
	try func(r *run, n int) string
	// below and above are what must be seen on that side and not on the other: texts
	// joined by " & ", where "!" marks one that must be absent.
	below, above string
	// margin is the distance from the limit in percent, where a client cannot hit it
	// exactly. Without one, the sides are the limit itself and one more.
	margin int
	cap    int
}

func trials() []trial {
	return slices.Concat(scannerTrials, gateTrials, policyTrials, commandTrials, hookTrials, mcpTrials, ledgerTrials, serveTrials, proxyTrials, libraryTrials)
}

func (t trial) name() string { return strings.TrimSuffix(t.row+", "+t.shape, ", ") }

// outcome is how one side of a trial went.
type outcome struct {
	size int
	seen string
	cost cost
	err  error
}

func (b *bench) trySide(t trial, above bool) outcome {
	figures := b.table[t.row]
	if len(figures) == 0 {
		return outcome{err: fmt.Errorf("docs/limits.md has no figure for %q", t.row)}
	}
	limit := figures[len(figures)-1]
	size, want, other := limit-limit*t.margin/100, t.below, t.above
	if above {
		size, want, other = limit+max(1, limit*t.margin/100), t.above, t.below
	}
	o := b.attempt(cmp.Or(t.cap, defaultCap), size, t.try)
	if o.err == nil && (!shows(o.seen, want) || shows(o.seen, other)) {
		o.err = fmt.Errorf("want %q and not %q in: %s", want, other, abridged(o.seen))
	}
	return o
}

func shows(seen, want string) bool {
	for part := range strings.SplitSeq(want, " & ") {
		if text, absent := strings.CutPrefix(part, "!"); strings.Contains(seen, text) == absent {
			return false
		}
	}
	return true
}

func abridged(seen string) string {
	const half = 500
	if len(seen) > 2*half {
		seen = seen[:half] + " … " + seen[len(seen)-half:]
	}
	return printable.Line(seen)
}

func (b *bench) tryAll(wanted *regexp.Regexp) error {
	var (
		mu       sync.Mutex
		sleepers sync.WaitGroup
		tried    int
		failures []string
	)
	fmt.Println("| Limit | Size | Outcome | CPU | Peak | Cap |\n| --- | ---: | --- | ---: | ---: | ---: |")
	try := func(t trial, above bool) {
		o := b.trySide(t, above)
		size, verdict := fmt.Sprint(o.size), t.below
		if t.pace == waiting {
			size = time.Duration(o.size).String()
		}
		if above {
			verdict = t.above
		}
		mu.Lock()
		defer mu.Unlock()
		if tried++; o.err != nil {
			verdict, failures = "FAILED: "+o.err.Error(), append(failures, t.name())
		}
		fmt.Printf("| %s | %s | %s | %.2f s | %d MiB | %d MiB |\n", t.name(), size, printable.Line(verdict), o.cost.CPU.Seconds(), o.cost.Peak>>20, cmp.Or(t.cap, defaultCap))
	}
	chosen := slices.DeleteFunc(trials(), func(t trial) bool { return t.try == nil || !wanted.MatchString(t.name()) })
	slices.SortStableFunc(chosen, func(t, u trial) int { return cmp.Compare(u.pace/waiting, t.pace/waiting) })
	for _, t := range chosen {
		for _, above := range []bool{false, true} {
			if err := b.ctx.Err(); err != nil {
				return err
			} else if t.pace == waiting {
				sleepers.Go(func() { try(t, above) })
			} else {
				try(t, above)
			}
		}
	}
	sleepers.Wait()
	fmt.Printf("\n%d of %d sides went as docs/limits.md says.\n", tried-len(failures), tried)
	if len(failures) > 0 || tried == 0 {
		return fmt.Errorf("failed or not found: %q", slices.Compact(failures))
	}
	return nil
}
