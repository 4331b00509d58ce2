package proxy

import (
	"compress/gzip"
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

func unreachable(err error) *refusal {
	return badGateway(ruleUnreachable, "the upstream did not answer: %v", err)
}

// ask returns nil once it has told the client why there is no answer.
func (p *Proxy) ask(w http.ResponseWriter, out *http.Request) *http.Response {
	response, err := p.transport.RoundTrip(out)
	if err != nil && out.Context().Err() == nil {
		p.send(w, unreachable(err))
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
func (p *Proxy) exchange(w http.ResponseWriter, r *http.Request, q *request) {
	out := p.outgoing(r)
	out.Header.Set("Accept-Encoding", "identity")
	response := p.ask(w, out)
	if response == nil {
		return
	}
	defer func() { _ = response.Body.Close() }() // only read
	a := p.newAnswer(r.Context(), q)
	defer a.closeTexts()
	if p.observing {
		a.watch(w, response)
		return
	}
	body, err := decoded(response, response.Body)
	if err == nil && isStream(response) {
		a.begin(w, response)
		if a.stream(flushing{w}, body) != nil {
			panic(http.ErrAbortHandler) // as the upstream did
		}
		return
	}
	var whole []byte
	if err == nil {
		whole, err = a.plain(body, response)
	}
	if err != nil && r.Context().Err() == nil {
		p.send(w, a.explain(err))
	} else if err == nil {
		a.begin(w, response)
		_, _ = w.Write(whole) // the client may have left
	}
}

func isError(response *http.Response) bool { return response.StatusCode >= http.StatusBadRequest }

func isStream(response *http.Response) bool {
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return mediaType == "text/event-stream" && !isError(response)
}

func decoded(response *http.Response, body io.Reader) (io.Reader, error) {
	switch encoding := strings.ToLower(response.Header.Get("Content-Encoding")); {
	case response.StatusCode >= http.StatusMultipleChoices && !isError(response):
		return nil, errors.New("it is a redirect, which would lead the client round the proxy: give --upstream the final address")
	case encoding == "gzip":
		return gzip.NewReader(body)
	case encoding != "" && encoding != "identity":
		return nil, errors.New("it is compressed in a way that was not asked for")
	}
	return body, nil
}

func (a *answer) begin(w http.ResponseWriter, response *http.Response) {
	copyHeaders(w.Header(), response.Header)
	for _, stale := range []string{"Content-Length", "Content-Encoding", "Etag", "Content-Md5"} {
		delete(w.Header(), stale)
	}
	w.Header().Set(sessionHeader, a.conversation.id)
	w.WriteHeader(response.StatusCode)
}

func (a *answer) plain(from io.Reader, response *http.Response) ([]byte, error) {
	body, err := readAll(from, response.ContentLength)
	if errors.Is(err, errTooLarge) || errors.Is(err, errTooDense) {
		return nil, err
	} else if err != nil {
		return nil, badGateway(ruleUnreachable, "the upstream's answer broke off: %v", err)
	}
	if a.countReceived(len(body)); isError(response) {
		return a.sweepError(body), a.err()
	}
	o := a.root(body)
	if a.request.api.filter(a, o); a.err() != nil {
		return nil, a.err()
	} else if a.changed {
		body = o.Bytes()
	}
	return a.sweepWhole(body), a.err()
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
