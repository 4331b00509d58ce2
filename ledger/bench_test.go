package ledger

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

func BenchmarkAppend(b *testing.B) {
	// This one also gives its time as a multiple of a bare write of each line.
	b.Run("one-writer", func(b *testing.B) {
		f, d := newFixture(b), refusal("1")
		l, bare := f.open(), must(os.Create(filepath.Join(b.TempDir(), "bare")))
		const batch = 100
		var recording, writing time.Duration
		fastest := time.Hour
		for b.Loop() {
			start := time.Now()
			for range batch {
				if err := l.Record(b.Context(), d); err != nil {
					b.Fatal(err)
				}
			}
			recorded := time.Now()
			fastest = min(fastest, recorded.Sub(start))
			for range batch {
				must(bare.Write(l.line))
			}
			recording, writing = recording+recorded.Sub(start), writing+time.Since(recorded)
		}
		f.check(errors.Join(l.Close(), bare.Close()))
		b.ReportMetric(float64(batch*b.N)/recording.Seconds(), "records/s")
		b.ReportMetric(batch/fastest.Seconds(), "best-records/s")
		b.ReportMetric(recording.Seconds()/writing.Seconds(), "x-bare-write")
	})
	for name, config := range map[string]Config{"default": {}, "sync-64-writers": {Sync: true}} {
		b.Run(name, func(b *testing.B) {
			f, d := newFixture(b), refusal("1")
			f.config = config
			l := f.open()
			if config.Sync {
				b.SetParallelism(64 / runtime.GOMAXPROCS(0))
			}
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					if err := l.Record(b.Context(), d); err != nil {
						b.Error(err)
					}
				}
			})
			f.check(l.Close())
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "records/s")
		})
	}
}

// BenchmarkMillion compares verifying a million records with sha256sum of their
// files, and opening them with opening an empty ledger.
func BenchmarkMillion(b *testing.B) {
	large, empty := newFixture(b), newFixture(b).write(0)
	large.config.MaxBytes = 32 << 30
	large.write(1_000_000)
	timed := func(work func()) float64 {
		start := time.Now()
		work()
		return time.Since(start).Seconds()
	}
	for b.Loop() {
		hashing := timed(func() {
			large.check(exec.CommandContext(b.Context(), "sha256sum", must(filepath.Glob(large.path+"*"))...).Run())
		})
		var peak uint64
		verifying := timed(func() {
			var memory runtime.MemStats
			report := large.verify(VerifyOptions{Progress: func(_, _ int64) {
				runtime.ReadMemStats(&memory)
				peak = max(peak, memory.Sys-memory.HeapReleased)
			}})
			if report.Fault != nil || report.Records != 1_000_000 {
				b.Fatalf("%+v", report)
			}
		})
		var openingLarge, openingEmpty float64
		for range 1000 {
			openingLarge += timed(func() { large.check(large.open().closeFile()) })
			openingEmpty += timed(func() { empty.check(empty.open().closeFile()) })
		}
		b.ReportMetric(verifying, "verify-s")
		b.ReportMetric(verifying/hashing, "x-sha256sum")
		b.ReportMetric(float64(peak)/1e6, "peak-MB")
		b.ReportMetric(openingLarge/openingEmpty, "x-empty-open")
	}
}
