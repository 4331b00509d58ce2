package cli

import (
	"runtime"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/decision"
)

func TestAGatewayCollectsItsGarbageWhenItFallsQuiet(t *testing.T) {
	var before, now runtime.MemStats
	observer := resting{&mcpLog{quiet: true}, newRestTimer()}
	observer.timer.Stop()
	defer observer.timer.Stop()
	runtime.ReadMemStats(&before)
	runtime.KeepAlive(make([]byte, 2*leastGarbage))
	observer.Decided(decision.Decision{})
	for deadline := time.Now().Add(time.Minute); now.NumForcedGC <= before.NumForcedGC; runtime.ReadMemStats(&now) {
		if time.Now().After(deadline) {
			t.Fatal("nothing was collected")
		}
		time.Sleep(restAfter / 10)
	}
}
