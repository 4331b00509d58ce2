// Package sse reads and writes server-sent events.
package sse

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"time"
)

// maxFields bounds the bytes of an event beside its data.
const maxFields = 1 << 20

// ErrTooLarge says that an event is over its limit.
var ErrTooLarge = errors.New("an event is too large")

// Event is one server-sent event, or a comment between two.
type Event struct {
	Raw      []byte // as it was sent
	fields   []byte // its lines other than data
	Data     []byte
	ID, Kind string
	Retry    time.Duration
}

// Carrying returns the event with other data, or with none.
func (e Event) Carrying(data []byte) []byte {
	out := bytes.Clone(e.fields)
	if len(data) > 0 {
		out = append(append(append(out, "data: "...), OneLine(data)...), '\n')
	}
	return append(out, '\n')
}

// With returns the event with other data.
func (e Event) With(data []byte) Event {
	e.Raw, e.Data = e.Carrying(data), data
	return e
}

// New returns an event. Its kind may be empty.
func New(kind string, data []byte) Event {
	e := Event{Kind: kind}
	if kind != "" {
		e.fields = []byte("event: " + kind + "\n")
	}
	return e.With(data)
}

// OneLine turns line ends, which in JSON are mere white space, into spaces.
func OneLine(raw []byte) []byte {
	raw = bytes.TrimSpace(raw)
	for _, end := range [][]byte{{'\r'}, {'\n'}} {
		if bytes.Contains(raw, end) {
			raw = bytes.ReplaceAll(raw, end, []byte(" "))
		}
	}
	return raw
}

// Read hands each event to handle, until the stream or handle fails. Where
// clients could read a stream in two ways, it keeps one: a lone carriage return
// gains a line feed, and a line that is no known field is left out.
func Read(stream io.Reader, maxData int, handle func(Event) error) error {
	lines := eventLines{reader: bufio.NewReader(stream)}
	var e Event
	for first := true; ; first = false {
		text, err := lines.next(maxData + maxFields - len(e.Raw))
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if first {
			text = bytes.TrimPrefix(text, []byte("\ufeff"))
		}
		complete := e.add(text)
		if (complete || err != nil) && len(e.Raw) > 0 {
			if e.Data = bytes.TrimSpace(e.Data); len(e.Data) > maxData {
				return ErrTooLarge
			}
			if err := handle(e); err != nil {
				return err
			}
			e = Event{}
		}
		if err != nil {
			return nil
		}
	}
}

// add takes the next line, and reports whether the event is ready to pass on.
func (e *Event) add(text []byte) (complete bool) {
	content := bytes.TrimRight(text, "\r\n")
	if len(content) == 0 || content[0] == ':' && len(e.Raw) == 0 {
		e.Raw = append(e.Raw, text...)
		return true
	}
	name, value, _ := bytes.Cut(content, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch string(name) {
	case "data":
		e.Raw, e.Data = append(e.Raw, text...), append(append(e.Data, value...), '\n')
		return false
	case "id":
		e.ID = string(value)
	case "event":
		e.Kind = string(value)
	case "retry":
		milliseconds, _ := strconv.ParseInt(string(value), 10, 32)
		e.Retry = time.Duration(milliseconds) * time.Millisecond
	case "":
	default:
		return false
	}
	e.Raw, e.fields = append(e.Raw, text...), append(append(e.fields, content...), '\n')
	return false
}

// eventLines splits a stream at LF, CRLF and CR, without waiting to see what
// follows a CR.
type eventLines struct {
	reader      *bufio.Reader
	afterReturn bool
}

func (l *eventLines) next(limit int) (text []byte, err error) {
	for len(text) <= limit {
		if _, err := l.reader.Peek(1); err != nil {
			return text, err
		}
		chunk, _ := l.reader.Peek(l.reader.Buffered())
		skip := l.afterReturn && chunk[0] == '\n'
		l.afterReturn = false
		if skip {
			_, _ = l.reader.Discard(1) // it is in the buffer
			continue
		}
		end := bytes.IndexAny(chunk, "\r\n")
		if end >= 0 {
			chunk = chunk[:end+1]
		}
		text = append(text, chunk...)
		_, _ = l.reader.Discard(len(chunk))
		if end >= 0 && len(text) <= limit {
			if l.afterReturn = text[len(text)-1] == '\r'; l.afterReturn {
				text = append(text, '\n')
			}
			return text, nil
		}
	}
	return nil, ErrTooLarge
}
