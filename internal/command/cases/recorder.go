package cases

import (
	"context"
	"sync/atomic"

	"github.com/vouchgate/vouchgate/decision"
)

// recorder stands where a ledger would, and keeps only the latest decision on a call.
type recorder struct {
	latestCall atomic.Pointer[decision.Decision]
}

func (r *recorder) Record(_ context.Context, d decision.Decision) error {
	if d.Stage == decision.StageTool {
		r.latestCall.Store(&d)
	}
	return nil
}
