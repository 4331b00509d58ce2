package mcp

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
)

const (
	maxPending = 1 << 16
	// maxLingering bounds what may never be heard of again: cancelled requests,
	// and tasks. The oldest are forgotten first.
	maxLingering = 1024
)

var (
	errIDInUse = errors.New("its id belongs to a request that is still open")
	errTooMany = fmt.Errorf("%d requests are open already", maxPending)
	errClosed  = errors.New("the server has ended")
)

// request is a client's request that the server has yet to answer.
type request struct {
	id     jsontext.Value
	method string
	call   vouchgate.Call // of tools/call
	taskID string         // of tasks/*
	uri    string         // of resources/read
	// approved is the ticket for another round, if the user approved this one.
	approved *ticket
}

// pending matches the server's responses to the client's requests. Requests by
// the server are not in it: their ids are a separate series.
type pending struct {
	mu        sync.Mutex
	open      map[requestKey]*request
	cancelled recent[requestKey, *request] // an answer may be under way
	closed    bool
}

func (p *pending) add(r *request) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := keyOf(r.id)
	switch {
	case p.closed:
		return errClosed
	case p.open[key] != nil || p.cancelled.values[key] != nil:
		return errIDInUse
	case len(p.open) == maxPending:
		return errTooMany
	case p.open == nil:
		p.open = make(map[requestKey]*request)
	}
	p.open[key] = r
	return nil
}

// take removes the request with this id and returns it, or nil.
func (p *pending) take(id jsontext.Value) *request {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := keyOf(id)
	r := p.open[key]
	if r == nil {
		r = p.cancelled.values[key]
	}
	delete(p.open, key)
	delete(p.cancelled.values, key)
	return r
}

func (p *pending) cancel(id jsontext.Value) {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := keyOf(id)
	if r := p.open[key]; r != nil {
		delete(p.open, key)
		p.cancelled.put(key, r)
	}
}

func (p *pending) has(id jsontext.Value) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.open[keyOf(id)] != nil
}

// approval returns the ticket for another round of an open request, or nil.
func (p *pending) approval(id jsontext.Value) *ticket {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r := p.open[keyOf(id)]; r != nil {
		return r.approved
	}
	return nil
}

func (p *pending) waiting() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.open) > 0
}

// close returns the open requests and admits no more.
func (p *pending) close() []*request {
	p.mu.Lock()
	defer p.mu.Unlock()
	open := slices.Collect(maps.Values(p.open))
	p.open, p.closed = nil, true
	return open
}

// recent is a map that holds the last maxLingering keys put into it.
type recent[K comparable, V any] struct {
	values map[K]V
	order  []K
}

func (r *recent[K, V]) put(key K, value V) {
	if r.values == nil {
		r.values = make(map[K]V)
	}
	if len(r.order) == maxLingering {
		delete(r.values, r.order[0])
		r.order = r.order[1:]
	}
	r.values[key] = value
	r.order = append(r.order, key)
}
