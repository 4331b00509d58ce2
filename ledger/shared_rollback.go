package ledger

import (
	"context"
	"fmt"
)

const rolledBack = "it had %d records and now has %d, so it was replaced or rolled back"

// fallsBehind reports whether h lacks the last record of an earlier head of its ledger.
func (h *head) fallsBehind(earlier *head) bool {
	return h.origin == earlier.origin && h.size <= earlier.size && h.last != earlier.last
}

// RolledBack returns a fault if the store is back in a state from before this writer's latest
// update, and otherwise nil. [Verify] passes such a state, since it was once genuine.
func (s *Shared) RolledBack(ctx context.Context) (*TamperError, error) {
	// Before the snapshot, so that this cannot know of a later state than that shows.
	stored, err := openCheckpoint(*s.stored.Load(), s.key.verifier)
	if err != nil {
		return nil, err
	}
	snapshot, err := s.store.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	var fault *TamperError
	// A checkpoint that cannot be opened is for Verify to report.
	if now, err := openCheckpoint(snapshot.Checkpoint(), s.key.verifier); err == nil && now.fallsBehind(&stored) {
		fault = &TamperError{Seq: -1, Problem: "this is not the ledger that was written here: " + fmt.Sprintf(rolledBack, stored.size, now.size)}
	}
	return fault, nil
}
