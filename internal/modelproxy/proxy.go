// Package modelproxy guards an application by standing in for its model's API. It
// translates requests and answers into calls on a Guard, and decides nothing.
package modelproxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/httpguard"
	"github.com/vouchgate/vouchgate/internal/lru"
)

const (
	// maxBody bounds a request, an answer that is not streamed, and one event of a stream.
	maxBody = 64 << 20
	// maxTokens bounds the parts of such JSON, each of which costs far more memory than bytes.
	maxTokens = 1 << 21
	// maxStream bounds all the events of a stream.
	maxStream   = 512 << 20
	maxRequests = 1024
	bodyTimeout = 2 * time.Minute

	itemMemory, toolMemory, conversationMemory = 128 << 20, 32 << 20, 256 << 20
)

// Config is what a [Proxy] runs on.
type Config struct {
	Guard    *vouchgate.Guard
	Upstream *url.URL
	Access   httpguard.Access
	// Canary is planted in the system prompt. The Guard must look for it.
	Canary string
	// UntrustedTags mark outside text in a message, beside "untrusted".
	UntrustedTags []string
	// ProviderTools are the starts of the types of the tools that the provider may run.
	ProviderTools []string
	// Pass holds the starts of paths that are passed on unchecked.
	Pass []string
	// Notify is told of each refusal, in words that quote no request.
	Notify func(line string)
}

// Proxy is an [http.Handler].
type Proxy struct {
	Config
	transport http.RoundTripper
	slots     chan struct{}
	room      httpguard.Room

	// These only save work: an empty cache gives the same verdicts.
	items         *lru.Cache[itemKey, *item]
	toolLists     *lru.Cache[digest, []vouchgate.Tool]
	conversations *lru.Cache[digest, *conversation]
}

// New returns a Proxy. It contacts nothing but the upstream, not even a proxy that the
// environment names.
func New(config Config) *Proxy {
	const connectTimeout, idleTimeout = 30 * time.Second, 90 * time.Second
	config.UntrustedTags = append([]string{"untrusted"}, config.UntrustedTags...)
	return &Proxy{
		Config: config, slots: make(chan struct{}, maxRequests),
		transport: &http.Transport{
			DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, TLSHandshakeTimeout: connectTimeout,
			ForceAttemptHTTP2: true, DisableCompression: true, MaxIdleConnsPerHost: maxRequests / 4, IdleConnTimeout: idleTimeout,
		},
		items: lru.New[itemKey, *item](itemMemory), toolLists: lru.New[digest, []vouchgate.Tool](toolMemory),
		conversations: lru.New[digest, *conversation](conversationMemory),
	}
}

// refusal is a request or an answer that does not go ahead.
type refusal struct {
	status        int
	rule, message string
	// recorded is set if a decision is on record already.
	recorded bool
}

func (r *refusal) Error() string { return r.message }

func refuse(rule, format string, args ...any) *refusal {
	return &refusal{status: http.StatusBadRequest, rule: rule, message: fmt.Sprintf(format, args...)}
}

func badGateway(rule, format string, args ...any) *refusal {
	r := refuse(rule, format, args...)
	r.status = http.StatusBadGateway
	return r
}

// body is an error as the SDKs of both providers read one.
func (r *refusal) body() []byte {
	kind := "invalid_request_error"
	if r.status >= http.StatusInternalServerError {
		kind = "api_error"
	}
	message := fmt.Sprintf("Vouchgate: %s (rule %s)", r.message, r.rule)
	return encode(object{"type": "error", "error": object{"type": kind, "code": r.rule, "param": nil, "message": message}})
}

const ruleUnreachable, ruleBusy = "proxy.unreachable", "proxy.busy"

func (p *Proxy) send(w http.ResponseWriter, r *refusal) {
	p.Notify(r.message + " (rule " + r.rule + ")")
	w.Header().Set("Content-Type", "application/json")
	if r.rule != ruleUnreachable && r.rule != ruleBusy {
		w.Header().Set("X-Should-Retry", "false")
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body()) //nolint:gosec // JSON, to a client that may have left
}

// enforced records a refusal, and reports whether it stands: in observe mode it does not.
func (p *Proxy) enforced(ctx context.Context, stage decision.Stage, r *refusal) bool {
	return r.recorded || !p.Guard.Refuse(ctx, stage, r.rule, r.message).Allowed()
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := p.Access.Check(http.Header{}, r); err != nil {
		p.send(w, &refusal{status: http.StatusForbidden, rule: "proxy.forbidden", message: err.Error()})
		return
	}
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	default:
		p.send(w, &refusal{status: http.StatusServiceUnavailable, rule: ruleBusy, message: fmt.Sprintf("%d requests are under way already: try again", maxRequests)})
		return
	}
	api, refused := p.route(r)
	switch {
	case refused != nil:
		p.enforced(r.Context(), decision.StageInput, refused) // it cannot be carried in any mode
		p.send(w, refused)
	case api == nil:
		p.passOn(w, r)
	default:
		p.guard(w, r, api)
	}
}

func (p *Proxy) guard(w http.ResponseWriter, r *http.Request, api api) {
	counted, release := p.room.Admit(r.Body)
	defer release()
	body, refused := readBody(w, r, counted)
	if refused != nil {
		p.enforced(r.Context(), decision.StageInput, refused) // it cannot be carried in any mode
		p.send(w, refused)
		return
	}
	c, forward, refused := p.admit(r, api, body)
	if c != nil {
		defer p.keep(c)
	}
	switch {
	case refused == nil:
		p.exchange(w, withBody(r, forward), api, c)
	case p.enforced(r.Context(), decision.StageInput, refused):
		p.send(w, refused)
	default:
		p.passOn(w, withBody(r, body))
	}
}

func withBody(r *http.Request, body []byte) *http.Request {
	r = r.WithContext(r.Context())
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	r.Body, _ = r.GetBody()
	r.ContentLength = int64(len(body))
	return r
}

var (
	errTooLarge = fmt.Errorf("it is over %d MiB", maxBody>>20)
	errTooDense = fmt.Errorf("it has over %d keys, values and brackets", maxTokens)
)

func readAll(from io.Reader, expected int64) ([]byte, error) {
	const mostAhead = 4 << 20 // of a length that is only claimed
	b := bytes.NewBuffer(make([]byte, 0, min(max(0, expected), mostAhead)+bytes.MinRead))
	if _, err := b.ReadFrom(io.LimitReader(from, maxBody+1)); err != nil || b.Len() > maxBody {
		return nil, cmp.Or(err, errTooLarge)
	}
	if b.Len() > maxTokens && tooDense(b.Bytes()) {
		return nil, errTooDense
	}
	return b.Bytes(), nil
}

// tooDense leaves a fault in the syntax to whoever parses the body.
func tooDense(body []byte) bool {
	in := jsontext.NewDecoder(bytes.NewBuffer(bytes.TrimPrefix(body, []byte("\ufeff"))), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for range maxTokens + 1 {
		if _, err := in.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

func readBody(w http.ResponseWriter, r *http.Request, from io.Reader) ([]byte, *refusal) {
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && !strings.EqualFold(encoding, "identity") {
		return nil, refuse(ruleBadRequest, "the request is compressed: switch that off in the client")
	}
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(bodyTimeout)) // a test's recorder has none
	body, err := readAll(from, r.ContentLength)
	_ = connection.SetReadDeadline(time.Time{}) // or it would cancel a long answer
	if errors.Is(err, httpguard.ErrNoRoom) {
		return nil, &refusal{status: http.StatusServiceUnavailable, rule: ruleBusy, message: err.Error()}
	}
	if errors.Is(err, errTooLarge) || errors.Is(err, errTooDense) {
		return nil, &refusal{status: http.StatusRequestEntityTooLarge, rule: "limit.size", message: "the request cannot be checked, since " + err.Error() + ": send less"}
	} else if err != nil {
		return nil, refuse(ruleBadRequest, "the request did not arrive whole")
	}
	return bytes.TrimPrefix(body, []byte("\ufeff")), nil
}
