package ledger

import (
	"time"
)

// The types of the records that the ledger writes about itself.
const (
	typeAcknowledgement = "acknowledgement"
	typeRecovery        = "recovery"
	typeRestart         = "restart"
	typeSegment         = "segment"
)

type ownRecord struct {
	Type          string    `json:"type"`
	SchemaVersion string    `json:"schema_version"`
	Timestamp     time.Time `json:"timestamp"`
}

func newOwnRecord(kind string) ownRecord { return ownRecord{kind, "1.0", time.Now().UTC()} }

// recoveryRecord stands where a torn line was removed.
type recoveryRecord struct {
	ownRecord
	DiscardedBytes  int64  `json:"discarded_bytes"`
	DiscardedSHA256 string `json:"discarded_sha256"`
}

// segmentRecord opens each file after the first.
type segmentRecord struct {
	ownRecord
	// Frontier holds the roots of the complete subtrees before this record, so the
	// tree can be rebuilt when their files are gone.
	Frontier []string `json:"frontier"`
	// PrunedBefore declares that the records before this one may have been deleted.
	PrunedBefore int64 `json:"pruned_before"`
}

// restartRecord says that this ledger took the place of another.
type restartRecord struct {
	ownRecord
	loss
}

// loss is what became of the ledger that was replaced, as far as that is known.
type loss struct {
	Cause              RestartCause `json:"cause"`
	Problem            string       `json:"problem,omitempty"`
	SetAside           string       `json:"set_aside,omitempty"`
	ReplacedLedger     string       `json:"replaced_ledger,omitempty"`
	ReplacedRecords    int64        `json:"replaced_records"`
	ReplacedCheckpoint string       `json:"replaced_checkpoint"`
}

// acknowledgementRecord is an operator's word on a restart. It names its ledger, so
// that a copy of it means nothing in another.
type acknowledgementRecord struct {
	ownRecord
	Ledger      string       `json:"ledger"`
	RestartedAt time.Time    `json:"restarted_at"`
	Cause       RestartCause `json:"cause"`
	Reason      string       `json:"reason,omitempty"`
}
