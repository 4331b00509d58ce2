package session

import (
	"context"
	"errors"
	"math"
	"time"
)

// Errors of a [Store] that do not pass with time.
var (
	ErrUnknown = errors.New("there is no such session: it has ended or expired")
	ErrTooMany = errors.New("this caller has as many sessions as it may")
	ErrDamaged = errors.New("the stored session is damaged or was cut short")
)

// ID names a session in a [Store]. Both parts are safe as file names.
type ID struct{ Caller, Name string }

// Limits apply to all sessions of a [Store].
type Limits struct {
	PerCaller int
	// Idle is how long a session outlasts its last use.
	Idle time.Duration
	// MarksExpired makes a session that expires leave a mark for [Store.AfterExpiry].
	MarksExpired bool
}

const markLives = 100

// MarkLifetime is how long a mark is kept. As a multiple of Idle, it also bounds their number.
func (l Limits) MarkLifetime() time.Duration {
	return markLives * min(l.Idle, math.MaxInt64/markLives)
}

// Store keeps the sessions of a service's callers: in a folder, or in PostgreSQL. It is safe
// for concurrent use, by any number of processes.
type Store interface {
	// Create starts a session with one empty entry, unless it is there. Either counts as a use.
	Create(ctx context.Context, id ID) (created bool, err error)
	// Update runs work with others kept out. If it returns nil, what work appended is durable.
	Update(ctx context.Context, id ID, work func(Locked) error) error
	// AfterExpiry runs work if an earlier session of this ID has left a mark, which it removes if work succeeds.
	AfterExpiry(ctx context.Context, id ID, work func() error) error
	// Delete leaves no mark, and removes that of a session that has expired.
	Delete(ctx context.Context, id ID) error
	// Sweep deletes the sessions that have expired.
	Sweep(ctx context.Context) error
	// Ping fails if the store cannot be used now.
	Ping(ctx context.Context) error
	Close()
}

// Locked is a session during [Store.Update]. Reading and appending move a [Position] on.
type Locked interface {
	// Life tells apart the sessions that have had one ID.
	Life() string
	// Read passes take each entry from a position on. The entry is valid until take returns.
	Read(at *Position, take func(entry []byte)) error
	// Append adds an entry, whole or not at all, at the position where Read ended.
	Append(at *Position, entry []byte) error
}

// Position is how far a process has come in one life of a session. The zero value is the start.
type Position struct {
	Entries uint64
	offset  int64 // in a file
}
