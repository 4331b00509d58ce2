package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/door/events"
	"github.com/vouchgate/vouchgate/internal/state/sessionstore"
)

const (
	// maxCached bounds the sessions in memory, by the size of their pages and
	// sessionOverhead each. The others are replayed when they are next used.
	maxCached       = 256 << 20
	sessionOverhead = 32 << 10
	// maxStored leaves room for the gate's default limit on text, with the calls.
	maxStored = 1 << 30
)

var errFull = fmt.Errorf("the session has reached its limit of %d MiB", maxStored>>20)

// liveSession is what this replica has made of a stored session.
type liveSession struct {
	mu sync.Mutex
	replica
	// seen is the most pages that the store is known to have had.
	seen int
}

type replica struct {
	guard *vouchgate.Guard // nil if there is no replica
	// session is nil once the session is full, since nothing more is decided in it.
	session  *vouchgate.Session
	stream   *events.Stream
	store    *pages
	sealer   *sessionstore.Sealer
	position int64
	pages    int
	// room is how many more bytes may be stored.
	room int64
}

// updateSession brings a session up to date, runs work on it and stores what changed,
// all with other replicas kept out. If it fails, nothing has changed.
func (s *Service) updateSession(ctx context.Context, guard *vouchgate.Guard, id sessionstore.ID, work func(*replica) error) (err error) {
	// Two requests may each make one. The store keeps them in step, as it does replicas.
	live, cached := s.sessions.Get(id)
	if !cached {
		live = new(liveSession)
	}
	live.mu.Lock()
	defer live.mu.Unlock()
	// Taken out, so that an error or a panic leaves none that is ahead of the store.
	r := live.replica
	if live.replica = (replica{}); r.guard != guard {
		r = replica{guard: guard, store: new(pages), sealer: s.Storage.SessionKey.Sealer(id), room: s.sessionRoom}
		if r.session, err = guard.OpenSession(id.Name, vouchgate.WithSessionStore(r.store, "")); err != nil {
			return err
		}
		r.stream = events.StreamOf(guard, r.session, id.Name)
	}
	var refusal error
	r.position, err = s.Storage.Sessions.Update(ctx, id, r.position, r.take, func() ([]byte, error) {
		if r.pages < live.seen {
			return nil, sessionstore.ErrDamaged
		} else if r.session == nil {
			refusal = errFull // an error here would have each request read the session again
			return nil, nil
		}
		return r.change(work)
	})
	if errors.Is(err, sessionstore.ErrUnknown) {
		s.sessions.Take(id)
		return err
	} else if err == nil {
		live.replica, live.seen = r, r.pages
	}
	weight := int64(sessionOverhead)
	if live.session != nil {
		weight += s.sessionRoom - live.room
	}
	s.sessions.Put(id, live, weight)
	return cmp.Or(err, refusal)
}

func (r *replica) take(sealed []byte) error {
	page, err := r.sealer.Open(sealed)
	if err != nil {
		return err
	}
	if r.count(page); r.session == nil {
		return nil
	}
	return r.store.take(page)
}

func (r *replica) change(work func(*replica) error) ([]byte, error) {
	var err error
	if fault := r.session.Together(func() { err = work(r) }); fault != nil || err != nil {
		return nil, cmp.Or(fault, err)
	}
	page := r.store.turn()
	if page == nil {
		return nil, nil
	}
	r.count(page)
	return r.sealer.Seal(page), nil
}

func (r *replica) count(page []byte) {
	r.pages++
	if r.room -= int64(len(page)); r.room < 0 {
		r.session, r.stream, r.store = nil, nil, nil
	}
}
