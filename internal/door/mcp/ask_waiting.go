package mcp

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// These bound the requests that wait for the user.
const (
	maxWaiting      = 128
	maxWaitingBytes = 2 * maxMessage
)

// waitingRequest is a request that waits for the client. Its name is the question's id in
// the earlier revisions and the requestState in the modern ones. The name is random and all
// else stays here, so there is nothing in it to alter.
type waitingRequest struct {
	message
	name string
	// question is nil if the request is approved, and the server has asked for
	// another round under serverState.
	question    *question
	serverState jsontext.Value
	ended       chan ending // in the earlier revisions, where the request stays open
	expiry      *time.Timer
}

func (w *waitingRequest) size() int { return len(w.raw) + len(w.serverState) }

// waitingList holds each request until it is taken, which happens once, or expires.
type waitingList struct {
	session *vouchgate.Session
	// prefix starts every name. No server sees it, and so not even another
	// gateway behind this one uses it.
	prefix string
	used   atomic.Bool // until then, no message can concern the list

	mu     sync.Mutex
	byName map[string]*waitingRequest
	bytes  int
	closed bool
}

// owns reports whether a value is a name of this list's making.
func (l *waitingList) owns(value jsontext.Value) bool {
	return l.used.Load() && value.Kind() == '"' && strings.HasPrefix(jsonx.Unquote(value), l.prefix)
}

// isNamedIn keeps the server out of the gateway's questions.
func (l *waitingList) isNamedIn(m *message) bool {
	if !l.used.Load() {
		return false
	}
	for _, members := range []*jsonx.Object{&m.params, jsonx.Fields(m.result)} {
		for key, value := range members.All() {
			if key = jsonx.Fold(key); (key == "requestid" || key == "requeststate") && l.owns(value) {
				return true
			}
		}
	}
	return l.owns(m.id)
}

// add names a request and starts its time. It returns the zero ending, or why the request cannot wait.
func (l *waitingList) add(w *waitingRequest, timeout time.Duration) ending {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.closed:
		return endInterrupted
	case len(l.byName) == maxWaiting || l.bytes+w.size() > maxWaitingBytes:
		return endTooMany
	}
	l.used.Store(true)
	w.name = l.prefix + rand.Text()
	l.byName[w.name] = w
	l.bytes += w.size()
	expired := ending{answer: decision.AnswerUnanswered, sentence: fmt.Sprintf("The user did not answer within %v; tell the user.", timeout)}
	w.expiry = time.AfterFunc(timeout, func() { l.end(w.name, expired) })
	return ending{}
}

// take removes the request with this name and returns it, or nil.
func (l *waitingList) take(name string) *waitingRequest {
	l.mu.Lock()
	defer l.mu.Unlock()
	w := l.byName[name]
	if w != nil {
		delete(l.byName, name)
		l.bytes -= w.size()
		w.expiry.Stop()
	}
	return w
}

// finish is for whoever has taken a request. The session hears of a yes when it is acted on.
func (l *waitingList) finish(w *waitingRequest, end ending) {
	if w.question != nil && end != endApproved {
		l.session.Decline(w.question.call, end.answer)
	}
	offer(w.ended, end)
}

// end takes and finishes a request. It reports false if something else came first.
func (l *waitingList) end(name string, end ending) bool {
	w := l.take(name)
	if w != nil {
		l.finish(w, end)
	}
	return w != nil
}

// nameOf returns the name of the request that is kept open under a client's id, or "".
func (l *waitingList) nameOf(id jsontext.Value) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	for name, w := range l.byName {
		if w.ended != nil && keyOf(w.id) == keyOf(id) {
			return name
		}
	}
	return ""
}

// close ends every request and takes no more.
func (l *waitingList) close() {
	l.mu.Lock()
	l.closed = true
	names := slices.Collect(maps.Keys(l.byName))
	l.mu.Unlock()
	for _, name := range names {
		l.end(name, endInterrupted)
	}
}
