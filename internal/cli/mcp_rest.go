package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door/mcp"
)

const (
	restAfter = 250 * time.Millisecond
	// leastGarbage is what must have been allocated for a collection to be worth its time.
	leastGarbage = 1 << 20
)

// resting gives unused memory back to the system when a gateway falls quiet. A host keeps
// several gateways waiting all day, and by itself Go holds on to twice what each needs.
type resting struct {
	mcp.Observer
	timer *time.Timer
}

func newRestTimer() *time.Timer {
	var allocatedThen atomic.Uint64
	return time.AfterFunc(restAfter, func() {
		sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		metrics.Read(sample)
		if now := sample[0].Value.Uint64(); now >= allocatedThen.Load()+leastGarbage {
			allocatedThen.Store(now)
			runtime.GC() // a pool lets go of its buffers only at the second collection
			debug.FreeOSMemory()
		}
	})
}

func (r resting) Declared(tools []vouchgate.DeclaredTool) {
	r.timer.Reset(restAfter)
	r.Observer.Declared(tools)
}

func (r resting) Decided(d decision.Decision) {
	r.timer.Reset(restAfter)
	r.Observer.Decided(d)
}
