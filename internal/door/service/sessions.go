package service

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door/events"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/state/sessionstore"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

// maxChosenID is in bytes, as for [vouchgate.Guard.OpenSession].
const maxChosenID = 1024

// isRandomPart checks what follows the caller's name and a hyphen in a session's id.
func isRandomPart(text string) bool {
	const longest = 64
	return len(text) <= longest && strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
}

// sessionID gives another caller's session the answer that an unknown one gets.
func (x *exchange) sessionID() (sessionstore.ID, error) {
	id := sessionstore.ID{Caller: x.caller.Name, Name: x.PathValue("id")}
	if rest, own := strings.CutPrefix(id.Name, id.Caller+"-"); !own || !isRandomPart(rest) {
		return id, sessionstore.ErrUnknown
	}
	return id, nil
}

func sessionProblem(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	switch {
	case errors.Is(err, sessionstore.ErrUnknown):
		return refuse(http.StatusNotFound, "unknown_session", "%v; nothing in it may go ahead, so start a new one with a new conversation", err).at("id")
	case errors.Is(err, sessionstore.ErrTooMany):
		return refuse(http.StatusTooManyRequests, "too_many_sessions", "%v: delete those that have ended, or raise --max-sessions", err)
	case errors.Is(err, sessionstore.ErrDamaged), errors.Is(err, journal.ErrUnknownNote), errors.Is(err, errFull):
		return refuse(http.StatusConflict, "unusable_session", "%v; nothing in it may go ahead, so start a new one with a new conversation", err).at("id")
	}
	return unavailable(err)
}

// readChosenID returns "" if the caller leaves the choice to the service.
func (s *Service) readChosenID(x *exchange) (string, error) {
	body, err := s.readBody(x)
	if err != nil || len(bytes.TrimSpace(body)) == 0 {
		return "", err
	}
	o := jsonx.Parse(body)
	o.RefuseOthers("send only id", "id")
	id := o.Text("id")
	if unfit := id == "" || len(id) > maxChosenID; unfit && o.Has("id") {
		return "", badField("id", `"id" must be a string of 1 to %d bytes: use the id of the conversation`, maxChosenID)
	}
	return id, faultIn(o, "")
}

func (s *Service) createSession(x *exchange) (any, error) {
	chosen, err := s.readChosenID(x)
	if err != nil {
		return nil, err
	}
	name := rand.Text()
	if chosen != "" {
		name = s.Storage.SessionKey.NameOf(x.caller.Name, chosen)
	}
	ctx, cancel := context.WithTimeout(x.Context(), workTimeout)
	defer cancel()
	id := sessionstore.ID{Caller: x.caller.Name, Name: x.caller.Name + "-" + name}
	if err := s.Storage.Sessions.Create(ctx, id); err == nil {
		s.sessions.Take(id)
		x.status = http.StatusCreated
	} else if !errors.Is(err, sessionstore.ErrExists) {
		return nil, sessionProblem(err)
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
		err = s.updateSession(ctx, x.engine.guard, id, func(live *replica) error {
			if unread != nil {
				live.session.MarkIncomplete("a request's events were refused: " + unread.Error())
				return nil
			}
			return s.recorded(func() { answers = s.apply(ctx, live.stream, list) })
		})
	}
	if err == nil {
		return map[string]any{"answers": answers}, unread
	}
	p := sessionProblem(err)
	if p.Status != http.StatusServiceUnavailable {
		x.engine.guard.Refuse(ctx, decision.StageTool, "session.unusable", "a request of the caller "+id.Caller+" was refused: "+err.Error())
	}
	return nil, p
}

func (s *Service) apply(ctx context.Context, stream *events.Stream, list []json.RawMessage) []events.Answer {
	answers := []events.Answer{}
	for i, event := range list {
		answer := stream.Handle(ctx, textfile.Line{Number: i + 1, Text: event})
		if d, decided := answer.(decision.Decision); decided {
			s.metrics.count(&d)
		}
		if answer != nil {
			answers = append(answers, answer)
		}
	}
	return answers
}
