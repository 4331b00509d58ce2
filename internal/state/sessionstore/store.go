// Package sessionstore keeps the service's sessions, in files or in PostgreSQL. A
// session is a list of entries that only grows. The stores cannot read them.
package sessionstore

import (
	"context"
	"errors"
	"time"
)

// Errors that do not pass with time.
var (
	ErrUnknown = errors.New("there is no such session: it has ended or expired")
	ErrExists  = errors.New("the session is there already")
	ErrTooMany = errors.New("this caller has as many sessions as it may")
	ErrDamaged = errors.New("the stored session is damaged or was cut short")
)

// ID names a session. Both parts are safe as file names.
type ID struct{ Caller, Name string }

// Limits apply to all sessions of a store.
type Limits struct {
	PerCaller int
	// Idle is how long a session outlasts its last use.
	Idle time.Duration
}

// Store is safe for concurrent use, by any number of processes.
type Store interface {
	Create(ctx context.Context, id ID) error
	// Update, with others kept out of the session, passes take each entry after a
	// position that an earlier Update returned, or 0. It then appends what change
	// returns, unless that is nil, durably and whole or not at all.
	Update(ctx context.Context, id ID, from int64, take func(entry []byte) error, change func() ([]byte, error)) (position int64, err error)
	Delete(ctx context.Context, id ID) error
	// Sweep deletes the sessions that have expired.
	Sweep(ctx context.Context) error
	// Ping fails if the store cannot be used now.
	Ping(ctx context.Context) error
	Close()
}
