package proxy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

// stream edits the events of one answer.
type stream interface {
	// take emits any number of events for one whose data is an object.
	take(e sse.Event, data *jsonx.Object)
	// done is told of the event "[DONE]", before it is passed on, and of the end of a stream of Gemini's, which has none.
	done()
	// holds reports whether anything waits for a further event.
	holds() bool
	// failure returns the event that makes an SDK raise an error.
	failure(r *refusal) sse.Event
}

// quietAfter is how long the client may hear nothing while a call is held back.
const quietAfter = 5 * time.Second

// stream passes an answer on event by event, and calls flush after each that has words.
// If one cannot be checked, the client gets an
// error event, and nothing that was held back. It returns an error if a connection has failed.
func (a *answer) stream(client io.Writer, body io.Reader, f framing, flush func() error) error {
	out := newOutbox(a, f)
	defer out.close()
	s := a.request.api.newStream(out)
	lastSent := time.Now()
	send := func(release func() []byte) error {
		out.endBatch()
		if err := a.Err(); err != nil {
			return err
		}
		ready := release()
		if len(ready) == 0 && time.Since(lastSent) > quietAfter {
			ready = f.idle()
		}
		if len(ready) == 0 {
			return nil
		}
		lastSent = time.Now()
		if _, err := client.Write(ready); err != nil || !a.hasNewText {
			return err
		}
		a.hasNewText = false
		return flush() // words wait for no other event, which may be slow to check
	}
	err := f.read(body, func(e sse.Event) error {
		a.countReceived(len(e.Raw))
		switch err := checkSize(e.Data); {
		case a.received > maxStream:
			a.Fail(fmt.Errorf("it is over %d MiB", maxStream>>20))
		case err != nil:
			a.Fail(err)
		case len(e.Data) == 0:
			out.emit(e)
		case bytes.Equal(e.Data, doneData):
			s.done()
			out.emit(e)
		default:
			s.take(e, a.Open(e.Data))
		}
		return send(out.release)
	})
	fail := func(r *refusal) { _, _ = client.Write(append(f.frame(s.failure(r)), f.end()...)) } // the client may have left
	if err == nil && a.request.api.format == transcript.Gemini {
		s.done()
	}
	if err == nil && s.holds() {
		fail(refuse(rule.ProxyUnreachable, "the upstream's answer ended early"))
		return nil
	} else if err == nil {
		out.endStream()
		err = send(func() []byte { return append(out.release(), f.end()...) })
	}
	if a.Failed() || errors.Is(err, sse.ErrTooLarge) || errors.Is(err, errNoList) {
		r := a.explain(err)
		a.Notify(r.message)
		fail(r)
		return nil
	}
	return err
}

// holdsText reports whether a text has not ended.
func (a *answer) holdsText() bool {
	for _, t := range a.texts {
		if !t.closed {
			return true
		}
	}
	return false
}

// kindOf returns an event's type, which clients take from its name or from its data.
func (a *answer) kindOf(e sse.Event, data *jsonx.Object) string {
	kind := data.Name("type")
	isNamed := e.Kind != "" && e.Kind != "message"
	if isNamed && kind != "" && kind != e.Kind {
		a.Fail(errors.New("an event's name is not its type"))
	}
	return cmp.Or(kind, e.Kind)
}
