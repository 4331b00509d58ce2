package mcp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/internal/door/signin"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

const (
	headerSession   = "Mcp-Session-Id"
	headerLastEvent = "Last-Event-Id"

	eventStream = "text/event-stream"

	maxHeaders     = 1 << 20
	connectTimeout = 30 * time.Second
)

var (
	byteOrderMark = []byte("\ufeff")

	errOldTransport = errors.New("the server speaks the old HTTP+SSE transport; give --url its Streamable HTTP address, which often ends in /mcp")
	errUnanswered   = errors.New("the server's response ended before it answered")
	errNotMCP       = errors.New("the server's response is not an MCP message; check --url")
)

// Endpoint is a server that speaks Streamable HTTP. Nothing else is contacted on its behalf,
// but for the issuer of a sign-in: no proxy, and no address that it redirects to.
type Endpoint struct {
	// Account, unless it is nil, supplies the token for a client that sends no credential.
	Account *signin.Account

	url       string
	header    http.Header
	transport *http.Transport
}

// NewEndpoint returns the server at address. Every request to it carries header.
func NewEndpoint(address string, header http.Header) (*Endpoint, error) {
	// An address can hold a key, so no message repeats it.
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("it must be a full address, such as https://example.com/mcp")
	case u.User != nil:
		return nil, errors.New("it must hold no user or password; send those with --header")
	}
	return &Endpoint{url: address, header: header, transport: &http.Transport{
		DialContext:            (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout:    connectTimeout,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxIdleConnsPerHost:    64,
		IdleConnTimeout:        time.Minute,
		MaxResponseHeaderBytes: maxHeaders,
	}}, nil
}

// send makes one request, and fails on a response that could not be checked.
func (e *Endpoint) send(ctx context.Context, method string, header http.Header, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, e.url, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the request could not be made; check --url")
	}
	maps.Copy(request.Header, header)
	maps.Copy(request.Header, e.header)
	request.Header.Set("Accept-Encoding", "identity")
	reply, err := e.roundTrip(request, header)
	if err != nil {
		return nil, err
	}
	err = notPassedOn(checkEncoding(reply.Header))
	if reply.StatusCode < 200 || reply.StatusCode/100 == 3 {
		err = fmt.Errorf("the server redirects (status %d), which is not followed; give --url the final address", reply.StatusCode)
	}
	if err != nil {
		_ = reply.Body.Close()
		return nil, refusedResponseError{err}
	}
	return reply, nil
}

func (e *Endpoint) roundTrip(request *http.Request, fromClient http.Header) (*http.Response, error) {
	isSent := func(name string) bool { return fromClient.Get(name) != "" }
	if e.Account != nil && !slices.ContainsFunc(lists().CredentialHeaders, isSent) {
		return e.Account.Send(e.transport, request)
	}
	reply, err := e.transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("the server could not be reached: %w", err)
	}
	return reply, nil
}

// tell makes a request whose response is of no use to anyone.
func (e *Endpoint) tell(ctx context.Context, method string, header http.Header, body []byte) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), exitGrace)
	defer cancel()
	if reply, err := e.send(ctx, method, header, body); err == nil {
		_ = reply.Body.Close()
	}
}

// checkEncoding refuses a body that its receiver would read otherwise than the relay.
func checkEncoding(header http.Header) error {
	for _, coding := range header.Values("Content-Encoding") {
		if !strings.EqualFold(coding, "identity") {
			return errors.New("it has a Content-Encoding; turn compression off")
		}
	}
	types := header.Values("Content-Type")
	if len(types) == 0 {
		return nil
	}
	kind, parameters, err := mime.ParseMediaType(types[0])
	switch {
	case err != nil || len(types) > 1 || kind != eventStream && strings.Contains(strings.ToLower(types[0]), eventStream):
		return errors.New("its Content-Type is unclear; send one, such as application/json")
	case !slices.Contains([]string{"", "utf-8", "utf8", "us-ascii", "iso-8859-1"}, strings.ToLower(parameters["charset"])):
		return errors.New("it is not in UTF-8, as MCP requires")
	}
	return nil
}

func mediaType(header http.Header) string {
	kind, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	return kind
}

func succeeded(reply *http.Response) bool { return reply.StatusCode/100 == 2 }

// readResponse hands on each event of a response that is a stream, or else its whole body.
func readResponse(reply *http.Response, event func(sse.Event) error, whole func([]byte) error) error {
	if mediaType(reply.Header) == eventStream {
		return notPassedOn(readEvents(reply.Body, event))
	}
	raw, err := io.ReadAll(io.LimitReader(reply.Body, maxMessage+1))
	body, tooLarge := asMessage(raw)
	if err := cmp.Or(tooLarge, err); err != nil {
		return notPassedOn(err)
	}
	return whole(body)
}

func readEvents(stream io.Reader, handle func(sse.Event) error) error {
	err := sse.Read(stream, maxMessage, func(e sse.Event) error {
		if e.Kind == "endpoint" {
			return errOldTransport
		}
		return handle(e)
	})
	if errors.Is(err, sse.ErrTooLarge) {
		return errTooLarge
	}
	return err
}

func asMessage(body []byte) ([]byte, error) {
	if len(body) > maxMessage {
		return nil, errTooLarge
	}
	return bytes.TrimPrefix(body, byteOrderMark), nil
}

// mayBeMessage tells what a client could take for JSON-RPC from other bodies,
// such as an error page or an OAuth error.
func mayBeMessage(body []byte) bool {
	body = bytes.TrimSpace(body)
	if len(body) == 0 || body[0] != '{' {
		return len(body) > 0 && body[0] == '['
	}
	o := jsonx.Fields(body)
	for key := range o.All() {
		if slices.Contains([]string{"jsonrpc", "method", "result"}, jsonx.Fold(key)) {
			return true
		}
	}
	return o.Err != nil
}

// statusError explains a response that holds no answer.
func statusError(status int) error {
	advice := "its log may say why"
	switch status {
	case http.StatusOK, http.StatusAccepted, http.StatusNoContent:
		return errUnanswered
	case http.StatusUnauthorized, http.StatusForbidden:
		advice = `check the credential, which --header or "vouchgate login" can supply`
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		advice = "check that --url is its Streamable HTTP address; the old HTTP+SSE transport is not supported"
	}
	return fmt.Errorf("the server answered with status %d %s; %s", status, http.StatusText(status), advice)
}

// notPassedOn explains why a response, or the rest of it, is missing. It returns nil for nil.
func notPassedOn(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("the server's response was not passed on: %w", cause)
}

// passedHeaders returns the headers that are meant for the far end.
func passedHeaders(header http.Header) http.Header {
	passed := header.Clone()
	ofThisHop := strings.Split(strings.Join(header.Values("Connection"), ","), ",")
	for _, name := range append(ofThisHop, lists().LocalHeaders...) {
		passed.Del(strings.TrimSpace(name))
	}
	return passed
}
