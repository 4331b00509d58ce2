package service

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/door/events"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/state/session"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

const (
	// maxChosenID is in bytes, as for [vouchgate.Guard.OpenSession].
	maxChosenID = 1024
	// maxSessionName is as much as a record gives. The characters are safe in a file's name.
	maxSessionName = 128
	nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
)

// nameOf shows the start of a chosen id, so that an auditor finds the conversation. The digest
// keeps ids apart that start alike. It takes no key: a replica with the wrong one would find
// no session, and start a clean one.
func nameOf(chosen string) string {
	shown := strings.Map(func(c rune) rune {
		if strings.ContainsRune(nameCharacters, c) {
			return c
		}
		return '_'
	}, chosen)
	return fmt.Sprintf("%.60s-%.16x", shown, sha256.Sum256([]byte(chosen)))
}

// sessionID gives another caller's session the answer that an unknown one gets.
func (x *exchange) sessionID() (session.ID, error) {
	id := session.ID{Caller: x.caller.Name, Name: x.PathValue("id")}
	wellFormed := len(id.Name) <= maxSessionName && strings.Trim(id.Name, nameCharacters) == ""
	if !wellFormed || !strings.HasPrefix(id.Name, id.Caller+"-") {
		return id, session.ErrUnknown
	}
	return id, nil
}

func sessionProblem(err error) *problem {
	const advice = "nothing in it may go ahead, so start a new one with a new conversation"
	switch {
	case errors.Is(err, session.ErrTooMany):
		return refuse(http.StatusTooManyRequests, "too_many_sessions", "%v: delete those that have ended, or raise --max-sessions", err)
	case errors.Is(err, session.ErrUnknown):
		return refuse(http.StatusNotFound, "unknown_session", "%v; %s", err, advice).at("id")
	case errors.Is(err, session.ErrDamaged), errors.Is(err, journal.ErrUnknownNote):
		return refuse(http.StatusConflict, "unusable_session", "%v; %s", err, advice).at("id")
	case errors.Is(err, journal.ErrFull):
		return refuse(http.StatusConflict, "unusable_session", "%v of %d MiB; %s", err, maxStored>>20, advice).at("id")
	}
	return unavailable(err)
}

// readName returns a random name unless the body chooses an id.
func (s *Service) readName(x *exchange) (string, error) {
	body, err := s.readBody(x)
	if err != nil || len(bytes.TrimSpace(body)) == 0 {
		return rand.Text(), err
	}
	o := jsonx.Parse(body)
	o.RefuseOthers("send only id", "id")
	if !o.Has("id") {
		return rand.Text(), faultIn(o, "")
	}
	chosen := o.Text("id")
	if chosen == "" || len(chosen) > maxChosenID {
		return "", badField("id", `"id" must be a string of 1 to %d bytes: use the id of the conversation`, maxChosenID)
	}
	return nameOf(chosen), faultIn(o, "")
}

func (s *Service) createSession(x *exchange) (any, error) {
	name, err := s.readName(x)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(x.Context(), workTimeout)
	defer cancel()
	id := session.ID{Caller: x.caller.Name, Name: x.caller.Name + "-" + name}
	if created, err := s.Storage.Sessions.Create(ctx, id); err != nil {
		return nil, sessionProblem(err)
	} else if created {
		x.status = http.StatusCreated
		vouchgate.ClearQuestions(questionsOf(id)) // those of an earlier session with this id
	}
	if err := s.Storage.Sessions.AfterExpiry(ctx, id, func() error { return s.noteExpiry(ctx, x.guard, id) }); err != nil {
		return nil, sessionProblem(err)
	}
	x.w.Header().Set("Location", "/v1/sessions/"+id.Name)
	return map[string]string{"id": id.Name}, nil
}

// noteExpiry keeps a conversation from starting clean, since its model may still hold what it has read.
func (s *Service) noteExpiry(ctx context.Context, guard *vouchgate.Guard, id session.ID) error {
	return s.updateSession(ctx, guard, id, func(opened *vouchgate.Session) error {
		opened.NoteGap(gate.GapText, "an earlier session of this conversation has expired")
		return nil
	})
}

func (s *Service) deleteSession(x *exchange) (any, error) {
	ctx, cancel := context.WithTimeout(x.Context(), workTimeout)
	defer cancel()
	id, err := x.sessionID()
	if err == nil {
		s.sessions.Take(id)
		vouchgate.ClearQuestions(questionsOf(id))
		err = s.Storage.Sessions.Delete(ctx, id)
	}
	if err != nil {
		return nil, sessionProblem(err)
	}
	return x.noContent()
}

func (s *Service) sendEvents(x *exchange) (any, error) {
	list, unread := s.readList(x, "events")
	if p, ok := errors.AsType[*problem](unread); ok && p.Status == http.StatusServiceUnavailable {
		return nil, unread // the same request can be sent again
	}
	// The events count even if the caller has stopped waiting: it may have read that text.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(x.Context()), workTimeout)
	defer cancel()
	var answers []events.Answer
	id, err := x.sessionID()
	ctx = vouchgate.WithScope(ctx, vouchgate.Scope{Caller: id.Caller})
	if err == nil {
		ctx = vouchgate.WithScope(ctx, vouchgate.Scope{SessionID: id.Name})
		err = s.updateSession(ctx, x.guard, id, func(opened *vouchgate.Session) error {
			if unread != nil {
				opened.MarkIncomplete("a request's events were refused: " + unread.Error())
				return nil
			}
			return s.recorded(func() { answers = events.HandleAll(ctx, x.guard, opened, id.Name, list) })
		})
	}
	if err == nil {
		return map[string]any{"answers": answers}, unread
	}
	p := sessionProblem(err)
	if p.Status != http.StatusServiceUnavailable {
		x.guard.Refuse(ctx, decision.StageTool, string(rule.SessionUnusable), "a request of the caller "+id.Caller+" was refused: "+err.Error())
	}
	return nil, p
}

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

func questionsOf(id session.ID) string { return fmt.Sprintf("service %q %q", id.Caller, id.Name) }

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
			opened, err = guard.OpenSession(id.Name, vouchgate.WithSessionStore(&cached.replica, ""), vouchgate.WithSharedQuestions(questionsOf(id)))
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
