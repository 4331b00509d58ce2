package gate

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"runtime/debug"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
)

const (
	snapshotVersion = 8
	// A process saves a snapshot once it has had to index minBacklog bytes of entries,
	// and so many that saving costs it only a few times as much.
	minBacklog, indexPerBacklog = 8 << 10, 128
	// replyBacklog is what it costs to load the word lists, which a reply to the agent needs at once.
	replyBacklog = 256 << 10
)

// catchUp takes in the entries that are new. Only a replica that has done nothing
// else is saved, so a snapshot holds exactly what a replay would give.
func (s *Session) catchUp() error {
	store, keeps := s.store.(SnapshotStore)
	if !keeps || s.joined || s.forgets { // one that forgets has checkpoints instead
		return s.store.Read(s.takeIn)
	}
	store.Restore(s.restore)
	backlog, replies := 0, s.intent.Replies()
	err := store.Read(func(encoded []byte) {
		backlog += len(encoded)
		s.takeIn(encoded)
	})
	if s.intent.Replies() > replies {
		backlog += replyBacklog
	}
	if err == nil && backlog >= max(minBacklog, s.unshelvedBytes()/indexPerBacklog) {
		s.save(store)
	}
	return err
}

func (s *Session) save(store SnapshotStore) {
	if pages, keeps := store.(index.Pages); keeps {
		s.index.ShelveIfDue(pages)
	}
	if !s.index.Damaged() {
		store.Save(s.snapshotBytes())
	}
}

func (s *Session) unshelvedBytes() int { return s.indexBytes() - s.index.ShelvedBytes() }

// snapshotHeader is equal for processes that make the same of the same entries.
func (s *Session) snapshotHeader() []byte {
	config := &s.config
	build, _ := debug.ReadBuildInfo()
	budgets, _ := json.Marshal(config.Rules.Budgets) // a config with a bad number blocks every call
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %d %q %v",
		s.setting.Server, config.FetchLinks, config.Allow, config.Workspaces, s.workspaces, config.MaxSessionBytes, budgets, build))
	return append([]byte{snapshotVersion}, sum[:]...)
}

func (s *Session) snapshotBytes() []byte {
	const room = 256 << 10 // for the rest, and for what the store adds
	return fields.Encode(append(make([]byte, 0, s.unshelvedBytes()+room), s.snapshotHeader()...), s.snapshot)
}

// restore changes nothing unless it succeeds.
func (s *Session) restore(data []byte) bool {
	data, fits := bytes.CutPrefix(data, s.snapshotHeader())
	if !fits {
		return false
	}
	restored := s.newMemory(s.storeID)
	pages, _ := s.store.(index.Pages)
	if !fields.Decode(data, restored.snapshot) || !restored.index.FindShelf(pages) {
		return false
	}
	s.memory = restored
	return true
}

// snapshot lists what a process has made of the entries, and nothing of its own.
func (m *memory) snapshot(c *fields.Codec) {
	learned := m.learned
	fields.Strings(c, &learned)
	if c.Decoding() {
		m.relearn(learned)
	}
	fields.Set(c, &m.lastingRead)
	fields.Bool(c, &m.lossKnown)
	fields.Number(c, &m.gapKnown)
	m.index.Snapshot(c)
	fields.List(c, &m.places.Protected, fields.Strings)
	fields.List(c, &m.places.Own, fields.Strings)
	fields.Set(c, &m.places.Worktrees)
	m.project.Snapshot(c)
	fields.Bool(c, &m.requested)
	fields.Number(c, &m.latestRequest)
	fields.Number(c, &m.latestSender)
	m.intent.Snapshot(c)
	fields.Map(c, &m.running, fields.Number, fields.Number)
	fields.Map(c, &m.approvedCalls, fields.Number, fields.Bool)
	fields.Map(c, &m.doubts, fields.Number, fields.Number)
	fields.Map(c, &m.hostile, fields.Number, fields.Bool)
	fields.Set(c, &m.codeDue)
	fields.Number(c, &m.inbound)
	fields.String(c, &m.trail.repository)
	fields.Number(c, &m.trail.strayed)
	fields.Number(c, &m.trail.secrets)
	fields.Number(c, &m.textBytes)
	fields.Number(c, &m.weightThen)
	fields.Number(c, &m.gap)
	fields.String(c, &m.gapCause)
	fields.String(c, &m.lost)
	fields.String(c, &m.lostRule)
	m.operator.Snapshot(c)
	fields.Map(c, &m.tallies, fields.String, func(c *fields.Codec, tally **operator.State) {
		*tally = cmp.Or(*tally, new(operator.State))
		(*tally).Snapshot(c)
	})
}
