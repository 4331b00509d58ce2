package mcp

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/lru"
)

const (
	// headerConversation lets clients with one credential and no session id keep apart.
	headerConversation = "Vouchgate-Session"
	maxForgotten       = 1 << 16
)

var (
	errNoSession = errors.New("the session has ended, or belongs to another credential; start a new one with initialize")
	errForgotten = errors.New("this client was idle and its session made room for another; start a new conversation, with a new value in the " +
		headerConversation + " header")
	errFull = errors.New("the gateway has no room for another session; end one, or raise --max-sessions")
)

// conversationKey says whose conversation it is, without holding a credential.
type conversationKey struct {
	digest  [sha256.Size]byte
	session bool // the protocol's session id is part of it
}

func keyFor(header http.Header, session string) conversationKey {
	text := fmt.Appendf(nil, "%q", session)
	if session == "" {
		text = fmt.Appendf(text, "%q", header.Values(headerConversation))
	}
	for _, name := range lists().CredentialHeaders {
		text = fmt.Appendf(text, "%q", header.Values(name))
	}
	return conversationKey{sha256.Sum256(text), session != ""}
}

// conversation is what the gateway keeps for one client.
type conversation struct {
	relay     *Relay
	release   func()
	mirrors   mirrors
	accepted  atomic.Bool // by the server; until then it lasts only as long as its requests
	ids       sync.Map    // the requestKey of each request that is under way without a session
	abandoned atomic.Bool // a stdio server may yet answer an id that looks free

	// Guarded by the table's lock.
	key      conversationKey
	users    int
	lastUsed time.Time

	mu     sync.Mutex
	child  *child                                // a stdio server, once started
	passed *lru.Cache[[sha256.Size]byte, []byte] // what became of events: nil if they were left as they were
}

// conversations is the table of clients. Forgetting what a client has read
// would let it act on that text, so nobody is forgotten without being told.
type conversations struct {
	newRelay func() (*Relay, func(), error)
	limit    int
	idle     time.Duration
	ending   sync.WaitGroup

	mu        sync.Mutex
	byKey     map[conversationKey]*conversation
	forgotten map[conversationKey]bool
}

// enter returns the conversation under key, for use until leave.
func (t *conversations) enter(key conversationKey, create bool) (*conversation, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.byKey[key]
	switch {
	case c != nil:
	case !create:
		return nil, errNoSession
	case t.forgotten[key]:
		return nil, errForgotten
	case len(t.byKey) >= t.limit && !t.makeRoom():
		return nil, errFull
	default:
		relay, release, err := t.newRelay()
		if err != nil {
			return nil, err
		}
		c = &conversation{relay: relay, release: release, key: key, mirrors: newMirrors(), passed: lru.New[[sha256.Size]byte, []byte](maxLingering)}
		t.byKey[key] = c
	}
	c.users++
	return c, nil
}

func (t *conversations) leave(c *conversation) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c.users, c.lastUsed = c.users-1, time.Now()
	if c.users == 0 && (!c.accepted.Load() || t.byKey[c.key] != c) {
		t.remove(c)
	}
}

// rename files a new conversation under its lasting key. If there is one
// already, that one is entered and returned.
func (t *conversations) rename(c *conversation, key conversationKey) (*conversation, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.forgotten[key] {
		return nil, errForgotten
	}
	if known := t.byKey[key]; known != nil {
		known.users++
		return known, nil
	}
	delete(t.byKey, c.key)
	c.key, t.byKey[key] = key, c
	return c, nil
}

// end closes a session. Its relay is released when the last request has left.
func (t *conversations) end(c *conversation) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byKey[c.key] == c {
		t.remove(c)
	}
}

func (t *conversations) remove(c *conversation) {
	if t.byKey[c.key] == c {
		delete(t.byKey, c.key)
	}
	unused := c.users == 0
	c.relay.waiting.close() // no answer can reach it now
	t.ending.Go(func() {
		if server := c.takeChild(); server != nil {
			server.stop(context.Background())
		}
		if unused {
			c.relay.Close()
			c.release()
		}
	})
}

func (t *conversations) isIdle(c *conversation) bool {
	return c.users == 0 && time.Since(c.lastUsed) > t.idle
}

// makeRoom gives up the conversation that has been idle for longest.
func (t *conversations) makeRoom() bool {
	var oldest *conversation
	for _, c := range t.byKey {
		if t.isIdle(c) && (oldest == nil || c.lastUsed.Before(oldest.lastUsed)) {
			oldest = c
		}
	}
	if oldest == nil || len(t.forgotten) == maxForgotten {
		return false
	}
	t.forgotten[oldest.key] = true
	t.remove(oldest)
	return true
}

// sweep ends idle sessions. A client without a session could not be told, so
// it loses only its server process.
func (t *conversations) sweep() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, c := range t.byKey {
		if !t.isIdle(c) {
			continue
		}
		if key.session {
			t.remove(c)
		} else if server := c.takeChild(); server != nil {
			t.ending.Go(func() { server.stop(context.Background()) })
		}
	}
}

func (t *conversations) close() {
	t.mu.Lock()
	for _, c := range t.byKey {
		t.remove(c)
	}
	t.limit = 0
	t.mu.Unlock()
	t.ending.Wait()
}
