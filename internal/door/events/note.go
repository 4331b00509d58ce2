package events

import (
	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// MaxNote bounds a note, in bytes.
const MaxNote = 2048

var stateNames = map[vouchgate.CallState]string{
	vouchgate.CallRefused:  "refused",
	vouchgate.CallAsked:    "asked",
	vouchgate.CallHeld:     "asked",
	vouchgate.CallApproved: "approved",
	vouchgate.CallRunning:  "running",
	vouchgate.CallReturned: "returned",
}

// Note answers a note event with what was noted before it. State is that of the call, if the
// event names one that the session knows.
type Note struct {
	Type      string `json:"type"`
	SessionID string `json:"session_id,omitempty"`
	CallID    string `json:"call_id,omitempty"`
	Text      string `json:"text"`
	State     string `json:"state,omitempty"`
}

// Allowed is true because a note stops nothing. It permits nothing either.
func (Note) Allowed() bool { return true }

// noteChange replaces a note with text, unless that is nil, or the note is other than the expected one.
type noteChange struct{ text, expected *string }

func readNoteChange(o *jsonx.Object) noteChange {
	return noteChange{text: readNote(o, "text"), expected: readNote(o, "if")}
}

func readNote(o *jsonx.Object, key string) *string {
	if o.Get(key) == nil {
		return nil
	}
	text := o.Text(key)
	if len(text) > MaxNote {
		o.Fail("%q is longer than %d bytes: note a digest in its place", key, MaxNote)
	}
	return &text
}

// swapNote is one step for all processes, since each event holds the session's lock.
func (s *session) swapNote(e *event) Note {
	before := Note{Type: "note", SessionID: e.session, CallID: e.id}
	if e.id == "" {
		before.Text = string(s.Note())
	} else if known, found := s.Call(e.id); found {
		before.Text, before.State = string(known.Note), stateNames[known.State]
	}
	if change := e.note; change.text != nil && (change.expected == nil || *change.expected == before.Text) {
		s.SetNote(e.id, []byte(*change.text))
	}
	return before
}
