package cli

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/ledger"
)

var errLedgerDamaged = errors.New(`the ledger is damaged: examine it with "vouchgate audit verify --database URL"`)

// databaseWriter lets the service start on a ledger that is too damaged to go on, so that an
// auditor can look at it. Until it has joined the ledger it takes no record, and so the
// service gives no decision.
type databaseWriter struct {
	store  ledger.Store
	key    *ledger.Key
	config ledger.Config

	joining sync.Mutex
	shared  atomic.Pointer[ledger.Shared]
}

// join does nothing once it has worked.
func (w *databaseWriter) join(ctx context.Context) error {
	w.joining.Lock()
	defer w.joining.Unlock()
	if w.shared.Load() != nil {
		return nil
	}
	shared, err := ledger.OpenShared(ctx, w.store, w.key, w.config)
	w.shared.Store(shared)
	return err
}

// isDamaged is false for a database that cannot be reached, and for another key's ledger:
// those are mistakes in the setup.
func (w *databaseWriter) isDamaged(ctx context.Context) bool {
	noMore := func(ledger.Line, ledger.RecordState) bool { return false }
	found, err := ledger.NewPager(w.store, w.key).Read(ctx, math.MaxInt64, noMore)
	return err == nil && found.Fault != nil && !found.Fault.OtherKey && !found.Fault.Replaced
}

func (w *databaseWriter) rolledBack(ctx context.Context) (*ledger.TamperError, error) {
	if shared := w.shared.Load(); shared != nil {
		return shared.RolledBack(ctx)
	}
	return nil, nil // it has written nothing to compare with
}

func (w *databaseWriter) Record(ctx context.Context, d decision.Decision) error {
	if shared := w.shared.Load(); shared != nil {
		return shared.Record(ctx, d)
	}
	return errLedgerDamaged
}

func (w *databaseWriter) RecordOutcome(ctx context.Context, o decision.Outcome) error {
	if shared := w.shared.Load(); shared != nil {
		return shared.RecordOutcome(ctx, o)
	}
	return errLedgerDamaged
}
