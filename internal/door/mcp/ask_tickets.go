package mcp

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/decision"
)

// These bound the requests that wait for the user.
const (
	maxTickets     = 128
	maxTicketBytes = 2 * maxMessage
)

var errTooManyTickets = errors.New("too many questions are open")

// ticket is a request that waits for the client. Its name is the question's id in
// the earlier era and the requestState in the later. The name is random and all
// else stays here, so there is nothing in it to alter.
type ticket struct {
	name    string
	request message
	raw     []byte
	// question is nil if the request is approved, and the server has asked for
	// another round under serverState.
	question    *question
	serverState jsontext.Value
	ended       chan ending // in the earlier era, where the request stays open
	expiry      *time.Timer
}

func (t *ticket) size() int { return len(t.raw) + len(t.serverState) }

// end is for whoever has taken the ticket. A yes is noted when it is acted on.
func (t *ticket) end(e ending) {
	if t.question != nil && e != endApproved {
		t.question.ended(e.answer)
	}
	offer(t.ended, e)
}

// tickets holds each ticket until it is taken, which happens once, or expires.
type tickets struct {
	// prefix starts every name. No server sees it, and so not even another
	// gateway behind this one uses it.
	prefix  string
	timeout time.Duration
	used    atomic.Bool // until then, no message can concern a ticket

	mu     sync.Mutex
	open   map[string]*ticket
	bytes  int
	closed bool
}

func newTickets() *tickets {
	return &tickets{prefix: "vouchgate-" + rand.Text() + "-", timeout: DefaultAskTimeout, open: make(map[string]*ticket)}
}

func (s *tickets) owns(name string) bool { return strings.HasPrefix(name, s.prefix) }

// issue names a ticket and starts its time.
func (s *tickets) issue(t *ticket) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		return errClosed
	case len(s.open) == maxTickets || s.bytes+t.size() > maxTicketBytes:
		return errTooManyTickets
	}
	s.used.Store(true)
	t.name = s.prefix + rand.Text()
	s.open[t.name] = t
	s.bytes += t.size()
	t.expiry = time.AfterFunc(s.timeout, func() {
		s.end(t.name, ending{decision.AnswerUnanswered, fmt.Sprintf("The user did not answer within %v. Tell the user.", s.timeout)})
	})
	return nil
}

// take removes the ticket with this name and returns it, or nil.
func (s *tickets) take(name string) *ticket {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.open[name]
	if t != nil {
		delete(s.open, name)
		s.bytes -= t.size()
		t.expiry.Stop()
	}
	return t
}

// end ends a ticket, unless something else came first.
func (s *tickets) end(name string, e ending) {
	if t := s.take(name); t != nil {
		t.end(e)
	}
}

// holding returns the name of the ticket that keeps a client's request open, or "".
func (s *tickets) holding(id jsontext.Value) string {
	if !s.used.Load() {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	key := keyOf(id)
	for name, t := range s.open {
		if t.ended != nil && keyOf(t.request.id) == key {
			return name
		}
	}
	return ""
}

// close ends every ticket and issues no more.
func (s *tickets) close() {
	s.mu.Lock()
	s.closed = true
	names := slices.Collect(maps.Keys(s.open))
	s.mu.Unlock()
	for _, name := range names {
		s.end(name, endInterrupted)
	}
}
