package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/door/httpguard"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

// exchange is one request by a client, and its response. Several goroutines
// may write to it, even after it is closed.
type exchange struct {
	summary
	request *http.Request
	// recorder is the listener's relay, for refusals that belong to no conversation.
	recorder     *Relay
	conversation *conversation
	session      string
	modern       bool           // of revision 2026-07-28 or later
	opens        bool           // it starts a session
	standIn      jsontext.Value // the id under which the relay and the server know the request

	mu            sync.Mutex
	w             http.ResponseWriter
	begun, closed bool
	streaming     atomic.Bool
}

// deciding outlasts the client: what is under way is still decided and recorded.
func (x *exchange) deciding() context.Context { return context.WithoutCancel(x.request.Context()) }

// readRequest returns the body of a POST, or refuses the request. The body takes room until release.
func (x *exchange) readRequest(room *httpguard.Room) (body []byte, release func(), ok bool) {
	if x.request.Method != http.MethodPost {
		return nil, func() {}, true
	}
	control := http.NewResponseController(x.w)
	_ = control.SetReadDeadline(time.Now().Add(transferTimeout)) // fails only on a connection that is gone
	body, release, err := room.Receive("", io.LimitReader(x.request.Body, maxMessage+1))
	if err == nil {
		body, err = asMessage(body)
	}
	if err == nil {
		_ = control.SetReadDeadline(time.Time{})
		return body, release, true
	}
	status := http.StatusBadRequest
	if errors.Is(err, errTooLarge) {
		status = http.StatusRequestEntityTooLarge
	} else if errors.Is(err, httpguard.ErrNoRoom) {
		status = http.StatusServiceUnavailable
	}
	x.refuse(status, nil, codeInvalid, fmt.Errorf("the request was not passed on: %w", err))
	return nil, release, false
}

// begin writes the status and headers, and reports whether it was the first to.
func (x *exchange) begin(status int, header http.Header) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.begun || x.closed {
		return false
	}
	maps.Copy(x.w.Header(), header)
	if header.Get("Content-Type") == "" {
		x.w.Header()["Content-Type"] = nil // or one would be guessed
	}
	x.begun = true
	x.w.WriteHeader(status)
	if mediaType(header) == eventStream {
		x.streaming.Store(true)
		_ = http.NewResponseController(x.w).Flush() // the next write fails too
	}
	return true
}

func (x *exchange) startStream() {
	x.begin(http.StatusOK, http.Header{"Content-Type": {eventStream}, "Cache-Control": {"no-cache"}, "X-Accel-Buffering": {"no"}})
}

// write adds to the body, and flushes a stream. A failure ends the request's context.
func (x *exchange) write(raw []byte) {
	if x.standIn != nil {
		raw = bytes.ReplaceAll(raw, x.standIn, x.id) // a subscription's notifications name it too
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.closed {
		return
	}
	control := http.NewResponseController(x.w)
	_ = control.SetWriteDeadline(time.Now().Add(transferTimeout))
	if _, err := x.w.Write(raw); err == nil && x.streaming.Load() {
		_ = control.Flush()
	}
	_ = control.SetWriteDeadline(time.Time{})
}

// send delivers a message: as the whole response, or as an event once a stream has begun.
func (x *exchange) send(status int, raw []byte) {
	if raw != nil {
		x.sendAs(status, http.Header{"Content-Type": {"application/json"}}, raw)
	}
}

func (x *exchange) sendAs(status int, header http.Header, raw []byte) {
	if x.begin(status, header) {
		x.write(raw)
	} else if x.streaming.Load() {
		x.write(sse.Event{}.Carrying(raw))
	}
}

// refuse answers a request that the gateway does not take, and records that.
func (x *exchange) refuse(status int, id jsontext.Value, code int, cause error) {
	relay, kind := x.recorder, ofClient(rule.MCPTransport)
	if x.conversation != nil {
		relay = x.conversation.relay
	}
	kind.status = status
	relay.recordFault(x.deciding(), fault{faultKind: kind, id: id, reason: fmt.Sprintf("status %d: %v", status, cause)})
	x.send(status, transportError(id, code, cause))
}

// fail answers those of the requests that are still open with an error.
func (x *exchange) fail(status int, requests []jsontext.Value, cause error) {
	x.conversation.relay.recordIfRefused(x.deciding(), x.id, cause)
	if len(requests) > 1 {
		x.startStream()
	}
	for _, id := range requests {
		if x.conversation.relay.pending.take(id) != nil {
			x.send(status, transportError(id, codeInternal, cause))
		}
	}
	if !x.streaming.Load() {
		x.send(status, transportError(nil, codeInternal, cause)) // unless it has been answered
	}
}

func (x *exchange) close() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.closed = true
}
