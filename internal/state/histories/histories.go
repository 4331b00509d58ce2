// Package histories keeps a copy of the conversations that a model's provider stores, so that a
// request which only names an earlier answer can be judged with all that came before it.
//
// The answers of one conversation are the records of one log, which is one session of a
// [session.Store]. An index, in the same store, leads from a provider's id to its log.
package histories

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/lru"
	"github.com/vouchgate/vouchgate/internal/state/session"
)

const (
	// LongestKept is how long OpenAI keeps a response.
	LongestKept = 30 * 24 * time.Hour
	// MaxLogs bounds the logs of one account.
	MaxLogs = 100_000
	// maxLogBytes is the size at which a chain goes on in a new log.
	maxLogBytes = 128 << 20

	logMemory, placeMemory = 256 << 20, 32 << 20
	// mostNotes bounds each of the small caches.
	mostNotes = 1 << 14
	// overhead is about what a record, an item or a place takes in memory beside its text.
	overhead = 256

	patience = 30 * time.Second
	// fullPause spares a store that is full from counting its sessions for each answer.
	fullPause = time.Minute
)

// Errors that say why a history cannot be given. Any other is a failure of the store.
var (
	ErrUnknown  = errors.New("it was not seen, or has expired")
	ErrTooLarge = errors.New("the stored conversation has reached its limit")
)

// Store is safe for concurrent use.
type Store struct {
	sessions session.Store
	key      *session.Key
	keep     time.Duration

	logs   *lru.Cache[string, *log]
	places *lru.Cache[string, Place]
	// fullAt has the time at which an account's logs were last found to be too many.
	fullAt   *lru.Cache[string, time.Time]
	pageEnds *lru.Cache[session.ID, pageEnd]
}

// New returns a Store whose logs end once they are unused for keep, as the sessions must.
func New(sessions session.Store, key *session.Key, keep time.Duration) *Store {
	return &Store{
		sessions: sessions, key: key, keep: keep,
		logs: lru.New[string, *log](logMemory), places: lru.New[string, Place](placeMemory),
		fullAt: lru.New[string, time.Time](mostNotes), pageEnds: lru.New[session.ID, pageEnd](mostNotes),
	}
}

// InMemory returns a Store that has only its caches.
func InMemory() *Store { return New(nil, nil, LongestKept) }

// Account is the part of a [Store] that belongs to one API key.
type Account struct {
	*Store
	caller string
}

// Account returns the part that a secret opens. The secret is not kept.
func (s *Store) Account(secret string) Account {
	if s.key == nil {
		return Account{s, shortDigest(secret)}
	}
	return Account{s, s.key.Name("history " + secret)}
}

func shortDigest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// name is safe as a file name, and is another in each account.
func (a Account) name(kind, id string) string { return shortDigest(a.caller + " " + kind + " " + id) }

// detached lets a write end though the client has left, but not hang.
func detached(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), patience)
}
