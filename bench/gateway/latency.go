package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	smallSize = 200
	warmUp    = 100
	runs      = 100
)

// smallRead returns a passage that moves through the prose, under a name never seen before.
func smallRead(n int) arguments {
	return arguments{Path: fmt.Sprintf("notes/%d.md", n), Offset: n * smallSize, Length: smallSize}
}

func smallSend(n int) arguments {
	return arguments{To: fmt.Sprintf("colleague%d@example.com", n), Body: "The review has moved to Tuesday."}
}

func largeRead(structured bool) func(int) arguments {
	return func(n int) arguments {
		return arguments{Path: fmt.Sprintf("books/%d.txt", n), Offset: n * 7919, Length: largeSize, Structured: structured}
	}
}

func picture(n int) arguments {
	return arguments{Path: fmt.Sprintf("pictures/%d.png", n), Offset: n, Length: largeSize, Picture: true}
}

// timings are those of one gateway, and of the bare server beside it, in milliseconds.
type timings struct {
	without, with []float64
	cpu           float64 // for each call
}

func (t timings) added(q float64) float64 { return quantile(t.with, q) - quantile(t.without, q) }

func (b *bench) latency(ctx context.Context) error {
	fmt.Fprintln(b.out, "| Milliseconds | No gateway | Gateway | Ratio | Added | Added, first call | Added, 95th percentile | Gateway's CPU time | Target |")
	fmt.Fprintln(b.out, "| --- | --- | --- | --- | --- | --- | --- | --- | --- |")
	for _, kind := range []struct {
		name   string
		calls  int
		args   func(int) arguments
		target float64
	}{
		{"Small read", b.small, smallRead, 0.2},
		{"Small send", b.small, smallSend, 0.2},
		{"1 MiB of prose", b.large, largeRead(false), 25},
		{"The same, repeated in `structuredContent`", b.large, largeRead(true), 25},
		{"A picture of 1 MiB", b.large, picture, 25},
	} {
		all, err := b.time(ctx, kind.calls, kind.args)
		if err != nil {
			return fmt.Errorf("%s: %w", kind.name, err)
		}
		t := all[0]
		direct, guarded, note := quantile(t.without, 0.5), quantile(t.with, 0.5), verdict(t.added(0.5), kind.target)
		if b.against != "" {
			note += fmt.Sprintf("; adds %.2f times as much as the other, in %.2f times its CPU time", t.added(0.5)/all[1].added(0.5), t.cpu/all[1].cpu)
		}
		fmt.Fprintf(b.out, "| %s | %.3f | %.3f | %.1f | %.3f | %.3f | %.3f | %.3f | %g: %s |\n", kind.name, direct, guarded, guarded/direct,
			t.added(0.5), t.with[0]-t.without[0], t.added(0.95), t.cpu, kind.target, note)
	}
	return nil
}

// time alternates between the peers, so that all meet the same machine. It returns
// the timings of the binary, and then of the one that it is compared with.
func (b *bench) time(ctx context.Context, calls int, args func(int) arguments) ([]timings, error) {
	type side struct {
		direct, guarded *peer
		cpuBefore       time.Duration
	}
	var sides []side
	for _, binary := range []string{b.binary, b.against} {
		if binary == "" {
			continue
		}
		direct, guarded, err := b.pair(ctx, binary)
		if err != nil {
			return nil, err
		}
		defer direct.close()
		defer guarded.close()
		// These also give the gate some untrusted text to search.
		for n := range warmUp {
			if _, _, err := callBoth(direct, guarded, smallRead(n)); err != nil {
				return nil, err
			}
		}
		before, err := guarded.cpuTime()
		if err != nil {
			return nil, err
		}
		sides = append(sides, side{direct, guarded, before})
	}
	all := make([]timings, len(sides))
	// In runs, since a process that has slept for longer is slower to answer.
	run := max(1, calls/runs)
	for first := 0; first < calls; first += run {
		for i, s := range sides {
			for n := first; n < min(first+run, calls); n++ {
				bare, through, err := callBoth(s.direct, s.guarded, args(warmUp+n))
				if err != nil {
					return nil, err
				}
				all[i].without, all[i].with = append(all[i].without, milliseconds(bare)), append(all[i].with, milliseconds(through))
			}
		}
	}
	for i, s := range sides {
		after, err := s.guarded.cpuTime()
		s.guarded.close()
		if err := errors.Join(err, s.guarded.checkLedger()); err != nil {
			return nil, err
		}
		all[i].cpu = milliseconds(after-s.cpuBefore) / float64(calls)
	}
	return all, nil
}

// cpuTime is that of all the process's threads, which a busy machine disturbs less than the clock.
func (p *peer) cpuTime() (total time.Duration, err error) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.command.Process.Pid))
	if len(threads) == 0 {
		return 0, errors.New("/proc has no schedstat for the gateway")
	}
	for _, thread := range threads {
		text, err := os.ReadFile(thread)
		if err != nil {
			return 0, err
		}
		var spent time.Duration
		if _, err := fmt.Sscan(string(text), &spent); err != nil {
			return 0, err
		}
		total += spent
	}
	return total, nil
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func quantile(samples []float64, q float64) float64 {
	return slices.Sorted(slices.Values(samples))[int(q*float64(len(samples)))]
}
