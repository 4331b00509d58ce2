package mcp

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// A peer can cause faults at no cost, so only maxRecordedFaults of one kind are recorded in a faultPeriod.
// The rest are counted, and one record gives their number.
const (
	maxRecordedFaults = 32
	faultPeriod       = time.Hour
)

// fault is a message or request that cannot be put to the session.
type fault struct {
	faultKind
	id     jsontext.Value // nil if it could not be read
	reason string
	// passedOn is true in observe mode, for one that goes on all the same.
	passedOn bool
}

// faultKind keeps a flood of one kind from hiding another.
type faultKind struct {
	stage  decision.Stage
	rule   rule.ID
	status int // of HTTP, or zero
}

func ofClient(broken rule.ID) faultKind { return faultKind{stage: decision.StageTool, rule: broken} }

func ofServer(broken rule.ID) faultKind { return faultKind{stage: decision.StageContext, rule: broken} }

type faultCount struct {
	since             time.Time
	recorded, leftOut int
}

// faultCounts serves all the relays of a gateway, since a client can start any number of them.
type faultCounts struct {
	mu     sync.Mutex
	byKind map[faultKind]faultCount
}

// admit reports whether a fault is to be recorded, and how many were left out in a period that has now ended.
func (c *faultCounts) admit(kind faultKind, now time.Time) (record bool, leftOut int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	count := c.byKind[kind]
	if now.Sub(count.since) >= faultPeriod {
		leftOut, count = count.leftOut, faultCount{since: now}
	}
	if record = count.recorded < maxRecordedFaults; record {
		count.recorded++
	} else {
		count.leftOut++
	}
	if c.byKind == nil {
		c.byKind = map[faultKind]faultCount{}
	}
	c.byKind[kind] = count
	return record, leftOut
}

// recordFault returns the decision on a fault. It has no id if it was left out of the record.
func (r *Relay) recordFault(ctx context.Context, f fault) decision.Decision {
	record, leftOut := r.faults.admit(f.faultKind, time.Now())
	r.recordLeftOut(ctx, f.faultKind, leftOut)
	if !record {
		return decision.Decision{Stage: f.stage, Action: decision.Block, Detections: []decision.Detection{{Rule: string(f.rule), Reason: f.reason}}}
	}
	return r.record(ctx, f)
}

func (r *Relay) record(ctx context.Context, f fault) decision.Decision {
	ctx = vouchgate.WithScope(ctx, vouchgate.Scope{CallID: callID(f.id), Stopped: !f.passedOn})
	d := r.session.Refuse(ctx, f.stage, string(f.rule), f.reason)
	r.observer.Decided(d)
	return d
}

func (r *Relay) recordLeftOut(ctx context.Context, kind faultKind, leftOut int) {
	if leftOut > 0 {
		reason := fmt.Sprintf("%d more like this came within an hour, and have no record of their own", leftOut)
		if kind.status != 0 {
			reason = fmt.Sprintf("status %d: %s", kind.status, reason)
		}
		r.record(ctx, fault{faultKind: kind, reason: reason})
	}
}

// recordFaultsLeftOut is for when the gateway ends.
func (r *Relay) recordFaultsLeftOut(ctx context.Context) {
	r.faults.mu.Lock()
	counts := r.faults.byKind
	r.faults.byKind = nil
	r.faults.mu.Unlock()
	for kind, count := range counts {
		r.recordLeftOut(ctx, kind, count.leftOut)
	}
}

// refusedResponseError is why the gateway did not take a server's response over HTTP.
type refusedResponseError struct{ error }

// recordIfRefused records why a response is missing, unless the server or the network just failed.
func (r *Relay) recordIfRefused(ctx context.Context, id jsontext.Value, cause error) {
	_, refused := errors.AsType[refusedResponseError](cause)
	if refused || errors.Is(cause, errTooLarge) || errors.Is(cause, errOldTransport) || errors.Is(cause, errNotMCP) {
		r.recordFault(ctx, fault{faultKind: ofServer(rule.MCPTransport), id: id, reason: cause.Error()})
	}
}

// drop tells of server output that nobody waits for. It is recorded if it may have been a message, unlike a banner.
func (r *Relay) drop(ctx context.Context, broken rule.ID, why string, mayBeMessage bool) {
	r.observer.Dropped(why)
	if mayBeMessage {
		r.recordFault(ctx, fault{faultKind: ofServer(broken), reason: why})
	}
}
