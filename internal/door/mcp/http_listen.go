package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/vouchgate/vouchgate/internal/door/httpguard"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// Path is the one path that a Listener serves.
const Path = "/mcp"

const transferTimeout = 2 * time.Minute // to read one request, or to write one message

// Listener serves clients over Streamable HTTP, each with a relay of its own.
type Listener struct {
	// NewRelay returns a relay, and what to call when it is no longer used.
	NewRelay func() (relay *Relay, release func(), err error)
	// The server is Endpoint or else Command, which is started for each client
	// and writes its standard error to Log.
	Endpoint    *Endpoint
	Command     []string
	Log         io.Writer
	Access      httpguard.Access
	MaxSessions int
	IdleTimeout time.Duration
	// Users, unless nil, are the only users of this machine who are served.
	Users httpguard.Users

	recorder *Relay
	table    *conversations
	slots    chan struct{}
	room     httpguard.Room
}

// Serve answers on socket until ctx is done. It returns once every server that
// it started is gone, with its descendants.
func (l *Listener) Serve(ctx context.Context, socket net.Listener) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	recorder, release, err := l.NewRelay()
	if err != nil {
		return errors.Join(err, socket.Close())
	}
	defer release()
	defer recorder.recordFaultsLeftOut(context.WithoutCancel(ctx))
	l.recorder = recorder
	l.slots = make(chan struct{}, maxRequests)
	l.table = &conversations{
		newRelay: l.newClientRelay,
		limit:    l.MaxSessions, idle: l.IdleTimeout,
		byKey: make(map[conversationKey]*conversation), forgotten: make(map[conversationKey]bool),
	}
	server := &http.Server{
		Handler:           http.HandlerFunc(l.handle),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ConnContext:       l.Users.NotePeer,
		ReadHeaderTimeout: connectTimeout,
		IdleTimeout:       transferTimeout,
		MaxHeaderBytes:    maxHeaders,
		ErrorLog:          log.New(l.Log, "vouchgate: ", 0),
	}
	swept := background(func() {
		for !await(ctx, ctx.Done(), min(l.IdleTimeout, time.Minute)) {
			l.table.sweep()
		}
	})
	_, err = httpguard.Serve(ctx, server, socket, exitGrace)
	cancel()
	<-swept
	l.table.close()
	return err
}

func (l *Listener) newClientRelay() (*Relay, func(), error) {
	relay, release, err := l.NewRelay()
	if err == nil {
		relay.faults = l.recorder.faults
	}
	return relay, release, err
}

func (l *Listener) handle(w http.ResponseWriter, r *http.Request) {
	x := &exchange{w: w, request: r, recorder: l.recorder}
	defer x.close()
	if status, err := l.admit(w.Header(), r); err != nil {
		x.refuse(status, nil, codeInvalid, err)
		return
	}
	if r.Method == http.MethodOptions {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	body, release, ok := x.readRequest(&l.room)
	defer release()
	if !ok {
		return
	}
	// Only a whole request takes a slot, or stalled senders could hold them all.
	select {
	case l.slots <- struct{}{}:
		defer func() { <-l.slots }()
	default:
		x.refuse(http.StatusServiceUnavailable, nil, codeInternal, fmt.Errorf("%d requests are under way already; try again later", maxRequests))
		return
	}
	x.summary = summarize(body)
	x.modern = x.version() != "" || r.Header.Get(headerVersion) >= firstModernRevision
	if status, err := l.join(x); err != nil {
		x.refuse(status, x.id, codeInvalid, err)
		return
	}
	defer func() { l.table.leave(x.conversation) }()
	switch {
	case r.Method == http.MethodPost:
		l.post(x, body)
	case l.Endpoint != nil:
		l.proxy(x, nil)
	case r.Method == http.MethodGet:
		l.watchChild(x)
	default:
		l.table.end(x.conversation)
		w.WriteHeader(http.StatusNoContent)
	}
}

// admit refuses a request for what can be seen without its body.
func (l *Listener) admit(reply http.Header, r *http.Request) (int, error) {
	if err := l.Access.Check(reply, r); err != nil {
		return http.StatusForbidden, err
	}
	if err := l.Users.Check(r); err != nil {
		return http.StatusForbidden, err
	}
	if reply.Get("Access-Control-Allow-Origin") != "" {
		reply.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
		reply.Set("Access-Control-Expose-Headers", headerSession+", WWW-Authenticate")
		reply["Access-Control-Allow-Headers"] = r.Header.Values("Access-Control-Request-Headers")
	}
	if r.URL.RequestURI() != Path {
		return http.StatusNotFound, errors.New("the gateway serves Streamable HTTP at " + Path + " alone, with no query; the old HTTP+SSE transport is not supported")
	}
	if !slices.Contains([]string{http.MethodPost, http.MethodGet, http.MethodDelete, http.MethodOptions}, r.Method) {
		reply.Set("Allow", "GET, POST, DELETE")
		return http.StatusMethodNotAllowed, errors.New("use POST, GET or DELETE")
	}
	if len(r.Header.Values(headerSession)) > 1 {
		return http.StatusBadRequest, errors.New("the header " + headerSession + " is repeated")
	}
	err := checkEncoding(r.Header)
	if err == nil && r.Method == http.MethodPost && mediaType(r.Header) != "application/json" {
		err = errors.New("its Content-Type must be application/json")
	}
	if err != nil {
		return http.StatusUnsupportedMediaType, fmt.Errorf("the request was not passed on: %w", err)
	}
	return 0, nil
}

// join finds the conversation that a request belongs to, or starts it.
func (l *Listener) join(x *exchange) (status int, err error) {
	header := x.request.Header
	x.session = header.Get(headerSession)
	if x.session != "" {
		x.conversation, err = l.table.enter(keyFor(header, x.session), false)
		if err == nil {
			return 0, nil
		}
		if !x.modern {
			return http.StatusNotFound, err
		}
		// This era ignores the header, and the id may be another client's.
		x.session = ""
		header.Del(headerSession)
	}
	x.opens = x.method == methodInitialize && !x.modern
	switch {
	case x.opens:
		x.session = rand.Text() // until a server over HTTP names its own
	case l.Endpoint != nil:
	case x.request.Method != http.MethodPost:
		x.w.Header().Set("Allow", "POST")
		return http.StatusMethodNotAllowed, errors.New("start with a POST; the old HTTP+SSE transport is not supported")
	case !x.modern:
		return http.StatusBadRequest, errors.New("the header " + headerSession + " is missing; start a session with initialize")
	}
	x.conversation, err = l.table.enter(keyFor(header, x.session), true)
	if errors.Is(err, errForgotten) {
		return http.StatusGone, err
	}
	return http.StatusServiceUnavailable, err
}

func (l *Listener) post(x *exchange, body []byte) {
	// A server over HTTP insists on the headers itself, if its revision has them.
	required := x.modern && l.Endpoint == nil && x.id != nil
	if required && x.version() == "" {
		x.refuse(http.StatusBadRequest, x.id, codeParams, errors.New("the request's _meta must name the protocol version, as its header does"))
		return
	}
	if err := x.conversation.mirrors.check(x.request.Header, x.summary, required); err != nil {
		x.refuse(http.StatusBadRequest, x.id, codeMismatch, err)
		return
	}
	if x.session == "" && x.id != nil && x.method != "" {
		// Clients without a session may share a conversation and count alike, so an id that is taken gets a stand-in.
		_, taken := x.conversation.ids.LoadOrStore(keyOf(x.id), true)
		if !taken {
			defer x.conversation.ids.Delete(keyOf(x.id))
		}
		if taken || x.conversation.abandoned.Load() {
			x.standIn = jsonx.Encode("vouchgate-" + rand.Text())
			body = jsonx.Replace(body, "id", x.standIn)
		}
	}
	l.carryOut(x, x.conversation.relay.FromClient(x.deciding(), body))
}

// carryOut delivers a verdict on the client's message, and returns when all of
// it is answered.
func (l *Listener) carryOut(x *exchange, v Verdict) {
	if len(v.Held) > 0 || v.Forward != nil && v.Reply != nil {
		x.startStream() // the answer comes in several parts
	}
	if v.Reply != nil {
		status := http.StatusOK
		if jsonx.Fields(v.Reply).At("id").Kind() == 'n' {
			status = http.StatusBadRequest
		}
		x.send(status, v.Reply)
	}
	var held sync.WaitGroup
	for _, h := range v.Held {
		x.send(http.StatusOK, h.Question)
		held.Go(func() {
			notice, outcome := h.Wait(x.request.Context())
			x.send(http.StatusOK, notice)
			l.carryOut(x, outcome)
		})
	}
	switch {
	case v.Forward != nil && l.Endpoint != nil:
		l.proxy(x, v.Forward)
	case v.Forward != nil:
		l.askChild(x, v.Forward)
	}
	held.Wait()
	x.begin(http.StatusAccepted, nil)
}
