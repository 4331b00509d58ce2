package service

import (
	"context"
	_ "embed"
	"math"
	"runtime"
	runtimemetrics "runtime/metrics"
	"slices"
	"sync/atomic"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/report"
)

//go:embed metrics.tmpl
var metricsTemplate string

// metrics are written in Prometheus's text format from a template: linking its client adds
// 1.3 ms to every start of the binary, and so to every hook.
type metrics struct {
	routes        []*routeCounts
	decisions     [5][4]atomic.Int64 // by stages and actions
	failedReloads atomic.Int64
}

var (
	actions = []decision.Action{decision.Allow, decision.Flag, decision.Ask, decision.Block}
	// bounds are in seconds.
	bounds = [14]float64{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10, 60, math.Inf(1)}
)

type routeCounts struct {
	Pattern  string
	ByStatus [600]atomic.Int64
	buckets  [14]atomic.Int64
	elapsed  atomic.Int64
}

func (c *routeCounts) add(status int, elapsed time.Duration) {
	bucket, _ := slices.BinarySearch(bounds[:], elapsed.Seconds())
	c.ByStatus[status].Add(1)
	c.buckets[bucket].Add(1)
	c.elapsed.Add(int64(elapsed))
}

// Cumulative returns how many requests took no longer than each bound.
func (c *routeCounts) Cumulative() (counts []int64) {
	var total int64
	for i := range c.buckets {
		total += c.buckets[i].Load()
		counts = append(counts, total)
	}
	return counts
}

func (c *routeCounts) Seconds() float64 { return time.Duration(c.elapsed.Load()).Seconds() }

// Record counts a decision. As a sink it also sees those that no answer carries.
func (m *metrics) Record(_ context.Context, d decision.Decision) error {
	if stage, action := slices.Index(stages, d.Stage), slices.Index(actions, d.Action); stage >= 0 && action >= 0 {
		m.decisions[stage][action].Add(1)
	}
	return nil
}

func (s *Service) writeMetrics(x *exchange) (any, error) {
	heap := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}}
	runtimemetrics.Read(heap)
	x.w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	return nil, report.Write(x.w, metricsTemplate, map[string]any{
		"Routes": s.metrics.routes, "Bounds": bounds, "Decisions": &s.metrics.decisions, "Stages": stages, "Actions": actions,
		"Unrecorded": s.unrecorded.Load(), "FailedReloads": s.metrics.failedReloads.Load(), "Ready": s.ready.Load(),
		"Sessions": s.sessions.Len(), "Heap": heap[0].Value.Uint64(), "Goroutines": runtime.NumGoroutine(), "Policy": x.policy.SHA256(),
	}, nil)
}
