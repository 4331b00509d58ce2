package modelproxy

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
)

// sessionHeader names a conversation in the ledger. It goes no further than the proxy.
const sessionHeader = "Vouchgate-Session"

var hopHeaders = []string{"Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade"}

func copyHeaders(to, from http.Header) {
	for name, values := range from {
		to[name] = values
	}
	for _, listed := range from["Connection"] {
		for name := range strings.SplitSeq(listed, ",") {
			to.Del(strings.TrimSpace(name))
		}
	}
	for _, name := range hopHeaders {
		delete(to, name)
	}
}

// outgoing returns the request for the upstream. Only its path and query come from the client.
func (p *Proxy) outgoing(r *http.Request) *http.Request {
	target := *p.Upstream
	base := strings.TrimSuffix(target.Path, "/")
	if strings.HasPrefix(r.URL.Path, "/v1/") { // both may end in the version
		base = strings.TrimSuffix(base, "/v1")
	}
	target.Path, target.RawPath = base+r.URL.Path, base+r.URL.EscapedPath()
	target.RawQuery = strings.Trim(target.RawQuery+"&"+r.URL.RawQuery, "&")
	out := &http.Request{Method: r.Method, URL: &target, Header: make(http.Header, len(r.Header)), Body: r.Body, GetBody: r.GetBody, ContentLength: r.ContentLength}
	if r.ContentLength == 0 {
		out.Body = nil
	}
	out.Header["User-Agent"] = []string{""} // or net/http would add its own
	copyHeaders(out.Header, r.Header)
	delete(out.Header, sessionHeader)
	delete(out.Header, "Expect")
	return out.WithContext(r.Context())
}

// ask returns nil once it has told the client why there is no answer.
func (p *Proxy) ask(w http.ResponseWriter, out *http.Request) *http.Response {
	response, err := p.transport.RoundTrip(out)
	if err != nil && out.Context().Err() == nil {
		p.send(w, badGateway(ruleUnreachable, "the upstream did not answer: %v", err))
	}
	return response
}

func (p *Proxy) passOn(w http.ResponseWriter, r *http.Request) {
	if response := p.ask(w, p.outgoing(r)); response != nil {
		defer func() { _ = response.Body.Close() }() // only read
		relay(w, response)
	}
}

func relay(w http.ResponseWriter, response *http.Response) {
	copyHeaders(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	if _, err := io.Copy(flushing{w}, response.Body); err != nil {
		panic(http.ErrAbortHandler) // so that the client does not take a part for the whole
	}
}

type flushing struct{ http.ResponseWriter }

func (f flushing) Write(data []byte) (int, error) {
	n, err := f.ResponseWriter.Write(data)
	return n, errors.Join(err, http.NewResponseController(f.ResponseWriter).Flush())
}

// exchange sends a request that was admitted, and checks its answer.
func (p *Proxy) exchange(w http.ResponseWriter, r *http.Request, api api, c *conversation) {
	out := p.outgoing(r)
	out.Header.Set("Accept-Encoding", "identity")
	response := p.ask(w, out)
	if response == nil {
		return
	}
	defer func() { _ = response.Body.Close() }() // only read
	if response.StatusCode >= http.StatusBadRequest {
		relay(w, response)
		return
	}
	// What was shown is recorded even if the client has left.
	a := &answer{Proxy: p, ctx: context.WithoutCancel(r.Context()), conversation: c, texts: map[string]*text{}}
	defer a.closeTexts()
	body, err := decoded(response)
	if mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); err == nil && mediaType == "text/event-stream" {
		a.begin(w, response)
		a.stream(w, body, api)
		return
	}
	var whole []byte
	if err == nil {
		whole, err = a.plain(body, response.ContentLength, api)
	}
	if err != nil && r.Context().Err() == nil {
		p.send(w, a.explain(err))
	} else if err == nil {
		a.begin(w, response)
		_, _ = w.Write(whole) // the client may have left
	}
}

func decoded(response *http.Response) (io.Reader, error) {
	switch encoding := strings.ToLower(response.Header.Get("Content-Encoding")); {
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, errors.New("it is a redirect, which would lead the client round the proxy: give --upstream the final address")
	case encoding == "gzip":
		return gzip.NewReader(response.Body)
	case encoding != "" && encoding != "identity":
		return nil, errors.New("it is compressed in a way that was not asked for")
	}
	return response.Body, nil
}

func (a *answer) begin(w http.ResponseWriter, response *http.Response) {
	copyHeaders(w.Header(), response.Header)
	for _, stale := range []string{"Content-Length", "Content-Encoding", "Etag", "Content-Md5"} {
		delete(w.Header(), stale)
	}
	w.Header().Set(sessionHeader, a.conversation.id)
	w.WriteHeader(response.StatusCode)
}

func (a *answer) plain(from io.Reader, expected int64, api api) ([]byte, error) {
	body, err := readAll(from, expected)
	if err != nil && !errors.Is(err, errTooLarge) {
		return nil, badGateway(ruleUnreachable, "the upstream's answer broke off: %v", err)
	} else if err != nil {
		return nil, err
	}
	o := a.root(body)
	if api.filter(a, o); a.err() != nil || !a.changed {
		return body, a.err()
	}
	return o.Bytes(), nil
}

// explain records why an answer was withheld.
func (a *answer) explain(err error) *refusal {
	r, explained := errors.AsType[*refusal](err)
	if !explained {
		r = badGateway("proxy.bad-answer", "the upstream's answer cannot be checked: %v", err)
		a.conversation.session.Refuse(a.ctx, decision.StageOutput, r.rule, r.message)
	}
	return r
}
