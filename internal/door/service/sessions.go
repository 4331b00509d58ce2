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

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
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
	}
	x.w.Header().Set("Location", "/v1/sessions/"+id.Name)
	return map[string]string{"id": id.Name}, nil
}

func (s *Service) deleteSession(x *exchange) (any, error) {
	ctx, cancel := context.WithTimeout(x.Context(), workTimeout)
	defer cancel()
	id, err := x.sessionID()
	if err == nil {
		s.sessions.Take(id)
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
