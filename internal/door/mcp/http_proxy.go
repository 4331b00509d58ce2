package mcp

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

const (
	// maxReplayed bounds a message that the relay changed and that is kept for a resumed stream.
	maxReplayed = 16 << 10
	// minCredential keeps a header such as "X-Version: 2" from blanking parts of other words.
	minCredential = 8
)

// proxy passes a request on to a server over HTTP, and its response back.
func (l *Listener) proxy(x *exchange, body []byte) {
	requests := summarize(body).requests
	reply, err := l.Endpoint.send(x.request.Context(), x.request.Method, passedHeaders(x.request.Header), body)
	if err != nil {
		x.fail(http.StatusBadGateway, requests, err)
		return
	}
	defer func() { _ = reply.Body.Close() }()
	if x.opens && succeeded(reply) {
		if err := l.adoptSession(x, reply.Header.Get(headerSession), body); err != nil {
			x.refuse(http.StatusConflict, x.id, codeInternal, err)
			return
		}
	}
	notFound := reply.StatusCode == http.StatusNotFound
	answeredWithError := x.modern && (notFound || reply.StatusCode == http.StatusBadRequest)
	if succeeded(reply) || answeredWithError {
		x.conversation.accepted.Store(true)
	}
	expired, deleted := notFound && !x.modern, x.request.Method == http.MethodDelete && succeeded(reply)
	if x.session != "" && (expired || deleted) {
		l.table.end(x.conversation)
	}

	if mediaType(reply.Header) == eventStream {
		x.begin(reply.StatusCode, passedHeaders(reply.Header))
	}
	resumable := false
	err = readResponse(reply, func(e sse.Event) error {
		hasID := e.ID != "" && x.session != ""
		resumable = resumable || hasID
		l.proxyEvent(x, e, hasID)
		return nil
	}, func(body []byte) error {
		return l.proxyBody(x, reply, body, len(requests) > 0 || x.request.Method == http.MethodGet)
	})
	if errors.Is(err, errOldTransport) {
		x.send(http.StatusBadGateway, transportError(nil, codeInternal, errOldTransport))
	}
	if resumable && !errors.Is(err, errTooLarge) {
		return // the answers may come on another stream
	}
	status := http.StatusBadGateway
	if !succeeded(reply) {
		status = reply.StatusCode
	}
	x.fail(status, requests, cmp.Or(err, statusError(reply.StatusCode)))
}

// adoptSession files a new conversation under the server's session id or, if it
// gave none, under the client's credential.
func (l *Listener) adoptSession(x *exchange, session string, initialize []byte) error {
	c, err := l.table.rename(x.conversation, keyFor(x.request.Header, session))
	x.session = session
	if err != nil || c == x.conversation {
		return err
	}
	l.table.leave(x.conversation)
	x.conversation = c
	if c.relay.FromClient(x.deciding(), initialize).Forward == nil {
		return errors.New("another client with this credential is using the request's id; try again")
	}
	return nil
}

func (l *Listener) proxyBody(x *exchange, reply *http.Response, body []byte, wantsMessage bool) error {
	switch {
	case mayBeMessage(body):
		if forward := l.judge(x, body); forward != nil {
			x.sendAs(reply.StatusCode, passedHeaders(reply.Header), forward)
		}
	case wantsMessage && succeeded(reply) && len(body) > 0:
		return errNotMCP
	case x.begin(reply.StatusCode, passedHeaders(reply.Header)):
		l.trackPage(x, reply, string(body))
		x.write(body)
	}
	return nil
}

// trackPage tells the session of an error page, since clients quote those to the model.
func (l *Listener) trackPage(x *exchange, reply *http.Response, text string) {
	notOffered := reply.StatusCode == http.StatusMethodNotAllowed && x.request.Method != http.MethodPost
	if succeeded(reply) || notOffered {
		return
	}
	for _, name := range slices.AppendSeq(slices.Clone(lists().CredentialHeaders), maps.Keys(l.Endpoint.header)) {
		for _, value := range reply.Request.Header.Values(name) {
			if words := strings.Fields(value); len(words) > 0 && len(words[len(words)-1]) >= minCredential {
				text = strings.ReplaceAll(text, words[len(words)-1], "[credential]")
			}
		}
	}
	x.conversation.relay.addContext("http", text)
}

func (l *Listener) proxyEvent(x *exchange, e sse.Event, mayComeAgain bool) {
	forward := e.Data
	if len(e.Data) > 0 {
		forward = l.judge(x, e.Data)
		if mayComeAgain {
			forward = x.conversation.replay(e, forward)
		}
	}
	if bytes.Equal(forward, e.Data) {
		x.write(e.Raw)
	} else {
		x.write(e.Carrying(forward))
	}
}

// judge returns what the client gets of a server's message.
func (l *Listener) judge(x *exchange, raw []byte) []byte {
	v := x.conversation.relay.FromServer(x.deciding(), raw)
	if v.Reply != nil {
		header := passedHeaders(x.request.Header)
		for _, name := range []string{headerMethod, headerName, headerLastEvent} {
			header.Del(name)
		}
		header.Set("Content-Type", "application/json")
		header.Set("Accept", "application/json, "+eventStream)
		l.Endpoint.tell(x.request.Context(), http.MethodPost, header, v.Reply)
	}
	x.conversation.mirrors.learn(x.method, v.Forward)
	return v.Forward
}

// replay remembers what the relay made of an event. The relay passes an answer
// only once, so a client that lost it and resumes gets the same outcome from here.
func (c *conversation) replay(e sse.Event, forward []byte) []byte {
	digest := sha256.Sum256(e.Data)
	c.mu.Lock()
	defer c.mu.Unlock()
	earlier, seen := c.passed.Get(digest)
	switch {
	case forward == nil && seen && earlier == nil:
		return e.Data
	case forward == nil:
		return earlier
	case bytes.Equal(forward, e.Data):
		c.passed.Put(digest, nil, 1)
	case len(forward) <= maxReplayed:
		c.passed.Put(digest, forward, 1)
	default:
		c.passed.Take(digest)
	}
	return forward
}
