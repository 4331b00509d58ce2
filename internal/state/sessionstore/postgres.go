package sessionstore

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/vouchgate/vouchgate/internal/state/database"
)

// stalledAfter is how long a replica that has frozen keeps others out of a session.
// It is above the time that a request may take.
const stalledAfter = 3 * time.Minute

type postgres struct {
	pool   *pgxpool.Pool
	limits Limits
}

// Postgres returns a store in a database, whose tables it brings up to date.
func Postgres(ctx context.Context, url string, limits Limits) (Store, error) {
	pool, err := database.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	if err := database.Migrate(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return &postgres{pool, limits}, nil
}

// Create may pass the limit by the number of requests that are under way at once.
func (p *postgres) Create(ctx context.Context, id ID) error {
	if _, err := p.pool.Exec(ctx, `DELETE FROM vouchgate_sessions WHERE id = $1 AND used_at <= now() - $2::interval`, id.Name, p.limits.Idle); err != nil {
		return err
	}
	err := p.changeOne(ctx, ErrTooMany, `INSERT INTO vouchgate_sessions (caller, id) SELECT $1, $2
		WHERE (SELECT count(*) FROM vouchgate_sessions WHERE caller = $1 AND used_at > now() - $3::interval) < $4 ON CONFLICT DO NOTHING`,
		id.Caller, id.Name, p.limits.Idle, p.limits.PerCaller)
	if errors.Is(err, ErrTooMany) && p.changeOne(ctx, ErrUnknown, `UPDATE vouchgate_sessions SET used_at = now() WHERE id = $1`, id.Name) == nil {
		return ErrExists
	}
	return err
}

func (p *postgres) Delete(ctx context.Context, id ID) error {
	return p.changeOne(ctx, ErrUnknown, `DELETE FROM vouchgate_sessions WHERE caller = $1 AND id = $2 AND used_at > now() - $3::interval`,
		id.Caller, id.Name, p.limits.Idle)
}

func (p *postgres) changeOne(ctx context.Context, ifNone error, statement string, arguments ...any) error {
	return database.Write(ctx, p.pool, stalledAfter, func(tx pgx.Tx) error {
		done, err := tx.Exec(ctx, statement, arguments...)
		if err == nil && done.RowsAffected() == 0 {
			return ifNone
		}
		return err
	})
}

func (p *postgres) Update(ctx context.Context, id ID, from int64, take func([]byte) error, change func() ([]byte, error)) (entries int64, err error) {
	err = database.Write(ctx, p.pool, stalledAfter, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `UPDATE vouchgate_sessions SET used_at = now()
			WHERE caller = $1 AND id = $2 AND used_at > now() - $3::interval RETURNING entries`, id.Caller, id.Name, p.limits.Idle).Scan(&entries)
		if errors.Is(err, pgx.ErrNoRows) {
			return ErrUnknown
		} else if err == nil && entries != from {
			err = readRows(ctx, tx, id, from, entries, take)
		}
		if err != nil {
			return err
		}
		entry, err := change()
		if err != nil || entry == nil {
			return err
		}
		_, err = tx.Exec(ctx, `WITH added AS (INSERT INTO vouchgate_session_entries VALUES ($1, $2, $3))
			UPDATE vouchgate_sessions SET entries = $2 + 1 WHERE id = $1`, id.Name, entries, entry)
		entries++
		return err
	})
	return entries, err
}

func readRows(ctx context.Context, tx pgx.Tx, id ID, from, end int64, take func([]byte) error) error {
	var entry []byte
	rows, _ := tx.Query(ctx, `SELECT sealed FROM vouchgate_session_entries WHERE session = $1 AND position >= $2 ORDER BY position`, id.Name, from) // the rows carry the error
	read, err := pgx.ForEachRow(rows, []any{&entry}, func() error { return take(entry) })
	if err == nil && from+read.RowsAffected() != end {
		return ErrDamaged
	}
	return err
}

func (p *postgres) Sweep(ctx context.Context) error {
	_, err := p.pool.Exec(ctx, `DELETE FROM vouchgate_sessions WHERE id IN
		(SELECT id FROM vouchgate_sessions WHERE used_at <= now() - $1::interval FOR UPDATE SKIP LOCKED)`, p.limits.Idle)
	return err
}

func (p *postgres) Ping(ctx context.Context) error { return p.pool.Ping(ctx) }

func (p *postgres) Close() { p.pool.Close() }
