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
	} {
		without, with, cpu, err := b.time(ctx, kind.calls, kind.args)
		if err != nil {
			return fmt.Errorf("%s: %w", kind.name, err)
		}
		direct, guarded := quantile(without, 0.5), quantile(with, 0.5)
		fmt.Fprintf(b.out, "| %s | %.3f | %.3f | %.1f | %.3f | %.3f | %.3f | %.3f | %g: %s |\n", kind.name, direct, guarded, guarded/direct,
			guarded-direct, with[0]-without[0], quantile(with, 0.95)-quantile(without, 0.95), cpu, kind.target, verdict(guarded-direct, kind.target))
	}
	return nil
}

// time alternates between the two peers, so that both meet the same machine.
func (b *bench) time(ctx context.Context, calls int, args func(int) arguments) (without, with []float64, cpu float64, err error) {
	direct, guarded, err := b.pair(ctx)
	if err != nil {
		return nil, nil, 0, err
	}
	defer direct.close()
	defer guarded.close()
	// These also give the gate some untrusted text to search.
	for n := range warmUp {
		if _, _, err := callBoth(direct, guarded, smallRead(n)); err != nil {
			return nil, nil, 0, err
		}
	}
	before, beforeErr := guarded.cpuTime()
	for n := range calls {
		bare, through, err := callBoth(direct, guarded, args(warmUp+n))
		if err != nil {
			return nil, nil, 0, err
		}
		without, with = append(without, milliseconds(bare)), append(with, milliseconds(through))
	}
	after, afterErr := guarded.cpuTime()
	guarded.close()
	return without, with, milliseconds(after-before) / float64(calls), errors.Join(beforeErr, afterErr, guarded.checkLedger())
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
