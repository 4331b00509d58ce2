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

	"github.com/vouchgate/vouchgate"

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
	requests := openParcel(body).requests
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
	if succeeded(reply) || x.modern && (reply.StatusCode == http.StatusBadRequest || reply.StatusCode == http.StatusNotFound) {
		l.table.accept(x.conversation)
	}
	if x.session != "" && (reply.StatusCode == http.StatusNotFound && !x.modern || x.request.Method == http.MethodDelete && succeeded(reply)) {
		l.table.end(x.conversation)
	}

	if mediaType(reply.Header) == eventStream {
		var resumable bool
		if resumable, err = l.proxyEvents(x, reply); resumable && !errors.Is(err, errTooLarge) {
			return // the answers may come on another stream
		}
	} else {
		err = l.proxyBody(x, reply, len(requests) > 0 || x.request.Method == http.MethodGet)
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
	if x.session = session; err != nil || c == x.conversation {
		return err
	}
	l.table.leave(x.conversation)
	x.conversation = c
	if c.relay.FromClient(x.deciding(), initialize).Forward == nil {
		return errors.New("another client with this credential is using the request's id; try again")
	}
	return nil
}

func (l *Listener) proxyBody(x *exchange, reply *http.Response, wantsMessage bool) error {
	body, err := readBody(reply.Body)
	switch {
	case err != nil:
		return unreadableResponse(err)
	case mayBeMessage(body):
		if body = l.judge(x, body); body == nil {
			return nil
		}
		x.sendAs(reply.StatusCode, passedHeaders(reply.Header), body)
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
	if succeeded(reply) || text == "" || reply.StatusCode == http.StatusMethodNotAllowed && x.request.Method != http.MethodPost {
		return
	}
	for _, name := range slices.AppendSeq(slices.Clone(credentialHeaders), maps.Keys(l.Endpoint.header)) {
		for _, value := range reply.Request.Header.Values(name) {
			if words := strings.Fields(value); len(words) > 0 && len(words[len(words)-1]) >= minCredential {
				text = strings.ReplaceAll(text, words[len(words)-1], "[credential]")
			}
		}
	}
	x.conversation.relay.session.AddContext(vouchgate.Document{Text: text, Source: "mcp:http"})
}

// proxyEvents passes on a stream, and reports whether the client can resume it.
func (l *Listener) proxyEvents(x *exchange, reply *http.Response) (resumable bool, err error) {
	x.begin(reply.StatusCode, passedHeaders(reply.Header))
	err = readEvents(reply.Body, func(e sse.Event) error {
		if e.Kind == "endpoint" {
			x.refuse(http.StatusBadGateway, nil, codeInternal, errOldTransport)
			return errOldTransport
		}
		resumable = resumable || e.ID != "" && x.session != ""
		out := e.Raw
		if len(e.Data) > 0 {
			forward := l.judge(x, e.Data)
			if e.ID != "" && x.session != "" {
				forward = x.conversation.replay(e, forward)
			}
			if !bytes.Equal(forward, e.Data) {
				out = e.Carrying(forward)
			}
		}
		x.write(out)
		return nil
	})
	if err != nil {
		err = unreadableResponse(err)
	}
	return resumable, err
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
	x.learn(v.Forward)
	return v.Forward
}

// learn notes which arguments the tools in an answer repeat in headers.
func (x *exchange) learn(raw []byte) {
	if x.method == "tools/list" {
		x.conversation.mirrors.learn(raw)
	}
}

// replay remembers what the relay made of an event. The relay passes an answer
// only once, so a client that lost it and resumes gets the same outcome from here.
func (c *conversation) replay(e sse.Event, forward []byte) []byte {
	digest := sha256.Sum256(e.Data)
	c.mu.Lock()
	defer c.mu.Unlock()
	earlier, seen := c.passed.values[digest]
	switch {
	case forward == nil && seen && earlier == nil:
		return e.Data
	case forward == nil:
		return earlier
	case bytes.Equal(forward, e.Data):
		c.passed.put(digest, nil)
	case len(forward) <= maxReplayed:
		c.passed.put(digest, forward)
	default:
		delete(c.passed.values, digest)
	}
	return forward
}
