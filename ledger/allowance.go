package ledger

import (
	"context"

	"github.com/vouchgate/vouchgate/decision"
)

// RecordAllowance appends that a person added or removed an allowance.
func (r *recorder) RecordAllowance(_ context.Context, change decision.AllowanceChange) error {
	record, err := change.MarshalJSON()
	if err != nil {
		return err
	}
	return r.write(record)
}
