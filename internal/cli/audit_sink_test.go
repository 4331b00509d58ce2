package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/state/filelock"
)

func TestAHookWaitsOnceForAHeldLedgerAndTriesAgainLater(t *testing.T) {
	t.Setenv("VOUCHGATE_HOME", t.TempDir())
	flags := guardFlags{audit: filepath.Join(t.TempDir(), "audit.jsonl"), inHook: true, rulesOnly: true}
	lock, err := filelock.Open(flags.audit + ".lock")
	if err != nil || lock.Acquire(time.Second) != nil {
		t.Fatal("cannot take the lock", err)
	}
	guard, err := flags.open(streams{err: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	guard.ledger.background.Wait()
	if err := lock.Release(); err != nil {
		t.Fatal(err)
	}
	record := func() error { return guard.ledger.RecordOutcome(t.Context(), decision.Outcome{}) }
	if err := record(); !strings.Contains(fmt.Sprint(err), "for "+hookLockPatience.String()) {
		t.Errorf("within the pause: %v", err)
	}
	guard.ledger.failedAt = guard.ledger.failedAt.Add(-reopenPause)
	if err := record(); err != nil || guard.close() != nil {
		t.Errorf("after the pause: %v", err)
	}
}
