package proxy

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

const (
	sessionOverhead = 32 << 10
	maxSessionName  = 128
)

type digest = [sha256.Size]byte

// conversation is a session that has taken in the first items of some request. One request
// uses it at a time.
type conversation struct {
	id      string
	session *vouchgate.Session
	// key covers the tools and the items so far.
	key          digest
	items, tools int
	weight       int64
	open         transcript.OpenCalls[vouchgate.Call]
	speakers     transcript.Speakers
	// answerTools has the names of the tools that only take structured output.
	answerTools map[string]bool
	// afterResult is true while the model has yet to answer a result.
	afterResult bool
	// allowed holds the last answer's calls, which the session has taken in already.
	allowed []vouchgate.Call
	// folder is where a coding agent works, or "".
	folder string
	// spoiled is set once the session holds what the next request cannot account for.
	spoiled bool
	// past is what later conversations may be judged with, under pastName.
	past     past
	pastName string
}

func nameOf(r *http.Request) string {
	return cmp.Or(r.Header.Get(sessionHeader), r.Header.Get("X-Claude-Code-Session-Id"))
}

// resume returns the conversation that covers most of a request, or a new one, under the key of the whole.
func (p *Proxy) resume(r *http.Request, q *request) *conversation {
	name := nameOf(r)
	// With the key in it, nobody can learn from timing what another client has sent.
	seed := []string{name, r.Header.Get("Authorization"), r.Header.Get("X-Api-Key")}
	seed = append(seed, string(q.credentials[:]), q.host.profile, string(q.fieldInForce("tools")), string(q.body.Get("functions")), fmt.Sprint(q.requiresCall()))
	chain := append(make([]digest, 0, len(q.turns)+1), transcript.DigestOf(seed...))
	for i := range q.turns {
		told := q.turns[i].toldMeaning()
		chain = append(chain, sha256.Sum256(append(chain[i][:], told[:]...)))
	}
	id, whole := cmp.Or(printable.Shorten(printable.Line(name), maxSessionName), "proxy-"+rand.Text()), chain[len(q.turns)]
	for _, key := range slices.Backward(chain) {
		if c, found := p.conversations.Take(key); found && !c.spoiled && c.leadsTo(q) {
			c.key = whole
			return c
		} else if found {
			id = c.id
			break
		}
	}
	session := p.guardFor(q.host).NewSession(vouchgate.WithSessionID(id), vouchgate.WithSharedQuestions(questionsOf(q, seed[:3])))
	return &conversation{id: id, session: session, key: whole, open: transcript.OpenCalls[vouchgate.Call]{}, weight: sessionOverhead}
}

// questionsOf names a conversation by what outlasts a restart, and a system prompt that changes:
// its name and keys or, without a name, the user's first message too.
func questionsOf(q *request, nameAndKeys []string) string {
	var opening digest
	isUsers := func(t turn) bool {
		return slices.ContainsFunc(t.Events, func(e transcript.Event) bool { return e.Kind == transcript.Request })
	}
	if first := slices.IndexFunc(q.turns, isUsers); first >= 0 && nameAndKeys[0] == "" {
		opening = q.turns[first].meaning
	}
	return fmt.Sprintf("proxy %q %x", nameAndKeys, opening)
}

// sameCall sees through the spacing and order that an SDK changes.
func sameCall(a, b vouchgate.Call) bool {
	sameName := (a.ID == b.ID || transcript.IsMadeUp(b.ID)) && a.Tool == b.Tool && a.Server == b.Server
	return sameName && (bytes.Equal(a.Args, b.Args) || bytes.Equal(jsonx.Canonical(a.Args), jsonx.Canonical(b.Args)))
}

// leadsTo reports whether a request goes on with the calls that were allowed, and before
// anything else. If the client dropped that answer, the session has spent what it did not.
func (c *conversation) leadsTo(q *request) bool {
	expected := c.allowed
	for _, t := range q.turns[c.items:] {
		for _, e := range t.Events {
			switch {
			case len(expected) == 0, e.Kind == transcript.Answer:
			case e.Kind == transcript.Call && sameCall(e.Call, expected[0]):
				expected = expected[1:]
			default:
				return false
			}
		}
	}
	return len(expected) == 0
}

func (c *conversation) noteCall(ctx context.Context, e *transcript.Event) {
	call := c.placed(e.Call)
	if len(c.allowed) > 0 {
		call, c.allowed = c.allowed[0], c.allowed[1:]
	} else {
		c.session.Recall(context.WithoutCancel(ctx), call)
	}
	c.open.Add(e.Call.ID, &call)
	if e.Alias != "" {
		c.open.Add(e.Alias, &call)
	}
}

// readOutside notes that a provider's tool gave the model a text, and perhaps more than that.
func (c *conversation) readOutside(text string) {
	c.spoiled = true
	c.session.AddContext(vouchgate.Document{Text: text + "\n" + transcript.Unread, Source: "document"})
}

// keep caches a conversation. Of one that is spoiled, only the id is of use.
func (p *Proxy) keep(c *conversation) {
	if c.spoiled {
		c = &conversation{id: c.id, key: c.key, weight: itemOverhead, spoiled: true}
	}
	p.conversations.Put(c.key, c, c.weight)
}
