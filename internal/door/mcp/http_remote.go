package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/door/signin"
	"github.com/vouchgate/vouchgate/internal/state/lru"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

const (
	maxRequests = 4096 // HTTP requests under way at once
	resumeDelay = time.Second
	maxResumes  = 5 // in a row that bring no new event
)

var (
	errAnswered  = errors.New("every request is answered")
	errNotOpened = errors.New("the server refused to open a new session; restart the host")
)

// ServeRemote relays between a stdio client and server, until the client ends
// or ctx is done.
func ServeRemote(ctx context.Context, relay *Relay, client Stdio, server *Endpoint) int {
	inRead, inWrite := io.Pipe()
	outRead, outWrite := io.Pipe()
	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	r := &remote{
		server: server, observer: relay.observer, relay: relay, output: lineWriter{output: outWrite},
		mirrors: newMirrors(), calls: lru.New[requestKey, context.CancelFunc](maxRequests), slots: make(chan struct{}, maxRequests),
	}
	r.lobby.remote = r
	client.answer = func(raw []byte) ([]byte, bool) { return r.lobby.answer(running, raw) }
	exited := background(func() {
		readLines(inRead, func(l line) { r.post(running, l.raw) })
		r.posts.Wait()
	})
	stop := func(ctx context.Context, grace time.Duration) int {
		_ = inWrite.Close() // closing a pipe cannot fail
		await(ctx, exited, grace)
		cancel()
		_ = outWrite.Close()
		if r.session.get() != "" {
			server.tell(ctx, http.MethodDelete, r.header(), nil)
		}
		return 0
	}
	return serveLines(ctx, relay, client, &process{
		stdin: inWrite, stdout: outRead, stderr: io.NopCloser(strings.NewReader("")), exited: exited, stop: stop,
	})
}

// remote makes a server over HTTP look like one over stdio. It stands behind
// the relay, so all that it receives is judged, on whichever stream it came.
type remote struct {
	relay    *Relay // only to record a response that is refused
	server   *Endpoint
	observer Observer
	output   lineWriter
	mirrors  mirrors
	lobby    lobby
	posts    sync.WaitGroup
	slots    chan struct{}
	renewing sync.Mutex
	calls    *lru.Cache[requestKey, context.CancelFunc]

	session, version sharedText
	opening          sharedText // the client's initialize request
}

// sharedText is a string that several goroutines set and get.
type sharedText struct{ atomic.Pointer[string] }

func (t *sharedText) get() string     { return *cmp.Or(t.Load(), new("")) }
func (t *sharedText) set(text string) { t.Store(&text) }

// posting is one POST, and the streams that continue its response.
type posting struct {
	summary
	open      map[requestKey]jsontext.Value
	lastEvent string
	delay     time.Duration
	silent    bool   // the gateway asked, so the answer is not for the client
	agreed    string // the revision in the answer to initialize
}

func newPosting(raw []byte) *posting {
	e := &posting{summary: summarize(raw), open: make(map[requestKey]jsontext.Value)}
	for _, id := range e.requests {
		e.open[keyOf(id)] = id
	}
	return e
}

func (r *remote) header() http.Header {
	header := http.Header{"Accept": {"application/json, " + eventStream}, "Content-Type": {"application/json"}}
	for name, value := range map[string]string{headerSession: r.session.get(), headerVersion: r.version.get()} {
		if value != "" {
			header.Set(name, value)
		}
	}
	return header
}

// post sends one of the client's messages. Requests go side by side; anything
// else is delivered before the next message is read.
func (r *remote) post(ctx context.Context, raw []byte) {
	raw = sse.OneLine(raw)
	e := newPosting(raw)
	if e.method == methodInitialize {
		r.session.set("")
		r.version.set("")
		r.opening.set(string(raw))
	} else if version := e.version(); version != "" {
		r.version.set(version)
	}
	if abort, found := r.calls.Get(keyOf(e.params.At("requestId"))); found && e.method == methodCancelled {
		defer abort()
		if r.version.get() >= firstModernRevision {
			return // closing the response is the cancellation
		}
	}
	if len(e.requests) > 0 && e.method != methodInitialize {
		r.start(ctx, e, raw)
		return
	}
	limited, cancel := context.WithTimeout(ctx, 2*connectTimeout)
	defer cancel()
	err := r.exchange(ctx, limited, e, raw)
	if e.method == methodInitialize && len(e.open) > 0 && errors.Is(err, signin.ErrNeeded) {
		r.lobby.enter(ctx, e)
	}
	r.finish(e, err)
	if len(e.requests) == 0 && err != nil && !errors.Is(err, errUnanswered) {
		r.observer.Dropped("a notification or response did not get through: " + err.Error())
	}
	if e.method == "notifications/initialized" {
		go r.listen(ctx)
	}
}

func (r *remote) start(ctx context.Context, e *posting, raw []byte) {
	select {
	case r.slots <- struct{}{}:
	default:
		r.finish(e, fmt.Errorf("%d requests are under way already; wait for some to end", maxRequests))
		return
	}
	call, cancel := context.WithCancel(ctx)
	key := keyOf(e.requests[0])
	if e.id != nil {
		r.calls.Put(key, cancel, 1)
	}
	r.posts.Go(func() {
		defer cancel()
		if err := r.exchange(ctx, call, e, raw); call.Err() == nil {
			r.finish(e, err)
		}
		if len(e.open) > 0 {
			r.calls.Take(key)
		}
		<-r.slots
	})
}

// finish answers the requests that the server did not.
func (r *remote) finish(e *posting, cause error) {
	r.relay.recordIfRefused(context.Background(), e.id, cause)
	for key, id := range e.open {
		r.calls.Take(key)
		_ = r.output.write(transportError(id, codeInternal, cmp.Or(cause, errUnanswered))) // fails only at shutdown
	}
	clear(e.open)
}

// exchange posts raw and reads the response, for as long as call lasts.
func (r *remote) exchange(ctx, call context.Context, e *posting, raw []byte) error {
	for renewed := false; ; renewed = true {
		header := r.header()
		if header.Get(headerVersion) >= firstModernRevision {
			r.mirrors.set(header, e.summary)
		}
		reply, err := r.server.send(call, http.MethodPost, header, raw)
		if err != nil {
			return err
		}
		session := header.Get(headerSession)
		expired := reply.StatusCode == http.StatusNotFound && session != ""
		if expired && !renewed && len(e.open) > 0 {
			_ = reply.Body.Close()
			if err := r.renew(ctx, call, session); err != nil {
				return err
			}
			continue
		}
		if e.method == methodInitialize && succeeded(reply) {
			r.session.set(reply.Header.Get(headerSession))
		}
		err = r.read(e, reply)
		resumable := e.lastEvent != "" && e.version() == ""
		if len(e.open) > 0 && resumable && !errors.Is(err, errTooLarge) {
			err = r.follow(call, e, r.header())
		}
		return err
	}
}

// renew replaces a session that the server has ended or never opened, since a stdio
// client cannot know of it. The relay, and what it remembers, stay.
func (r *remote) renew(ctx, call context.Context, expired string) error {
	r.renewing.Lock()
	defer r.renewing.Unlock()
	if r.session.get() != expired {
		return nil
	}
	header, opening := r.header(), []byte(r.opening.get())
	header.Del(headerSession)
	reply, err := r.server.send(call, http.MethodPost, header, opening) //nolint:bodyclose // read closes it
	if err != nil {
		return err
	}
	e := newPosting(opening)
	e.silent = true
	if err := r.read(e, reply); len(e.open) > 0 {
		return cmp.Or(err, errUnanswered)
	}
	if e.agreed == "" {
		return errNotOpened
	}
	r.version.set(e.agreed)
	header.Set(headerVersion, e.agreed)
	if session := reply.Header.Get(headerSession); session != "" {
		header.Set(headerSession, session)
	}
	r.server.tell(call, http.MethodPost, header, []byte(`{"jsonrpc":"2.0","method":"notifications/initialized"}`))
	r.session.set(header.Get(headerSession))
	go r.listen(ctx)
	return nil
}

// listen reads what the server sends unasked. Servers need not offer that.
func (r *remote) listen(ctx context.Context) { _ = r.follow(ctx, &posting{}, r.header()) }

// follow opens a stream with GET, and again from its last event whenever it ends.
func (r *remote) follow(ctx context.Context, e *posting, header http.Header) (err error) {
	header.Del("Content-Type")
	header.Set("Accept", eventStream)
	for fruitless := 0; fruitless < maxResumes && ctx.Err() == nil; fruitless++ {
		if e.lastEvent != "" {
			header.Set(headerLastEvent, e.lastEvent)
		}
		if e.lastEvent != "" || e.delay > 0 {
			await(ctx, nil, max(cmp.Or(e.delay, resumeDelay), resumeDelay/10))
		}
		e.delay = cmp.Or(e.delay, resumeDelay)
		var reply *http.Response
		if reply, err = r.server.send(ctx, http.MethodGet, header, nil); err != nil {
			continue
		}
		if !succeeded(reply) || mediaType(reply.Header) != eventStream {
			_ = reply.Body.Close()
			return statusError(reply.StatusCode)
		}
		from := e.lastEvent
		if err = r.read(e, reply); errors.Is(err, errAnswered) || errors.Is(err, errTooLarge) {
			return err
		}
		if e.lastEvent != from || len(e.requests) == 0 {
			fruitless = -1
		}
	}
	return err
}

// read passes on the messages of a response, and closes it.
func (r *remote) read(e *posting, reply *http.Response) error {
	defer func() { _ = reply.Body.Close() }()
	if err := r.lobby.refusal(e, reply); err != nil {
		return err
	}
	return readResponse(reply, func(ev sse.Event) error {
		e.lastEvent, e.delay = cmp.Or(ev.ID, e.lastEvent), cmp.Or(ev.Retry, e.delay)
		if len(ev.Data) > 0 && (ev.Kind == "" || ev.Kind == "message") {
			r.receive(e, ev.Data)
		}
		if len(e.requests) > 0 && len(e.open) == 0 {
			drain(reply.Body)
			return errAnswered
		}
		return nil
	}, func(body []byte) error {
		if mayBeMessage(body) {
			if !succeeded(reply) {
				body = addressed(e, body)
			}
			r.receive(e, body)
		} else if len(body) > 0 && succeeded(reply) {
			return errNotMCP
		}
		return statusError(reply.StatusCode)
	})
}

// addressed gives an error without an id that of the one request which it refuses. Servers
// answer so to a revision that they do not know, and a stdio client could not place it.
func addressed(e *posting, body []byte) []byte {
	if e.id == nil || len(e.open) != 1 {
		return body
	}
	m, err := parseMessage(body, jsonx.Lenient...)
	if err != nil || m.id != nil || m.failure == nil || m.method != "" {
		return body
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":%s}`, e.id, m.failure)
}

// drain gives a finished stream a moment to end, so that its connection is used again.
func drain(body io.ReadCloser) {
	timer := time.AfterFunc(50*time.Millisecond, func() { _ = body.Close() })
	defer timer.Stop()
	_, _ = io.Copy(io.Discard, body)
}

func (r *remote) receive(e *posting, raw []byte) {
	for _, id := range summarize(raw).answers {
		if e.open[keyOf(id)] == nil {
			continue
		}
		delete(e.open, keyOf(id))
		if e.method == methodInitialize {
			e.agreed = jsonx.Fields(raw).TextAt("result", "protocolVersion")
		}
		if e.silent {
			return
		}
		r.calls.Take(keyOf(id))
		r.mirrors.learn(e.method, raw)
		if e.method == methodInitialize {
			r.version.set(e.agreed)
		}
	}
	_ = r.output.write(sse.OneLine(raw)) // fails only at shutdown
}
