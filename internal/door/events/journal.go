package events

import (
	"context"
	"encoding/binary"
	"errors"
	"time"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

// A page is notes, each a kind and then its fields, each of those after its length.
// The kinds are stored: add to them.
const (
	noteGate      = 'g' // an entry of the gate's
	noteTools     = 't' // the event
	noteWorkspace = 'w' // the folder
	noteAllowed   = 'c' // the call's event, its decision's id and time
	noteRefused   = 'n' // the same
	noteApproved  = 'a' // the call's id
	noteReturned  = 'r' // the call's id
	noteReset     = 'x'
)

var noteFields = map[byte]int{noteGate: 1, noteTools: 1, noteWorkspace: 1, noteAllowed: 3, noteRefused: 3, noteApproved: 1, noteReturned: 1, noteReset: 0}

// ErrUnknownPage says that a page cannot be replayed.
var ErrUnknownPage = errors.New("a later release of Vouchgate has written to the session")

// Journal is one session that any process can take up: what its events change is
// written to pages, and a Journal that replays them is in the same state. Replaying
// decides and records nothing. It is not safe for concurrent use.
type Journal struct {
	stream *Stream
	id     string
	// unread holds entries that the gate takes in before its next step.
	unread [][]byte
	page   []byte
}

// NewJournal returns a session in which nothing has happened.
func NewJournal(guard *vouchgate.Guard, id string) *Journal {
	j := &Journal{stream: NewStream(guard), id: id}
	j.restart()
	return j
}

func (j *Journal) restart() {
	j.unread, j.stream.copies = nil, 0
	j.stream.sessions[j.id] = newSession(j.stream.guard, j.id, vouchgate.WithSessionStore(gateStore{j}, ""))
}

func (j *Journal) session() *session { return j.stream.sessions[j.id] }

// Handle is [Stream.Handle] for an event of this session.
func (j *Journal) Handle(ctx context.Context, line textfile.Line) Answer {
	e, err := parseEvent(parseLine(line))
	if err == nil && e.session != "" && e.session != j.id {
		err = errors.New(`"session" names another session than the address does: leave it out`)
	}
	e.session, e.addressed = j.id, true
	switch {
	case err != nil:
	case e.kind == "reset":
		j.restart()
		j.note(noteReset)
		return nil
	case e.kind == "tools":
		err = j.stream.shared.add(e.tools) // they outlast a reset
	}
	answer, applied := j.stream.handle(ctx, &e, line, err)
	if applied {
		j.noteEvent(&e, line, answer)
	}
	return answer
}

func (j *Journal) noteEvent(e *event, line textfile.Line, answer Answer) {
	switch d, decided := answer.(decision.Decision); {
	case e.kind == "tools":
		j.note(noteTools, line.Text)
	case e.workspace != "":
		j.note(noteWorkspace, []byte(e.workspace))
	case e.kind == "call" && decided:
		kind := map[bool]byte{true: noteAllowed, false: noteRefused}[d.Allowed()]
		j.note(kind, line.Text, []byte(d.ID), d.Timestamp.AppendFormat(nil, time.RFC3339Nano))
	case e.kind == "approve" && !decided:
		j.note(noteApproved, []byte(e.id))
	case e.kind == "result" || e.kind == "refused":
		j.note(noteReturned, []byte(e.id))
	}
}

// Lose notes that events did not arrive. Effects need approval until a reset.
func (j *Journal) Lose(cause string) { j.session().lose(cause) }

func (j *Journal) note(kind byte, fields ...[]byte) {
	j.page = append(j.page, kind)
	for _, field := range fields {
		j.page = append(binary.AppendUvarint(j.page, uint64(len(field))), field...)
	}
}

// TurnPage returns what has changed since it was last called, or nil.
func (j *Journal) TurnPage() (page []byte) {
	page, j.page = j.page, nil
	return page
}

// Replay takes in the next page of another Journal. It may keep parts of the page.
func (j *Journal) Replay(page []byte) error {
	for len(page) > 0 {
		kind := page[0]
		count, known := noteFields[kind]
		if page = page[1:]; !known {
			return ErrUnknownPage
		}
		fields := make([][]byte, count)
		for i := range fields {
			size, n := binary.Uvarint(page)
			if n <= 0 || size > uint64(len(page)-n) {
				return ErrUnknownPage
			}
			fields[i], page = page[n:n+int(size)], page[n+int(size):]
		}
		if err := j.replay(kind, fields); err != nil {
			return ErrUnknownPage
		}
	}
	// A trace changes nothing. It makes the gate take in its entries, which would
	// otherwise keep every page in memory until the next event.
	_, _ = j.session().Trace(vouchgate.Call{})
	return nil
}

func (j *Journal) replay(kind byte, fields [][]byte) error {
	switch s := j.session(); kind {
	case noteGate:
		j.unread = append(j.unread, fields[0])
	case noteReset:
		j.restart()
		j.page = nil // what the gate noted while it caught up was about the earlier session
	case noteWorkspace:
		return s.AddWorkspace(string(fields[0]))
	case noteApproved, noteReturned:
		if kept := s.find(string(fields[0])); kept != nil && (kind == noteApproved || !kept.ambiguous) {
			kept.running = kind == noteApproved
		}
	case noteTools:
		e, err := parseEvent(jsonx.Parse(fields[0]))
		s.DeclareTools(e.tools...)
		return errors.Join(err, j.stream.shared.add(e.tools))
	default:
		e, err := parseEvent(jsonx.Parse(fields[0]))
		decided, timeErr := time.Parse(time.RFC3339Nano, string(fields[2]))
		s.keep(e.call, kind == noteAllowed)
		door.Of(s).Expect(e.call, string(fields[1]), decided)
		return errors.Join(err, timeErr)
	}
	return nil
}

// gateStore lets the gate keep its entries in a Journal. Whoever stores the pages keeps
// other processes out.
type gateStore struct{ journal *Journal }

func (gateStore) Lock() (string, error) { return "", nil }
func (gateStore) Unlock()               {}
func (gateStore) Abandon() error        { return nil } // Append never fails
func (gateStore) HowToReset() string    { return "start a new session" }

func (s gateStore) Read(take func([]byte)) error {
	for _, entry := range s.journal.unread {
		take(entry)
	}
	s.journal.unread = nil
	return nil
}

func (s gateStore) Append(entry []byte, _ bool) error {
	s.journal.note(noteGate, entry)
	return nil
}
