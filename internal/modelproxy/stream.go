package modelproxy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/vouchgate/vouchgate/internal/jsonobject"
	"github.com/vouchgate/vouchgate/internal/sse"
)

// quietAfter is how long the client may hear nothing while a call is held back.
const quietAfter = 5 * time.Second

// stream passes an answer on event by event. If one cannot be checked, the client gets an
// error event, and nothing that was held back.
func (a *answer) stream(w http.ResponseWriter, body io.Reader, api api) {
	client := flushing{w}
	_, lost := client.Write(nil)
	var ready []byte
	s := api.newStream(a, func(e sse.Event) { ready = append(ready, e.Raw...) })
	total, lastSent := 0, time.Now()
	err := sse.Read(body, maxBody, func(e sse.Event) error {
		if total += len(e.Raw); total > maxStream {
			return fmt.Errorf("it is over %d MiB", maxStream>>20)
		}
		switch ready = ready[:0]; {
		case len(e.Data) == 0:
			ready = append(ready, e.Raw...)
		case bytes.Equal(e.Data, []byte("[DONE]")):
			s.done()
			ready = append(ready, e.Raw...)
		default:
			s.take(e, a.root(e.Data))
		}
		if err := a.err(); err != nil {
			return checkError{err}
		}
		if len(ready) == 0 && time.Since(lastSent) > quietAfter {
			ready = append(ready, ":\n\n"...)
		}
		if len(ready) > 0 {
			_, lost = client.Write(ready)
			lastSent = time.Now()
		}
		return lost
	})
	_, unchecked := errors.AsType[checkError](err)
	switch {
	case err == nil && !s.holds():
	case err == nil:
		_, _ = client.Write(s.failure(badGateway(ruleUnreachable, "the upstream's answer ended early")).Raw) // the client may have left
	case unchecked || total > maxStream || errors.Is(err, sse.ErrTooLarge):
		r := a.explain(err)
		a.Notify(r.message)
		_, _ = client.Write(s.failure(r).Raw) // the client may have left
	default:
		panic(http.ErrAbortHandler) // as the upstream did
	}
}

// checkError is a fault in an event, and not in a connection.
type checkError struct{ error }

func (e checkError) Unwrap() error { return e.error }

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
func (a *answer) kindOf(e sse.Event, data *jsonobject.Object) string {
	kind := data.Name("type")
	if e.Kind != "" && e.Kind != "message" && kind != "" && kind != e.Kind {
		a.fail(errors.New("an event's name is not its type"))
	}
	return cmp.Or(kind, e.Kind)
}
