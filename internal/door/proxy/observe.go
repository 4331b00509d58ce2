package proxy

import (
	"context"
	"io"
	"net/http"
	"net/http/httputil"

	"github.com/vouchgate/vouchgate"
)

// observes reports whether a Guard only records. It says so in each decision, and this one is not recorded.
func observes(guard *vouchgate.Guard) bool {
	return guard.NewSession().Screen(context.Background(), "", vouchgate.Document{}).Decision.Observed
}

// tunnel carries a WebSocket, unchecked.
func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	carrier := httputil.ReverseProxy{
		Transport: p.transport,
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL, request.Out.Host = p.outgoing(r).URL, ""
			request.Out.Header.Del(sessionHeader)
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { p.send(w, unreachable(err)) },
	}
	carrier.ServeHTTP(w, r)
}

// watch gives the client the upstream's answer byte for byte, and checks a copy for the record.
func (a *answer) watch(w http.ResponseWriter, response *http.Response) {
	copyHeaders(w.Header(), response.Header)
	w.Header().Del("Content-Length") // so that the answer ends only once it is on record
	w.Header().Set(sessionHeader, a.conversation.id)
	w.WriteHeader(response.StatusCode)
	client := flushing{w}
	_, _ = client.Write(nil) // the client may have left
	copied := &watchedBody{Reader: io.TeeReader(response.Body, client)}

	body, err := decoded(response, copied)
	if err == nil && isStream(response) {
		_ = a.stream(io.Discard, body) // copied has the error
	} else if err == nil {
		_, err = a.plain(body, response)
	}
	if err != nil && copied.err == nil {
		_ = a.explain(err) // only for the record
	}
	if _, _ = io.Copy(io.Discard, copied); copied.err != nil {
		panic(http.ErrAbortHandler) // so that the client does not take a part for the whole
	}
}

// watchedBody remembers that one of the two connections has failed.
type watchedBody struct {
	io.Reader
	err error
}

func (b *watchedBody) Read(into []byte) (int, error) {
	n, err := b.Reader.Read(into)
	if err != nil && err != io.EOF {
		b.err = err
	}
	return n, err
}
