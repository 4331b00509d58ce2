// Package postgres keeps a service's sessions and a proxy's stored history in PostgreSQL, which cannot read them.
package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/vouchgate/vouchgate/internal/state/database"
	"github.com/vouchgate/vouchgate/internal/state/session"
)

// stalledAfter is how long a replica that has frozen keeps others out of a session.
// It is above the time that a request may take.
const stalledAfter = 3 * time.Minute

// Kind says whose sessions a store holds. Stores of different kinds can share a database.
type Kind string

// The kinds.
const (
	OfService Kind = "service"
	OfProxy   Kind = "proxy"
)

type store struct {
	*pgxpool.Pool
	kind   Kind
	key    *session.Key
	limits session.Limits
}

// Open returns the store in a database, whose tables it brings up to date. Its key is in a state folder.
func Open(ctx context.Context, url, home string, kind Kind, limits session.Limits) (session.Store, error) {
	key, err := session.LoadKey(home)
	if err != nil {
		return nil, err
	}
	pool, err := database.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	if err := database.Migrate(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return &store{pool, kind, key, limits}, nil
}

// expiring returns a statement that deletes the sessions that meet a condition, and marks them if $1 is true.
func expiring(condition string) string {
	return `WITH expired AS (DELETE FROM vouchgate_sessions WHERE ` + condition + ` RETURNING id)
		INSERT INTO vouchgate_expired_sessions (id) SELECT id FROM expired WHERE $1 ON CONFLICT (id) DO UPDATE SET expired_at = now()`
}

// Create may pass the limit by the number of requests that are under way at once.
func (s *store) Create(ctx context.Context, id session.ID) (created bool, err error) {
	err = database.Write(ctx, s.Pool, stalledAfter, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, expiring(`id = $2 AND used_at <= now() - $3::interval`), s.limits.MarksExpired, id.Name, s.limits.Idle)
		if err != nil {
			return err
		}
		// Of replicas that insert at once, the first's life stays.
		life := rand.Text()
		err = tx.QueryRow(ctx, `INSERT INTO vouchgate_sessions (caller, id, life, kind) VALUES ($1, $2, $3, $4)
			ON CONFLICT (id) DO UPDATE SET used_at = now() RETURNING life = $3`, id.Caller, id.Name, life, s.kind).Scan(&created)
		if err != nil || !created {
			return err
		}
		var count int
		err = tx.QueryRow(ctx, `SELECT count(*) FROM vouchgate_sessions WHERE caller = $1 AND used_at > now() - $2::interval`, id.Caller, s.limits.Idle).Scan(&count)
		if err != nil {
			return err
		} else if count > s.limits.PerCaller {
			return session.ErrTooMany
		}
		return (&locked{ctx: ctx, tx: tx, key: s.key, id: id, life: life}).Append(new(session.Position), nil)
	})
	return created, err
}

func (s *store) Update(ctx context.Context, id session.ID, work func(session.Locked) error) error {
	return s.withLocked(ctx, id, func(l *locked) error { return work(l) })
}

func (s *store) withLocked(ctx context.Context, id session.ID, work func(*locked) error) error {
	return database.Write(ctx, s.Pool, stalledAfter, func(tx pgx.Tx) error {
		l := &locked{ctx: ctx, tx: tx, key: s.key, id: id}
		err := tx.QueryRow(ctx, `UPDATE vouchgate_sessions SET used_at = now() WHERE caller = $1 AND id = $2 AND used_at > now() - $3::interval
			RETURNING life, entries`, id.Caller, id.Name, s.limits.Idle).Scan(&l.life, &l.entries)
		if errors.Is(err, pgx.ErrNoRows) {
			return session.ErrUnknown
		} else if err != nil {
			return err
		}
		return work(l)
	})
}

// locked is a session whose row a transaction holds. The seals number its entries from 1.
type locked struct {
	ctx     context.Context
	tx      pgx.Tx
	key     *session.Key
	id      session.ID
	life    string
	entries uint64
}

func (l *locked) Life() string { return l.life }

func (l *locked) Read(at *session.Position, take func(entry []byte)) error {
	if at.Entries == l.entries {
		return nil
	}
	var sealed []byte
	cipher := l.key.Cipher(l.id, l.life)
	rows, _ := l.tx.Query(l.ctx, `SELECT sealed FROM vouchgate_session_entries WHERE session = $1 AND position >= $2 ORDER BY position`, l.id.Name, at.Entries) // the rows carry the error
	_, err := pgx.ForEachRow(rows, []any{&sealed}, func() error {
		entry, authentic := cipher.Open(at.Entries+1, sealed)
		if !authentic {
			return fmt.Errorf("%w, or was sealed by a replica with another key", session.ErrDamaged)
		}
		take(entry)
		at.Entries++
		return nil
	})
	if err == nil && at.Entries != l.entries {
		return session.ErrDamaged
	}
	return err
}

func (l *locked) Append(at *session.Position, entry []byte) error {
	at.Entries++
	_, err := l.tx.Exec(l.ctx, `WITH added AS (INSERT INTO vouchgate_session_entries VALUES ($1, $2::bigint - 1, $3))
		UPDATE vouchgate_sessions SET entries = $2 WHERE id = $1`, l.id.Name, at.Entries, l.key.Cipher(l.id, l.life).Seal(at.Entries, entry))
	return err
}

func (s *store) AfterExpiry(ctx context.Context, id session.ID, work func() error) error {
	var marked bool
	err := s.QueryRow(ctx, `SELECT EXISTS (SELECT FROM vouchgate_expired_sessions WHERE id = $1)`, id.Name).Scan(&marked)
	if err != nil || !marked {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	_, err = s.Exec(ctx, `DELETE FROM vouchgate_expired_sessions WHERE id = $1`, id.Name)
	return err
}

func (s *store) Delete(ctx context.Context, id session.ID) error {
	var wasAlive bool
	err := database.Write(ctx, s.Pool, stalledAfter, func(tx pgx.Tx) error {
		return tx.QueryRow(ctx, `WITH unmarked AS (DELETE FROM vouchgate_expired_sessions WHERE id = $2),
			deleted AS (DELETE FROM vouchgate_sessions WHERE caller = $1 AND id = $2 RETURNING used_at)
			SELECT EXISTS (SELECT FROM deleted WHERE used_at > now() - $3::interval)`, id.Caller, id.Name, s.limits.Idle).Scan(&wasAlive)
	})
	if err == nil && !wasAlive {
		return session.ErrUnknown
	}
	return err
}

func (s *store) Sweep(ctx context.Context) error {
	const idle = `id IN (SELECT id FROM vouchgate_sessions WHERE kind = $2 AND used_at <= now() - $3::interval FOR UPDATE SKIP LOCKED)`
	_, err := s.Exec(ctx, expiring(idle), s.limits.MarksExpired, s.kind, s.limits.Idle)
	if err == nil && s.limits.MarksExpired {
		_, err = s.Exec(ctx, `DELETE FROM vouchgate_expired_sessions WHERE expired_at <= now() - $1::interval`, s.limits.MarkLifetime())
	}
	return err
}
