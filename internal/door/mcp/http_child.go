package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

// maxBacklog bounds the bytes that wait for a client to open a stream.
const maxBacklog = 1 << 20

// child is the stdio server of one conversation. It sends each of the server's
// messages to the HTTP response where it belongs.
type child struct {
	process *process
	input   lineWriter
	relay   *Relay
	shared  bool // it has no session, so several clients may be using it
	ended   <-chan struct{}
	stopped sync.Once

	mu          sync.Mutex
	waiting     map[requestKey]*waiter
	waiters     []*waiter // oldest first
	backlog     [][]byte
	backlogSize int
}

// waiter is a response that is open for the server's messages.
type waiter struct {
	*exchange
	progress jsontext.Value
	open     int // requests yet to be answered; none in a GET
	answered chan struct{}
}

// childOf returns the conversation's server, which it starts if need be.
func (l *Listener) childOf(x *exchange) (*child, error) {
	c := x.conversation
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.child != nil && !isClosed(c.child.ended) {
		return c.child, nil
	}
	if x.session != "" && !x.opens {
		return nil, errNoSession
	}
	p, err := startProcess(l.Command)
	if err != nil {
		return nil, err
	}
	server := &child{process: p, input: lineWriter{output: p.stdin}, relay: c.relay, shared: x.session == "", waiting: make(map[requestKey]*waiter)}
	go copyLog(l.Log, p.stderr)
	deciding := x.deciding()
	outputEnded := background(func() { server.pump(deciding) })
	server.ended = background(func() {
		select {
		case <-outputEnded:
		case <-p.exited:
		}
		server.stop(deciding)
		await(deciding, outputEnded, drainGrace)
		p.closeOutput()
		if !server.shared {
			l.table.end(c)
		}
	})
	c.child = server
	return server, nil
}

func (c *conversation) takeChild() *child {
	c.mu.Lock()
	defer c.mu.Unlock()
	server := c.child
	c.child = nil
	return server
}

func (s *child) stop(ctx context.Context) { s.stopped.Do(func() { s.process.stop(ctx, exitGrace) }) }

// askChild passes a message on to a stdio server, and waits for the answers.
func (l *Listener) askChild(x *exchange, body []byte) {
	p := summarize(body)
	server, err := l.childOf(x)
	if err != nil {
		x.fail(http.StatusBadGateway, p.requests, err)
		return
	}
	x.conversation.accepted.Store(true)
	if x.opens {
		x.w.Header().Set(headerSession, x.session)
	}
	if len(p.requests) == 0 {
		_ = server.input.write(sse.OneLine(body)) // nobody waits for an answer
		if id := p.params.At("requestId"); p.method == methodCancelled && validID(id) {
			server.deliver(id, nil)
		}
		return
	}
	if !x.modern || p.id == nil {
		x.startStream() // otherwise the status depends on the answer
	}
	w := server.attach(x, p)
	_ = server.input.write(sse.OneLine(body)) // if it fails, the server has ended
	select {
	case <-w.answered:
	case <-server.ended:
		x.fail(http.StatusBadGateway, p.requests, errServerEnded)
	case <-x.request.Context().Done():
		x.abandon(server, p.requests)
	}
	server.detach(w, p.requests)
}

// abandon gives up requests whose response is closed. Without a session, that
// is how a client cancels.
func (x *exchange) abandon(server *child, requests []jsontext.Value) {
	for _, id := range requests {
		if server.shared {
			x.conversation.abandoned.Store(true)
			_ = server.input.write(fmt.Appendf(nil, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%s}}`, []byte(id)))
		}
		server.relay.pending.cancel(id) // a late answer is still tracked
		x.refuse(http.StatusServiceUnavailable, id, codeInternal, errors.New("the gateway is shutting down"))
	}
}

// watchChild serves a GET: the stream for what the server sends unasked.
func (l *Listener) watchChild(x *exchange) {
	server, err := l.childOf(x)
	if err != nil {
		x.refuse(http.StatusNotFound, nil, codeInvalid, err)
		return
	}
	x.startStream()
	defer server.detach(server.attach(x, summary{}), nil)
	select {
	case <-server.ended:
	case <-x.request.Context().Done():
	}
}

func (s *child) attach(x *exchange, p summary) *waiter {
	w := &waiter{exchange: x, progress: p.params.At("_meta", "progressToken"), open: len(p.requests), answered: make(chan struct{})}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiters = append(s.waiters, w)
	for _, id := range p.requests {
		s.waiting[keyOf(id)] = w
	}
	for _, raw := range s.backlog {
		x.startStream()
		x.send(http.StatusOK, raw)
	}
	s.backlog, s.backlogSize = nil, 0
	return w
}

func (s *child) detach(w *waiter, requests []jsontext.Value) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiters = slices.DeleteFunc(s.waiters, func(other *waiter) bool { return other == w })
	for _, id := range requests {
		if s.waiting[keyOf(id)] == w {
			delete(s.waiting, keyOf(id))
		}
	}
}

func (s *child) pump(ctx context.Context) {
	s.relay.readServer(ctx, s.process.stdout, &s.input, func(forward []byte) {
		messages, _ := messagesIn(bytes.TrimSpace(forward))
		for _, raw := range messages {
			if p := summarize(raw); len(p.answers) > 0 {
				s.deliver(p.id, raw)
			} else if len(raw) > 0 {
				s.push(p, raw)
			}
		}
	})
}

// deliver sends the answer to id, which is nil for a request that was cancelled.
func (s *child) deliver(id jsontext.Value, answer []byte) {
	s.mu.Lock()
	w := s.waiting[keyOf(id)]
	delete(s.waiting, keyOf(id))
	s.mu.Unlock()
	if w == nil {
		return
	}
	status := w.statusOf(answer)
	if status == http.StatusOK {
		w.startStream()
	}
	w.conversation.mirrors.learn(w.method, answer)
	w.send(status, answer)
	s.mu.Lock()
	defer s.mu.Unlock()
	w.open--
	if w.open == 0 {
		s.waiters = slices.DeleteFunc(s.waiters, func(other *waiter) bool { return other == w })
		close(w.answered)
	}
}

// statusOf returns the status that revision 2026-07-28 gives an answer.
func (x *exchange) statusOf(answer []byte) int {
	if x.modern {
		switch string(jsonx.Fields(answer).At("error", "code")) {
		case "-32601":
			return http.StatusNotFound
		case "-32602", "-32020", "-32021", "-32022":
			return http.StatusBadRequest
		}
	}
	return http.StatusOK
}

// push sends a request or notification of the server's.
func (s *child) push(p summary, raw []byte) {
	s.mu.Lock()
	w := s.audience(p)
	kept := w == nil && !s.shared && s.backlogSize+len(raw) <= maxBacklog
	if kept {
		s.backlog, s.backlogSize = append(s.backlog, raw), s.backlogSize+len(raw)
	}
	s.mu.Unlock()
	if w != nil {
		w.startStream()
		w.send(http.StatusOK, raw)
	} else if !kept {
		s.relay.observer.Dropped("the server sent a message that belongs to no open stream")
	}
}

// audience picks the stream for a message that answers nothing. Where clients
// share the server, a message that could be for either goes to neither.
func (s *child) audience(p summary) *waiter {
	if id := p.meta("subscriptionId"); validID(id) {
		return s.waiting[keyOf(id)]
	}
	token := p.params.At("progressToken")
	candidates := slices.DeleteFunc(slices.Clone(s.waiters), func(w *waiter) bool {
		ownsToken := validID(w.progress) && keyOf(w.progress) == keyOf(token)
		forAnother := validID(token) && !ownsToken
		return w.open == 0 || w.method == "subscriptions/listen" || forAnother
	})
	switch {
	case len(candidates) == 1:
		return candidates[0]
	case s.shared || len(s.waiters) == 0:
		return nil
	}
	if stream := slices.IndexFunc(s.waiters, func(w *waiter) bool { return w.request.Method == http.MethodGet }); stream >= 0 {
		return s.waiters[stream]
	}
	return s.waiters[0]
}
