package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/state/lru"
)

const (
	maxPending = 1 << 16
	// maxLingering bounds what may never be heard of again: cancelled requests,
	// and tasks. The oldest are forgotten first.
	maxLingering = 1024
)

var (
	errIDInUse     = errors.New("its id belongs to a request that is still open")
	errTooMany     = fmt.Errorf("%d requests are open already", maxPending)
	errServerEnded = errors.New("the MCP server ended before it answered; its log may say why")
)

// request is a client's request that the server has yet to answer.
type request struct {
	id     jsontext.Value
	method string
	call   vouchgate.Call // names no tool if there was nothing to decide
	taskID string         // of tasks/*
	uri    string         // of resources/read
	// approved is the whole request if the user said yes to it, as the server may ask for another round.
	approved *message
}

// pending matches the server's responses to the client's requests. Requests by
// the server are not in it: their ids are a separate series.
type pending struct {
	mu        sync.Mutex
	open      map[requestKey]*request          // nil once the server has ended
	cancelled *lru.Cache[requestKey, *request] // an answer may be under way
}

func (p *pending) add(r *request) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := keyOf(r.id)
	_, cancelled := p.cancelled.Get(key)
	switch {
	case p.open == nil:
		return errServerEnded
	case p.open[key] != nil || cancelled:
		return errIDInUse
	case len(p.open) == maxPending:
		return errTooMany
	}
	p.open[key] = r
	return nil
}

// take removes the request with this id and returns it, or nil.
func (p *pending) take(id jsontext.Value) *request {
	if id == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	key := keyOf(id)
	cancelled, _ := p.cancelled.Take(key)
	r := cmp.Or(p.open[key], cancelled)
	delete(p.open, key)
	return r
}

func (p *pending) cancel(id jsontext.Value) {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := keyOf(id)
	if r := p.open[key]; r != nil {
		delete(p.open, key)
		p.cancelled.Put(key, r, 1)
	}
}

func (p *pending) has(id jsontext.Value) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.open[keyOf(id)] != nil
}

func (p *pending) any() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.open) > 0
}

// close returns the open requests and admits no more.
func (p *pending) close() []*request {
	p.mu.Lock()
	defer p.mu.Unlock()
	open := slices.Collect(maps.Values(p.open))
	p.open = nil
	return open
}
