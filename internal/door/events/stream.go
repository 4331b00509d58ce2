// Package events translates lines of JSON, as docs/commands.md describes them,
// into calls on a Guard and its Sessions. It decides nothing and does no I/O.
package events

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/scan"
)

const (
	// MaxLine leaves room for the longest text and its escapes.
	MaxLine = 2 * scan.MaxText
	// MaxSessions is how many sessions of one stream may be open at once.
	MaxSessions = 10_000

	ruleBadLine     = "stream.bad-line"
	ruleBadCall     = "stream.bad-call"
	ruleNotApproved = "stream.not-approved"
)

// Answer is a [decision.Decision] or a [Trace]. Its JSON goes to the caller.
type Answer interface {
	Allowed() bool
}

// Trace answers a trace event.
type Trace struct {
	Type          string                `json:"type"`
	SchemaVersion string                `json:"schema_version"`
	SessionID     string                `json:"session_id,omitempty"`
	CallID        string                `json:"call_id,omitempty"`
	ToolName      string                `json:"tool_name"`
	Provenance    []decision.Provenance `json:"provenance"`
}

// Allowed is true because a trace stops nothing. It permits nothing either.
func (Trace) Allowed() bool { return true }

// Stream holds the sessions of one caller. It is not safe for concurrent use.
type Stream struct {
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
}

// NewStream returns a stream with no sessions.
func NewStream(guard *vouchgate.Guard) *Stream {
	return &Stream{guard: guard, sessions: map[string]*session{}, recent: map[string]bool{}}
}

// Handle applies one event and returns its answer, or nil if it has none. A bad
// line gets a block, and its session asks about effects until it is reset.
func (s *Stream) Handle(ctx context.Context, line textfile.Line) Answer {
	e, err := parseEvent(parseLine(line))
	answer, _ := s.handle(ctx, &e, line, err)
	return answer
}

// handle applies an event, unless err says that it could not be read.
func (s *Stream) handle(ctx context.Context, e *event, line textfile.Line, err error) (answer Answer, applied bool) {
	if err == nil {
		answer, err = s.apply(ctx, e)
	}
	if err == nil {
		return answer, true
	}
	cause := describe(line, err)
	s.lose(e, cause)
	if slices.Contains(silentTypes, e.kind) {
		e.id = "" // it names an earlier call, which has had its answer
	}
	return s.refuse(ctx, e, ruleBadLine, cause+"; effects need approval until a reset event"), false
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

func (s *Stream) apply(ctx context.Context, e *event) (Answer, error) {
	if e.kind == "reset" {
		s.reset(e.session)
		return nil, nil
	}
	session, err := s.open(e.session)
	if err != nil {
		return nil, err
	}
	if e.kind == "call" || e.kind == "trace" {
		if err := s.shareTools(session, e.call); err != nil {
			return nil, err
		}
	} else if kept := session.find(e.id); kept != nil {
		session.learnTool(&s.shared, kept.Call) // another process may have decided it
	}
	switch e.kind {
	case "tools":
		session.learnNamesakes(&s.shared, e.tools)
		session.DeclareTools(e.tools...)
		if e.session == "" {
			err = s.shared.add(e.tools)
		}
	case "request":
		session.Request(e.document.Text)
		if e.workspace != "" {
			err = session.AddWorkspace(e.workspace)
		}
	case "context":
		session.AddContext(e.document)
	case "call":
		return session.authorize(ctx, e.call, e.unattended), nil
	case "result":
		session.record(e.call, e.result)
	case "refused":
		door.Of(session).RecordRefusal(ctx, session.stop(e.call), e.result.Text)
	case "approve":
		return s.approve(ctx, session, e)
	case "trace":
		return s.trace(ctx, session, e), nil
	case "scan":
		return session.Scan(ctx, e.stage, e.id, e.document), nil
	}
	return nil, err
}

// shareTools never refuses a session that alone counts, since its own limit bounds it.
func (s *Stream) shareTools(session *session, call vouchgate.Call) error {
	held := counted(session.learned.copies)
	more := counted(session.learned.copies+session.newCopies(&s.shared)) - held
	if more > 0 && s.copies+more > maxCopies && s.copies > held {
		return fmt.Errorf("the open sessions would hold over %d identifiers from shared tools: reset those that have ended", maxCopies)
	}
	s.copies += more
	session.learn(&s.shared, call)
	return nil
}

// approve answers only an approval that fails. Nothing was lost, so the session goes on.
func (s *Stream) approve(ctx context.Context, session *session, e *event) (Answer, error) {
	if taken, err := session.approve(e.id); taken || err != nil {
		return nil, err
	}
	reason := fmt.Sprintf("call %s cannot be approved, so do not run it: send it again to see which rule denies it", jsonx.Quote(e.id))
	e.id = "" // the call has had its answer
	return s.refuse(ctx, e, ruleNotApproved, reason), nil
}

func (s *Stream) trace(ctx context.Context, session *session, e *event) Answer {
	origins, err := session.Trace(e.call)
	if err != nil {
		return s.refuse(ctx, e, ruleBadCall, err.Error())
	}
	return Trace{
		Type: "trace", SchemaVersion: "1.0", SessionID: e.session, CallID: e.id, ToolName: e.call.Tool,
		Provenance: append([]decision.Provenance{}, origins...),
	}
}

func (s *Stream) refuse(ctx context.Context, e *event, rule, reason string) decision.Decision {
	ctx = door.WithNames(ctx, door.Names{SessionID: e.session, CallID: e.id, AgentID: e.call.Agent, ToolName: e.call.Tool})
	return s.guard.Refuse(ctx, cmp.Or(e.stage, decision.StageTool), rule, reason)
}

func (s *Stream) open(name string) (*session, error) {
	if open, ok := s.sessions[name]; ok {
		return open, nil
	}
	if len(s.sessions) >= MaxSessions {
		return nil, fmt.Errorf("%d sessions are open: reset those that have ended", MaxSessions)
	}
	opened := newSession(s.guard, name)
	if s.lost != "" {
		opened.lose(s.lost)
	}
	s.sessions[name], s.recent[name] = opened, true
	return opened, nil
}

func (s *Stream) reset(name string) {
	ended, wasOpen := s.sessions[name]
	if wasOpen {
		s.copies -= counted(ended.learned.copies)
	}
	delete(s.sessions, name)
	delete(s.recent, name)
	if name == "" {
		s.lost = ""
	} else if s.lost != "" && (wasOpen || len(s.sessions) < MaxSessions) {
		// Opened later, it would be held to an event from before this reset.
		s.sessions[name], s.recent[name] = newSession(s.guard, name), true
	}
}

// lose marks every session that the line may have been meant for.
func (s *Stream) lose(e *event, cause string) {
	if e.addressed {
		if session, err := s.open(e.session); err == nil {
			session.lose(cause)
			return
		}
	} else {
		for name := range s.recent {
			s.sessions[name].lose(cause)
		}
		s.recent = map[string]bool{}
	}
	s.lost = cmp.Or(s.lost, cause)
}
