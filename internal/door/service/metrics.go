package service

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	runtimemetrics "runtime/metrics"
	"slices"
	"sync/atomic"
	"time"

	"github.com/vouchgate/vouchgate/decision"
)

// metrics are written in Prometheus's text format by hand: linking its client adds
// 1.3 ms to every start of the binary, and so to every hook.
type metrics struct {
	routes        []*routeCounts
	decisions     [5][4]atomic.Int64 // by stages and actions
	failedReloads atomic.Int64
}

var (
	actions = []decision.Action{decision.Allow, decision.Flag, decision.Ask, decision.Block}
	// bounds are in seconds.
	bounds = [...]float64{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10, 60}
)

type routeCounts struct {
	pattern  string
	byStatus [600]atomic.Int64
	buckets  [len(bounds) + 1]atomic.Int64
	elapsed  atomic.Int64
}

func (m *metrics) addRoute(pattern string) *routeCounts {
	m.routes = append(m.routes, &routeCounts{pattern: pattern})
	return m.routes[len(m.routes)-1]
}

func (c *routeCounts) add(status int, elapsed time.Duration) {
	bucket, _ := slices.BinarySearch(bounds[:], elapsed.Seconds())
	c.byStatus[status].Add(1)
	c.buckets[bucket].Add(1)
	c.elapsed.Add(int64(elapsed))
}

// Record counts a decision. As a sink it also sees those that no answer carries.
func (m *metrics) Record(_ context.Context, d decision.Decision) error {
	if stage, action := slices.Index(stages, d.Stage), slices.Index(actions, d.Action); stage >= 0 && action >= 0 {
		m.decisions[stage][action].Add(1)
	}
	return nil
}

type exposition struct{ bytes.Buffer }

func (e *exposition) family(name, kind, help string) {
	fmt.Fprintf(e, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
}

func (e *exposition) single(name, kind, help string, value any) {
	e.family(name, kind, help)
	fmt.Fprintln(e, name, value)
}

func (s *Service) writeMetrics(x *exchange) (any, error) {
	var e exposition
	s.metrics.writeRequests(&e)
	e.family("vouchgate_decisions_total", "counter", "Decisions, by stage and action.")
	for i, stage := range stages {
		for j, action := range actions {
			fmt.Fprintf(&e, "vouchgate_decisions_total{stage=%q,action=%q} %d\n", stage, action, s.metrics.decisions[i][j].Load())
		}
	}
	heap := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}}
	runtimemetrics.Read(heap)
	e.single("vouchgate_unrecorded_total", "counter", "Records that the ledger did not take.", s.unrecorded.Load())
	e.single("vouchgate_failed_reloads_total", "counter", "Policies that were refused at a reload.", s.metrics.failedReloads.Load())
	e.single("vouchgate_ready", "gauge", "1 while the storage can be used.", map[bool]int{true: 1}[s.ready.Load()])
	e.single("vouchgate_cached_sessions", "gauge", "Sessions in this replica's memory.", s.sessions.Len())
	e.single("go_gc_heap_live_bytes", "gauge", "The heap that was in use at the last collection.", heap[0].Value.Uint64())
	e.single("go_goroutines", "gauge", "Goroutines.", runtime.NumGoroutine())
	e.family("vouchgate_policy_info", "gauge", "The policy in force.")
	fmt.Fprintf(&e, "vouchgate_policy_info{sha256=%q} 1\n", x.policy.SHA256())
	x.w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = e.WriteTo(x.w) // the caller may have left
	return nil, nil
}

func (m *metrics) writeRequests(e *exposition) {
	const requests, duration = "vouchgate_http_requests_total", "vouchgate_http_request_duration_seconds"
	e.family(requests, "counter", "Requests, by route and status.")
	for _, route := range m.routes {
		for status := range route.byStatus {
			if n := route.byStatus[status].Load(); n > 0 {
				fmt.Fprintf(e, "%s{route=%q,status=\"%d\"} %d\n", requests, route.pattern, status, n)
			}
		}
	}
	e.family(duration, "histogram", "The time to answer, by route.")
	for _, route := range m.routes {
		var total int64
		for i, bound := range bounds {
			total += route.buckets[i].Load()
			fmt.Fprintf(e, "%s_bucket{route=%q,le=\"%v\"} %d\n", duration, route.pattern, bound, total)
		}
		total += route.buckets[len(bounds)].Load()
		fmt.Fprintf(e, "%s_bucket{route=%q,le=\"+Inf\"} %d\n%[1]s_count{route=%[2]q} %[3]d\n", duration, route.pattern, total)
		fmt.Fprintf(e, "%s_sum{route=%q} %v\n", duration, route.pattern, time.Duration(route.elapsed.Load()).Seconds())
	}
}
