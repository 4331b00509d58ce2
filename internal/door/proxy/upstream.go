package proxy

import (
	"compress/gzip"
	"errors"
	"io"
	"log"
	"maps"
	"mime"
	"net/http"
	"net/http/httputil"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// sessionHeader names a conversation in the ledger. It goes no further than the proxy.
const sessionHeader = "Vouchgate-Session"

var errAnswered = errors.New("the client has its answer")

// forward sends a request to the upstream. Without check, the client gets the answer as it is.
func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, check func(*http.Response)) {
	relay := httputil.ReverseProxy{
		Transport: p.transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(request *httputil.ProxyRequest) { p.address(request, check != nil) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if !errors.Is(err, errAnswered) && r.Context().Err() == nil {
				p.send(w, r, refuse(rule.ProxyUnreachable, "the upstream did not answer: %v", err))
			}
		},
	}
	if check != nil {
		relay.ModifyResponse = func(response *http.Response) error {
			defer func() { _ = response.Body.Close() }() // only read
			check(response)
			return errAnswered
		}
	}
	relay.ServeHTTP(w, r)
}

// address makes a request the upstream's. Of its URL, only the path and query come from the client.
func (p *Proxy) address(request *httputil.ProxyRequest, checked bool) {
	in, out, target := request.In, request.Out, *p.Upstream
	base := strings.TrimSuffix(target.Path, "/")
	if version, _, _ := strings.Cut(strings.TrimPrefix(in.URL.Path, "/"), "/"); isVersion(version) { // both may have it
		base = strings.TrimSuffix(base, "/"+version)
	}
	target.Path, target.RawPath = base+in.URL.Path, base+in.URL.EscapedPath()
	target.RawQuery = strings.Trim(target.RawQuery+"&"+in.URL.RawQuery, "&")
	out.URL, out.Host = &target, ""
	for name, values := range in.Header {
		if name == "Forwarded" || strings.HasPrefix(name, "X-Forwarded-") { // which the library drops
			out.Header[name] = values
		}
	}
	out.Header.Del(sessionHeader)
	out.Header.Del("Expect")
	if !upgrades(in) { // an offer of h2c would open a tunnel
		out.Header.Del("Upgrade")
		out.Header.Del("Connection")
	}
	if checked {
		out.Header.Set("Accept-Encoding", "identity")
		out.Body = in.Body // unwrapped, the transport sees that it is in memory, and sends it with the headers
	}
}

type flushing struct{ http.ResponseWriter }

func (f flushing) Write(data []byte) (int, error) {
	n, err := f.ResponseWriter.Write(data)
	return n, errors.Join(err, http.NewResponseController(f.ResponseWriter).Flush())
}

// exchange sends a request that was admitted, and checks its answer.
func (p *Proxy) exchange(w http.ResponseWriter, r *http.Request, q *request) {
	p.forward(w, r, func(response *http.Response) {
		p.noteRejection(r.Context(), q, response)
		a := p.newAnswer(r.Context(), q)
		q.answer = a
		defer a.closeTexts()
		if p.Guard.Observing() {
			a.watch(w, response)
		} else if err := a.deliver(w, response); err != nil && r.Context().Err() == nil {
			p.send(w, r, a.explain(err))
		}
	})
}

// deliver returns an error only if the client has had nothing.
func (a *answer) deliver(w http.ResponseWriter, response *http.Response) error {
	body, err := decoded(response, response.Body)
	if err != nil {
		return err
	}
	stale := []string{"Content-Encoding", "Etag", "Content-Md5"}
	if f := a.request.api.framingOf(response); f != nil {
		a.begin(w, response, stale...)
		client := &streamClient{ResponseWriter: w, upstream: body, unsent: true}
		if err := a.stream(client, client, f, client.flush); errors.Join(err, client.flush()) != nil {
			panic(http.ErrAbortHandler) // as the upstream did
		}
		return nil
	}
	whole, err := a.plain(body, response)
	if err == nil {
		a.begin(w, response, stale...)
		_, _ = w.Write(whole) // the client may have left
	}
	return err
}

// watch gives the client the upstream's answer byte for byte, and checks a copy for the record.
func (a *answer) watch(w http.ResponseWriter, response *http.Response) {
	a.begin(w, response)
	client := flushing{w}
	_, _ = client.Write(nil) // the client may have left
	copied := io.TeeReader(response.Body, client)

	body, err := decoded(response, copied)
	if f := a.request.api.framingOf(response); err == nil && f != nil {
		_ = a.stream(io.Discard, body, f, func() error { return nil }) // a connection that has failed fails again below
	} else if err == nil {
		_, err = a.plain(body, response)
	}
	if err != nil {
		_ = a.explain(err) // only for the record
	}
	if _, err := io.Copy(io.Discard, copied); err != nil {
		panic(http.ErrAbortHandler) // so that the client does not take a part for the whole
	}
}

// begin gives no length, so that even an unchanged answer ends only once it is on record.
func (a *answer) begin(w http.ResponseWriter, response *http.Response, staleHeaders ...string) {
	maps.Copy(w.Header(), response.Header)
	for _, name := range append(staleHeaders, "Content-Length") {
		w.Header().Del(name)
	}
	w.Header().Set(sessionHeader, a.conversation.id)
	w.WriteHeader(response.StatusCode)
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

func (a *answer) plain(from io.Reader, response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(from, maxBody+1))
	if err != nil {
		return nil, refuse(rule.ProxyUnreachable, "the upstream's answer broke off: %v", err)
	} else if err := checkSize(body); err != nil {
		return nil, err
	}
	a.countReceived(len(body))
	if isError(response) {
		return a.sweepError(body), a.Err()
	}
	o := a.Watch(jsonx.ParseShallow(body))
	if o.Get("error") == nil && a.request.api.output != "" {
		o.Require(a.request.api.output)
	}
	a.request.api.filter(a, o)
	if a.changed {
		body = o.Bytes()
	}
	a.Open(body) // a key may be repeated only in the arguments of a call that was removed for it
	if err := a.Err(); err != nil {
		return nil, err
	}
	return a.keepPlain(a.sweepWhole(body)), a.Err()
}

// explain records why an answer was withheld.
func (a *answer) explain(err error) *refusal {
	r, explained := errors.AsType[*refusal](err)
	if !explained {
		r = refuse(rule.ProxyBadAnswer, "the upstream's answer cannot be checked: %v", err)
		a.conversation.session.Refuse(a.ctx, decision.StageOutput, string(r.rule), r.message)
	}
	return r
}
