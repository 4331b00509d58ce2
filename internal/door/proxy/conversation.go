package proxy

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"net/http"
	"slices"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

const (
	sessionOverhead = 32 << 10
	maxSessionName  = 128
)

// conversation is a session that has taken in the first items of some request. One request
// uses it at a time.
type conversation struct {
	id      string
	session *vouchgate.Session
	// key covers the tools and the items so far.
	key    digest
	items  int
	weight int64
	// open holds the calls that await a result. It is nil for an id that two of them share.
	open map[string]*vouchgate.Call
	// allowed holds the last answer's calls, which the session has taken in already.
	allowed []vouchgate.Call
	// spoiled is set once the session holds what the next request cannot account for.
	spoiled bool
}

// resume returns the conversation that covers most of a request, or a new one, and the
// key of each start of the request.
func (p *Proxy) resume(r *http.Request, q *request) (*conversation, []digest) {
	name := cmp.Or(r.Header.Get(sessionHeader), r.Header.Get("X-Claude-Code-Session-Id"))
	// With the key in it, nobody can learn from timing what another client has sent.
	seed := []string{name, r.Header.Get("Authorization"), r.Header.Get("X-Api-Key"), string(q.body.Get("tools")), string(q.body.Get("functions"))}
	chain := append(make([]digest, 0, len(q.turns)+1), digestOf(seed...))
	for i, t := range q.turns {
		chain = append(chain, sha256.Sum256(append(chain[i][:], t.meaning[:]...)))
	}
	id := cmp.Or(printable.Shorten(printable.Line(name), maxSessionName), "proxy-"+rand.Text())
	for _, key := range slices.Backward(chain) {
		if c, found := p.conversations.Take(key); found && c.leadsTo(q) {
			return c, chain
		} else if found {
			id = c.id
			break
		}
	}
	c := &conversation{id: id, session: p.Guard.NewSession(vouchgate.WithSessionID(id)), open: map[string]*vouchgate.Call{}, weight: sessionOverhead, spoiled: true}
	for _, tool := range q.tools {
		c.weight += int64(len(tool.Description) + len(tool.InputSchema))
	}
	return c, chain
}

func sameCall(a, b vouchgate.Call) bool {
	return a.ID == b.ID && a.Tool == b.Tool && a.Server == b.Server && sameJSON(value(a.Args), value(b.Args))
}

// leadsTo reports whether a request goes on with the calls that were allowed, and before
// anything else. If the client dropped that answer, the session has spent what it did not.
func (c *conversation) leadsTo(q *request) bool {
	expected := c.allowed
	for _, t := range q.turns[c.items:] {
		for _, e := range t.events {
			if len(expected) == 0 {
				return true
			} else if e.kind != eventCall || !sameCall(e.call, expected[0]) {
				return false
			}
			expected = expected[1:]
		}
	}
	return len(expected) == 0
}

// advance takes in the rest of a request.
func (c *conversation) advance(ctx context.Context, q *request, chain []digest) {
	c.spoiled = true // if this panics
	if c.items == 0 {
		c.session.DeclareTools(q.tools...)
	}
	outcomes := mostRoutineRecords(q.size)
	for ; c.items < len(q.turns); c.items++ {
		t := q.turns[c.items]
		c.session.DeclareTools(t.tools...)
		for _, e := range t.events {
			recorded := c.items >= q.newest && e.kind == eventResult && outcomes > 0
			if c.apply(ctx, t.item, &e, recorded); recorded {
				outcomes--
			}
		}
		c.weight += t.size
	}
	c.key, c.spoiled = chain[c.items], false
}

func (c *conversation) apply(ctx context.Context, from *item, e *event, recorded bool) {
	switch e.kind {
	case eventTrust:
		c.session.Trust(e.text)
	case eventRequest:
		if from.passages[e.passage].blockedBy == "" {
			c.session.Request(e.text)
		}
	case eventContext:
		c.session.AddContext(vouchgate.Document{Text: e.text, Source: "document"})
	case eventCall:
		c.noteCall(ctx, e.call)
	case eventResult:
		call := *cmp.Or(c.open[e.call.ID], new(vouchgate.Call)) // an unknown call's result vouches for nothing
		delete(c.open, e.call.ID)
		if result := (vouchgate.Result{Text: e.text, Error: e.failed}); recorded {
			c.session.Record(call, result)
		} else {
			c.session.RecallResult(call, result)
		}
	}
}

func (c *conversation) noteCall(ctx context.Context, call vouchgate.Call) {
	if len(c.allowed) > 0 {
		call, c.allowed = c.allowed[0], c.allowed[1:]
	} else {
		c.session.Recall(context.WithoutCancel(ctx), call)
	}
	if _, taken := c.open[call.ID]; taken {
		c.open[call.ID] = nil
	} else {
		c.open[call.ID] = &call
	}
}

// readOutside notes that a provider's tool gave the model a text, and perhaps more than that.
func (c *conversation) readOutside(text string) {
	c.spoiled = true
	c.session.AddContext(vouchgate.Document{Text: text + "\n" + unread, Source: "document"})
}

func (p *Proxy) keep(c *conversation) {
	if !c.spoiled {
		p.conversations.Put(c.key, c, c.weight)
	}
}
