// Package events translates lines of JSON, as docs/commands.md describes them,
// into calls on a Guard and its Sessions. It decides nothing.
package events

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/scan"
)

const (
	// MaxLine leaves room for the longest text and its escapes.
	MaxLine = 2 * scan.MaxText
	// MaxSessions is how many sessions of one stream may be open at once.
	MaxSessions = 10_000
)

// Stream holds the sessions of one caller. It is not safe for concurrent use.
type Stream struct {
	// Live is true if events come as they happen, so that a person can answer a question from a terminal.
	Live bool

	guard    *vouchgate.Guard
	sessions map[string]*session
	shared   catalogue
	// copies is how much of maxCopies the sessions use.
	copies int
	// recent names the sessions that were opened since a lost event last marked them all.
	recent map[string]bool
	// lost is the cause of a lost event that may have been the first of a
	// session which is not open yet.
	lost string
	// only is the name of the one session that the stream of [HandleAll] has.
	only string
}

// NewStream returns a stream with no sessions.
func NewStream(guard *vouchgate.Guard) *Stream {
	return &Stream{guard: guard, sessions: map[string]*session{}, recent: map[string]bool{}, shared: newCatalogue()}
}

// HandleAll applies events that are all for one session, which was opened by this id, and returns their answers.
func HandleAll(ctx context.Context, guard *vouchgate.Guard, opened *vouchgate.Session, id string, list []jsontext.Value) []Answer {
	s, answers := NewStream(guard), []Answer{}
	s.only, s.sessions[id] = id, &session{Session: opened, storedAs: id}
	for i, event := range list {
		if answer := s.Handle(ctx, textfile.Line{Number: i + 1, Text: event}); answer != nil {
			answers = append(answers, answer)
		}
	}
	return answers
}

// Handle applies one event and returns its answer, or nil if it has none. A bad
// line gets a block, and its session asks about effects until it is reset.
func (s *Stream) Handle(ctx context.Context, line textfile.Line) (answer Answer) {
	e, err := parseEvent(parseLine(line))
	if s.only != "" {
		err = cmp.Or(err, e.confineTo(s.only))
		e.session, e.addressed = s.only, true
	}
	if err == nil {
		answer, err = s.apply(ctx, &e)
	}
	if err == nil {
		return answer
	}
	cause := describe(line, err)
	s.lose(&e, cause)
	if slices.Contains(silentTypes, e.kind) {
		e.id = "" // it names an earlier call, which has had its answer
	}
	reason := cause + "; effects need approval until the session is reset, or forgotten in an SDK"
	return s.guard.Refuse(e.scope(ctx), cmp.Or(e.stage, decision.StageTool), string(rule.StreamBadLine), reason)
}

func parseLine(line textfile.Line) *jsonx.Object {
	o := jsonx.Parse(line.Text)
	switch notObject := errors.Is(o.Err, jsonx.ErrNotObject); {
	case line.TooLong:
		o.Err = fmt.Errorf("longer than %d MiB: send less at a time", MaxLine>>20)
	case notObject && bytes.Contains(line.Text, []byte("}\r")):
		o.Err = errors.New("a carriage return alone ends no line: save the file with LF or CRLF line ends")
	case notObject:
		o.Err = fmt.Errorf("%w: write one object a line", o.Err)
	}
	return o
}

func describe(line textfile.Line, err error) string {
	return fmt.Sprintf("line %d: %v", line.Number, err)
}

func (s *Stream) apply(ctx context.Context, e *event) (answer Answer, err error) {
	switch e.kind {
	case "open":
		_, err := s.open(e.session, e.id)
		return nil, err
	case "close":
		return nil, s.end(e.session)
	case "reset":
		return nil, s.reset(e.session)
	}
	session, err := s.open(e.session, "")
	if err != nil {
		return nil, err
	}
	fault := session.Together(func() {
		if err = s.share(ctx, session, e); err == nil {
			answer, err = session.apply(ctx, e)
		}
	})
	if err == nil && e.kind == "tools" && e.session == "" {
		err = s.shared.add(e.tools)
		session.noteDeclared(&s.shared, e.tools)
	}
	return answer, cmp.Or(err, fault)
}

// share gives a session what an event needs of the shared tools.
func (s *Stream) share(ctx context.Context, session *session, e *event) error {
	switch e.kind {
	case "call", "trace":
		return s.shareTools(ctx, session, e.call)
	case "tools":
		for _, own := range e.tools { // a shared namesake from earlier must not replace it later
			session.learnWhole(ctx, &s.shared, toolName{own.Server, own.Name})
		}
	}
	return nil
}

// shareTools never refuses a session that alone counts, since its own limit bounds it.
func (s *Stream) shareTools(ctx context.Context, session *session, call vouchgate.Call) error {
	held := counted(session.learned.copies)
	more := counted(session.learned.copies+session.newCopies(&s.shared)) - held
	if more > 0 && s.copies+more > maxCopies && s.copies > held {
		return fmt.Errorf("the open sessions would hold over %d identifiers from shared tools: reset those that have ended", maxCopies)
	}
	s.copies += more
	session.learn(ctx, &s.shared, call)
	return nil
}

// open returns the session of a name, and starts it if need be. With an id, the name stands
// for the stored session of that id.
func (s *Stream) open(name, id string) (opened *session, err error) {
	opened = s.sessions[name]
	switch {
	case opened != nil && id != "" && opened.storedAs != id:
		return nil, errors.New(`this session has begun: send "open" as its first event`)
	case opened != nil:
		return opened, nil
	case len(s.sessions) >= MaxSessions:
		return nil, fmt.Errorf("%d sessions are open: reset those that have ended", MaxSessions)
	case id == "":
		opened = s.newSession(name)
	default:
		opened = &session{storedAs: id}
		if opened.Session, err = s.guard.OpenSession(id); err != nil {
			return nil, err
		}
	}
	if s.lost != "" {
		opened.MarkIncomplete(s.lost)
	}
	s.sessions[name], s.recent[name] = opened, true
	return opened, nil
}

func (s *Stream) newSession(name string) *session {
	options := []vouchgate.SessionOption{vouchgate.WithSessionID(cmp.Or(name, rand.Text()))}
	if s.Live {
		options = append(options, vouchgate.WithSharedQuestions(""))
	}
	return &session{Session: s.guard.NewSession(options...)}
}

// Close ends the sessions that are not stored, and leaves the others.
func (s *Stream) Close() (err error) {
	for _, open := range s.sessions {
		err = cmp.Or(err, open.Close())
	}
	return err
}

// reset leaves a stored session open, since its next event must not start one that is not stored.
func (s *Stream) reset(name string) error {
	open := s.sessions[name]
	if open == nil || open.storedAs == "" {
		return s.end(name)
	}
	s.copies -= counted(open.learned.copies)
	open.learned = learned{}
	return open.Reset()
}

func (s *Stream) end(name string) (err error) {
	ended, wasOpen := s.sessions[name]
	if wasOpen {
		s.copies -= counted(ended.learned.copies)
		err = ended.Close()
	}
	delete(s.sessions, name)
	delete(s.recent, name)
	if name == "" {
		s.lost = ""
	} else if s.lost != "" && (wasOpen || len(s.sessions) < MaxSessions) {
		// Opened later, it would be held to an event from before this reset.
		s.sessions[name], s.recent[name] = s.newSession(name), true
	}
	return err
}

// lose marks every session that the line may have been meant for.
func (s *Stream) lose(e *event, cause string) {
	if e.addressed {
		if session, err := s.open(e.session, ""); err == nil {
			session.MarkIncomplete(cause)
			return
		}
	} else {
		for name := range s.recent {
			s.sessions[name].MarkIncomplete(cause)
		}
		s.recent = map[string]bool{}
	}
	s.lost = cmp.Or(s.lost, cause)
}
