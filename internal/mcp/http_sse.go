package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"time"
)

const eventStream = "text/event-stream"

// event is one server-sent event, or a comment between two.
type event struct {
	raw      []byte // as it was sent
	fields   []byte // its lines other than data
	data     []byte
	id, kind string
	retry    time.Duration
}

// carrying returns the event with other data, or with none.
func (e event) carrying(data []byte) []byte {
	out := bytes.Clone(e.fields)
	if len(data) > 0 {
		out = append(append(append(out, "data: "...), oneLine(data)...), '\n')
	}
	return append(out, '\n')
}

// oneLine turns line ends, which in JSON are mere white space, into spaces.
func oneLine(raw []byte) []byte {
	raw = bytes.TrimSpace(raw)
	for _, end := range [][]byte{{'\r'}, {'\n'}} {
		if bytes.Contains(raw, end) {
			raw = bytes.ReplaceAll(raw, end, []byte(" "))
		}
	}
	return raw
}

// readEvents hands each event to handle, until the stream or handle fails. Where
// clients could read a stream in two ways, it keeps one: a lone carriage return
// gains a line feed, and a line that is no known field is left out.
func readEvents(stream io.Reader, handle func(event) error) error {
	lines := eventLines{reader: bufio.NewReader(stream)}
	var e event
	for first := true; ; first = false {
		text, err := lines.next(maxMessage + maxEventFields - len(e.raw))
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if first {
			text = bytes.TrimPrefix(text, byteOrderMark)
		}
		complete := e.add(text)
		if (complete || err != nil) && len(e.raw) > 0 {
			if e.data = bytes.TrimSpace(e.data); len(e.data) > maxMessage {
				return errTooLarge
			}
			if err := handle(e); err != nil {
				return err
			}
			e = event{}
		}
		if err != nil {
			return nil
		}
	}
}

// add takes the next line, and reports whether the event is ready to pass on.
func (e *event) add(text []byte) (complete bool) {
	content := bytes.TrimRight(text, "\r\n")
	if len(content) == 0 || content[0] == ':' && len(e.raw) == 0 {
		e.raw = append(e.raw, text...)
		return true
	}
	name, value, _ := bytes.Cut(content, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch string(name) {
	case "data":
		e.raw, e.data = append(e.raw, text...), append(append(e.data, value...), '\n')
		return false
	case "id":
		e.id = string(value)
	case "event":
		e.kind = string(value)
	case "retry":
		milliseconds, _ := strconv.ParseInt(string(value), 10, 32)
		e.retry = time.Duration(milliseconds) * time.Millisecond
	case "":
	default:
		return false
	}
	e.raw, e.fields = append(e.raw, text...), append(append(e.fields, content...), '\n')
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
	return nil, errTooLarge
}
