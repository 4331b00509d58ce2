package service

import (
	"context"
	"errors"
	"sync"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/state/session"
)

const (
	// maxCached bounds the sessions in memory, by their stored size and sessionOverhead
	// each. The others are read again when they are next used.
	maxCached       = 256 << 20
	sessionOverhead = 32 << 10
	// maxStored leaves room for the gate's default limit on text, with the calls.
	maxStored = 1 << 30
)

// cachedSession is what this process has made of a stored session.
type cachedSession struct {
	mu      sync.Mutex
	replica journal.Replica
	// opened is in step with the store, and decides with guard. After a failure both are nil.
	opened *vouchgate.Session
	guard  *vouchgate.Guard
}

// updateSession brings a session up to date, runs work on it and stores what changed,
// all with other replicas kept out. If it fails, nothing has changed.
func (s *Service) updateSession(ctx context.Context, guard *vouchgate.Guard, id session.ID, work func(*vouchgate.Session) error) error {
	// Two requests may each make one. The store keeps them in step, as it does replicas.
	cached, found := s.sessions.Get(id)
	if !found {
		cached = &cachedSession{replica: journal.Replica{Room: s.sessionRoom}}
	}
	cached.mu.Lock()
	defer cached.mu.Unlock()
	// Taken out, so that an error or a panic leaves none that is ahead of the store.
	opened, rewind := cached.opened, cached.guard != guard
	cached.opened, cached.guard = nil, nil
	err := cached.replica.Update(ctx, s.Storage.Sessions, id, rewind, func(fromStart bool) (err error) {
		if fromStart {
			opened, err = guard.OpenSession(id.Name, vouchgate.WithSessionStore(&cached.replica, ""))
		}
		if err == nil {
			err = opened.Together(func() {}) // reads what is new
		}
		if err != nil {
			return err
		}
		return work(opened)
	})
	switch {
	case errors.Is(err, session.ErrUnknown):
		s.sessions.Take(id)
	case err != nil:
		s.sessions.Put(id, cached, sessionOverhead)
	default:
		cached.opened, cached.guard = opened, guard
		s.sessions.Put(id, cached, sessionOverhead+cached.replica.Size())
	}
	return err
}
