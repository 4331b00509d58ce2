package gate

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"runtime/debug"

	"github.com/vouchgate/vouchgate/internal/gate/freeze"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
)

const (
	snapshotVersion = 1
	// A process saves a snapshot once it has had to index minBacklog bytes of entries,
	// and so many that saving costs it only a few times as much.
	minBacklog, indexPerBacklog = 48 << 10, 128
)

// snapshot is what a replica has made of the entries, and nothing of its own process.
type snapshot struct {
	configs     configs
	lastingRead map[[sha256.Size]byte]bool
	lossKnown   bool
	operator    operator.State[key]
	seed        seed
	memory      memory
}

// catchUp takes in the entries that are new. Only a replica that has done nothing
// else is saved, so a snapshot holds exactly what a replay would give.
func (s *sharedSession) catchUp() error {
	store, keeps := s.store.(SnapshotStore)
	if !keeps || s.joined {
		return s.store.Read(s.takeIn)
	}
	foreign, backlog := false, 0
	store.Restore(func(data []byte) (restored bool) {
		restored, foreign = s.restore(data)
		return restored
	})
	err := store.Read(func(entry []byte) {
		backlog += len(entry)
		s.takeIn(entry)
	})
	// A snapshot under another seed still serves every process that starts afresh.
	if err == nil && !foreign && backlog >= max(minBacklog, s.session.indexBytes()/indexPerBacklog) {
		if data, err := s.snapshotBytes(); err == nil {
			store.Save(data)
		}
	}
	return err
}

// snapshotHeader is equal for processes that make the same of the same entries.
func (s *sharedSession) snapshotHeader() []byte {
	config := &s.session.config
	build, _ := debug.ReadBuildInfo()
	budgets, _ := json.Marshal(config.Rules.Budgets) // a config with a bad number blocks every call
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %d %q %v",
		s.server, config.FetchLinks, config.Allow, config.Workspaces, s.workspaces, config.MaxSessionBytes, budgets, build))
	return append([]byte{snapshotVersion}, sum[:]...)
}

func (s *sharedSession) snapshotBytes() ([]byte, error) {
	saved := snapshot{
		configs: s.configs, lastingRead: s.lastingRead, lossKnown: s.lossKnown, operator: s.session.operator,
		seed: *currentSeed(), memory: s.session.memory,
	}
	saved.memory.trust.allowed, saved.memory.places.Workspaces = ident.AllowList{}, nil
	const room = 1 << 20 // for the rest, and for what the store adds
	return freeze.Append(append(make([]byte, 0, s.session.indexBytes()+room), s.snapshotHeader()...), &saved)
}

// restore changes nothing unless it succeeds. foreign is true for a snapshot that
// fits but for its seed.
func (s *sharedSession) restore(data []byte) (restored, foreign bool) {
	header := s.snapshotHeader()
	if !bytes.HasPrefix(data, header) {
		return false, false
	}
	saved, err := freeze.Thaw[snapshot](data, len(header))
	if err != nil || !adoptSeed(saved.seed) {
		return false, err == nil
	}
	into := s.session
	saved.memory.trust.allowed, saved.memory.places.Workspaces = into.trust.allowed, into.places.Workspaces
	into.memory, s.configs, s.lastingRead, s.lossKnown = saved.memory, saved.configs, saved.lastingRead, saved.lossKnown
	into.operator, s.gapKnown = saved.operator, saved.memory.gap
	return true, false
}
