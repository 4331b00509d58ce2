// Package proxy guards an application by standing in for its model's API. It
// translates requests and answers into calls on a Guard, and decides nothing.
package proxy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/door/httpguard"
	"github.com/vouchgate/vouchgate/internal/state/histories"
	"github.com/vouchgate/vouchgate/internal/state/lru"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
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

	itemMemory, conversationMemory, toolListMemory = 128 << 20, 256 << 20, 4 << 20
)

// Config is what a [Proxy] runs on.
type Config struct {
	Guard *vouchgate.Guard
	// HostGuards has, by the name of each of [HostProfiles], a Guard like that with the profile added.
	HostGuards map[string]*vouchgate.Guard
	Upstream   *url.URL
	Access     httpguard.Access
	// Canary is planted in the system prompt. The Guard must look for it.
	Canary string
	// UntrustedTags mark outside text in a message, beside "untrusted".
	UntrustedTags []string
	// ProviderTools are the starts of the types of the tools that the provider may run.
	ProviderTools []string
	// Fields are fields of a request or a message that carry no history and no tools.
	Fields []string
	// Pass holds the starts of paths that are passed on unchecked.
	Pass []string
	// Histories has the conversations that the provider stores. The default is kept in memory.
	Histories *histories.Store
	// Notify is told of each refusal, in words that quote no request.
	Notify func(line string)
}

// Proxy is an [http.Handler].
type Proxy struct {
	Config
	transport http.RoundTripper
	// A checked request takes one of slots once it is whole, so stalled senders hold none.
	// Others are passed on as they arrive, and have passingSlots.
	slots, passingSlots chan struct{}
	room                httpguard.Room
	canaryLetters       string

	// These only save work: an empty cache gives the same verdicts.
	items         *lru.Cache[itemKey, item]
	conversations *lru.Cache[digest, *conversation]
	toolLists     *lru.Cache[digest, []vouchgate.Tool]
	// passed is no such cache: what it has forgotten is judged by the request alone.
	passed *passed
}

// New returns a Proxy. It contacts nothing but the upstream, not even a proxy that the
// environment names.
func New(config Config) *Proxy {
	const connectTimeout, idleTimeout = 30 * time.Second, 90 * time.Second
	if config.Histories == nil {
		config.Histories = histories.InMemory()
	}
	return &Proxy{
		Config: config, slots: make(chan struct{}, maxRequests), passingSlots: make(chan struct{}, maxRequests),
		canaryLetters: lettersOf(config.Canary),
		transport: &http.Transport{
			DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, TLSHandshakeTimeout: connectTimeout,
			ForceAttemptHTTP2: true, DisableCompression: true, MaxIdleConnsPerHost: maxRequests / 4, IdleConnTimeout: idleTimeout,
		},
		items: lru.New[itemKey, item](itemMemory), conversations: lru.New[digest, *conversation](conversationMemory),
		toolLists: lru.New[digest, []vouchgate.Tool](toolListMemory), passed: newPassed(),
	}
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := p.Access.Check(http.Header{}, r); err != nil {
		p.send(w, r, refuse(rule.ProxyForbidden, "%v", err))
		return
	}
	api, refused := p.route(r)
	guard := p.guard
	if refused != nil && changesList(r) { // unless --pass lets it through
		api, refused, guard = apis["/responses"], nil, p.changeList
	}
	var body []byte
	if api != nil {
		var release func()
		body, release, refused = p.readBody(w, r)
		defer release()
		r = r.WithContext(r.Context())
		r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), r.Body)) // for observe mode, which passes on what is refused
	}
	slots, isChecked := p.passingSlots, api != nil && refused == nil
	if isChecked {
		slots = p.slots
	}
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	default:
		p.send(w, r, refuse(rule.ProxyBusy, "%d requests are under way already: try again", maxRequests))
		return
	}
	if isChecked {
		guard(w, r, &request{api: api}, body)
	} else {
		p.refuseOrPassOn(w, r, refused)
	}
}

// refuseOrPassOn records a refusal. Without one, and in observe mode if it can, the request goes on unchecked.
func (p *Proxy) refuseOrPassOn(w http.ResponseWriter, r *http.Request, refused *refusal) {
	if p.enforced(r.Context(), refused) {
		p.send(w, r, refused)
	} else {
		p.forward(w, r, nil)
	}
}

func (p *Proxy) guard(w http.ResponseWriter, r *http.Request, q *request, body []byte) {
	plain, release, refused := p.unpack(r, body)
	defer release()
	var forward []byte
	if refused == nil {
		forward, refused = p.admit(r, q, plain)
	}
	if q.conversation != nil {
		defer p.keep(q.conversation)
	}
	switch {
	case refused != nil:
		p.refuseOrPassOn(w, withBody(r, body), refused)
	case q.expectsStructure() && !p.Guard.Observing():
		p.exchangeStructured(w, withBody(uncompressed(r), forward), q, plain)
	default:
		p.exchange(w, withUnpackedBody(r, body, plain, forward), q)
	}
}

func withBody(r *http.Request, body []byte) *http.Request {
	r = r.WithContext(r.Context())
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	r.Body, _ = r.GetBody()
	r.ContentLength = int64(len(body))
	return r
}

var byteOrderMark = []byte("\ufeff")

// checkSize leaves a fault in the syntax to whoever parses the body.
func checkSize(body []byte) error {
	if len(body) > maxBody {
		return fmt.Errorf("it is over %d MiB", maxBody>>20)
	}
	if len(body) <= maxTokens {
		return nil
	}
	in := jsontext.NewDecoder(bytes.NewBuffer(bytes.TrimPrefix(body, byteOrderMark)), jsonx.Lenient...)
	for range maxTokens + 1 {
		if _, err := in.ReadToken(); err != nil {
			return nil //nolint:nilerr // it has ended, or is no JSON
		}
	}
	return fmt.Errorf("it has over %d keys, values and brackets", maxTokens)
}

// readBody returns what it has read, also with a refusal. It takes room until release.
func (p *Proxy) readBody(w http.ResponseWriter, r *http.Request) (body []byte, release func(), refused *refusal) {
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(bodyTimeout)) // a test's recorder has none
	body, release, err := p.room.Receive("", io.LimitReader(r.Body, maxBody+1))
	_ = connection.SetReadDeadline(time.Time{}) // or it would cancel a long answer
	if errors.Is(err, httpguard.ErrNoRoom) {
		return nil, release, &refusal{status: http.StatusServiceUnavailable, rule: rule.ProxyBusy, message: err.Error(), final: true}
	}
	if err != nil {
		return nil, release, &refusal{status: http.StatusBadRequest, rule: rule.ProxyBadRequest, message: "the request did not arrive whole", final: true}
	}
	if err := checkSize(body); err != nil {
		return body, release, tooLarge(err)
	}
	return body, release, nil
}
