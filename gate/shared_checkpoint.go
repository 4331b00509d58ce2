package gate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"iter"
	"runtime/debug"
	"slices"

	"github.com/vouchgate/vouchgate/internal/gate/entry"
	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
)

// After a turn of forgetting, one process puts its whole memory in place of the store's entries, as
// a checkpoint. The others find the store under a new id, and take that memory for their own.

// A checkpoint is stored in pieces, so that it is never copied whole.
const checkpointPiece, maxCheckpoint = 256 << 10, 2<<30 - 1

// compactor is a store that can replace its entries, apart from those that outlast a reset.
// It returns its new id. After an error, it has the old entries or is unusable.
type compactor interface {
	Compact(entries iter.Seq[[]byte]) (id string, err error)
}

// checkpointHeader says what in a checkpoint depends on the process that wrote it.
type checkpointHeader struct{ build, budgets, fetchLinks string }

func (s *Session) checkpointHeader() checkpointHeader {
	build, _ := debug.ReadBuildInfo()
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %v", snapshotVersion, build))
	return checkpointHeader{string(sum[:]), nameOfBudgets(s.config.Rules.Budgets), string(s.config.FetchLinks)}
}

func (h *checkpointHeader) with(m *memory) func(*fields.Codec) {
	return func(c *fields.Codec) {
		build := h.build
		for _, text := range []*string{&h.build, &h.budgets, &h.fetchLinks} {
			fields.String(c, text)
		}
		if c.Require(h.build == build) {
			m.snapshot(c)
		}
	}
}

// storeCheckpoint leaves the file as it is if it fails, and the next turn tries again.
func (s *Session) storeCheckpoint() {
	store, can := s.store.(compactor)
	if !can {
		return
	}
	header := s.checkpointHeader()
	list, size := header.with(s.memory), 0
	fields.Stream(list, func(part []byte) { size += len(part) })
	id, err := store.Compact(func(yield func([]byte) bool) {
		wanted := true
		fields.Stream(list, func(part []byte) {
			for piece := range slices.Chunk(part, checkpointPiece) {
				wanted = wanted && yield((&entry.Entry{Kind: entry.Checkpoint, Setting: uint64(size), Data: piece}).Encode())
			}
		})
	})
	if err == nil {
		s.storeID = id
	}
}

// replayCheckpoint takes in a piece, and with the last one the whole.
func (s *Session) replayCheckpoint(e *entry.Entry) (understood bool) {
	if e.Setting > maxCheckpoint {
		return false
	}
	s.checkpoint = append(slices.Grow(s.checkpoint, max(0, int(e.Setting)-len(s.checkpoint))), e.Data...)
	if len(s.checkpoint) < int(e.Setting) {
		return true
	}
	own, whole := s.checkpointHeader(), s.checkpoint
	theirs, restored := own, s.newMemory(s.storeID)
	s.checkpoint = nil
	if !fields.Decode(whole, theirs.with(restored)) || !restored.index.FindShelf(nil) {
		return false
	}
	s.memory = restored
	if theirs.fetchLinks != own.fetchLinks {
		s.index.ForgetFetchable()
	}
	if theirs.budgets != own.budgets {
		s.operator.SpendAs(s.tallies[own.budgets])
	}
	return true
}

func nameOfBudgets(budgets []Budget) string {
	name, _ := json.Marshal(budgets) // a config with a bad number blocks every call
	return string(name)
}

// tally counts a call against the budgets of every process, since any may write the next checkpoint.
func (s *Session) tally(call Call) {
	for name, budgets := range s.budgets {
		if s.tallies[name] == nil {
			s.tallies[name] = new(operator.State)
		}
		s.tallies[name].Pay(operator.Keys{}, operator.Charges(budgets, call))
	}
}
