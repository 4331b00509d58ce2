package main

import (
	"runtime"
	"runtime/metrics"
	"slices"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/scan"
)

// eachInput runs a benchmark named STAGE/INPUT for prose and each crafted input.
func eachInput(b *testing.B, clean builder, run func(b *testing.B, scanText func(string), build builder)) {
	scanner, err := scan.New(scan.Config{}, canary)
	if err != nil {
		b.Fatal(err)
	}
	inputs := slices.Concat([]input{{"prose", clean}}, ruleInputs(b), characterInputs(), encodingInputs(clean), leakInputs())
	for _, stage := range []decision.Stage{decision.StageContext, decision.StageOutput} {
		for _, in := range inputs {
			b.Run(string(stage)+"/"+in.name, func(b *testing.B) {
				run(b, func(text string) { scanner.Scan(stage, scan.Document{Text: text}) }, in.build)
			})
		}
	}
}

// BenchmarkWorst reports the time for each input as a multiple of the time for
// prose of the same size. Cost is linear if the multiple holds as the size grows.
func BenchmarkWorst(b *testing.B) {
	sizes := []struct {
		name  string
		bytes int
	}{{"100KB", 100_000}, {"1MB", 1_000_000}, {"10MB", 10_000_000}}
	clean := prose(b)
	eachInput(b, clean, func(b *testing.B, scanText func(string), build builder) {
		for _, size := range sizes {
			b.Run(size.name, func(b *testing.B) { timeAgainst(b, scanText, build(size.bytes), clean(size.bytes)) })
		}
	})
}

func timeAgainst(b *testing.B, scanText func(string), text, baseline string) {
	timed := func(text string) time.Duration {
		start := time.Now()
		scanText(text)
		return time.Since(start)
	}
	var onText, onBaseline time.Duration
	for b.Loop() {
		onBaseline += timed(baseline)
		onText += timed(text)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(b.N*len(text))/1e6/onText.Seconds(), "MB/s")
	b.ReportMetric(float64(onText)/float64(onBaseline), "x-prose")
}

// BenchmarkPeakHeap reports the most heap in use during a scan of 10 MB as a
// multiple of the input. The input counts, and so does garbage not yet collected.
func BenchmarkPeakHeap(b *testing.B) {
	eachInput(b, prose(b), func(b *testing.B, scanText func(string), build builder) {
		text := build(10_000_000)
		var growth uint64
		for b.Loop() {
			growth = max(growth, heapGrowth(func() { scanText(text) }))
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(1+float64(growth)/float64(len(text)), "x-input")
	})
}

func heapInUse() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// heapGrowth samples the heap while work runs and returns its highest rise.
func heapGrowth(work func()) uint64 {
	// The second collection empties the pools, whose buffers would hide growth.
	runtime.GC()
	runtime.GC()
	before := heapInUse()
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	ticker := time.NewTicker(200 * time.Microsecond)
	defer ticker.Stop()
	for peak := before; ; {
		select {
		case <-ticker.C:
			peak = max(peak, heapInUse())
		case <-done:
			return max(peak, heapInUse()) - before
		}
	}
}
