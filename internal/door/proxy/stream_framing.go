package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

// framing is how the events of a stream are written.
type framing interface {
	read(body io.Reader, handle func(sse.Event) error) error
	frame(e sse.Event) []byte
	// idle says nothing, and keeps the connection alive. End follows the last event.
	idle() []byte
	end() []byte
}

// framingOf returns nil for an answer that is no stream.
func (a *api) framingOf(response *http.Response) framing {
	switch {
	case isStream(response) && a.format == transcript.Gemini:
		return googleEvents{}
	case isStream(response):
		return plainEvents{}
	case a.alwaysStreams && !isError(response):
		return new(eventList)
	}
	return nil
}

// plainEvents are server-sent events.
type plainEvents struct{}

func (plainEvents) read(body io.Reader, handle func(sse.Event) error) error {
	return sse.Read(body, maxBody, handle)
}

func (plainEvents) frame(e sse.Event) []byte { return e.Raw }
func (plainEvents) idle() []byte             { return []byte(":\n\n") }
func (plainEvents) end() []byte              { return nil }

// googleEvents are those, as Google writes them: an error ends the stream as bare JSON. Its SDKs
// notice no other error, and stumble over a comment.
type googleEvents struct{ plainEvents }

func (g googleEvents) idle() []byte { return []byte("\n\n") }

func (g googleEvents) frame(e sse.Event) []byte {
	if bytes.Contains(e.Data, []byte(`"error"`)) && jsonx.Fields(e.Data).Get("error") != nil {
		return append(bytes.Clone(e.Data), '\n')
	}
	return e.Raw
}

func (g googleEvents) read(body io.Reader, handle func(sse.Event) error) error {
	events := &untilBareJSON{from: bufio.NewReader(body), atLineStart: true}
	if err := g.plainEvents.read(events, handle); err != nil {
		return err
	}
	rest, err := io.ReadAll(io.LimitReader(events.from, maxBody+1))
	if err != nil || len(rest) == 0 {
		return err
	}
	return handle(sse.New("", rest))
}

// untilBareJSON reads up to a line that starts with a brace.
type untilBareJSON struct {
	from        *bufio.Reader
	atLineStart bool
}

func (u *untilBareJSON) Read(to []byte) (int, error) {
	if next, err := u.from.Peek(1); err != nil {
		return 0, err
	} else if u.atLineStart && next[0] == '{' {
		return 0, io.EOF
	}
	ready, _ := u.from.Peek(min(len(to), u.from.Buffered())) // it is in the buffer
	if at := bytes.Index(ready, []byte("\n{")); at >= 0 {
		ready = ready[:at+1]
	}
	u.atLineStart = bytes.HasSuffix(ready, []byte("\n"))
	return u.from.Discard(copy(to, ready))
}

// eventList is one JSON list that grows, which Google sends unless it is asked for alt=sse.
type eventList struct{ started bool }

var errNoList = errors.New("it is neither a stream of events nor a JSON list")

func (l *eventList) read(body io.Reader, handle func(sse.Event) error) error {
	const readAhead = 1 << 20
	room := &io.LimitedReader{R: body, N: maxBody + readAhead}
	list := jsontext.NewDecoder(room, jsonx.Lenient...)
	if opening, err := list.ReadToken(); err != nil || opening.Kind() != '[' {
		return errNoList
	}
	for list.PeekKind() != ']' {
		element, err := list.ReadValue()
		if room.N <= 0 {
			return sse.ErrTooLarge
		} else if err != nil {
			return errNoList
		}
		if err := handle(sse.New("", bytes.Clone(element))); err != nil {
			return err
		}
		room.N = maxBody + readAhead
	}
	return nil
}

func (l *eventList) frame(e sse.Event) []byte {
	before := "\n,\r\n"
	if !l.started {
		before, l.started = "[", true
	}
	return append([]byte(before), e.Data...)
}

func (*eventList) idle() []byte { return []byte("\n") }

func (l *eventList) end() []byte {
	if !l.started {
		return []byte("[]")
	}
	return []byte("\n]")
}
