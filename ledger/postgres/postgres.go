// Package postgres keeps a ledger in PostgreSQL, for writers on several machines.
//
//	store, err := postgres.Open(ctx, "postgres://vouchgate@db/vouchgate")
//	defer store.Close()
//	sink, err := ledger.OpenShared(ctx, store, key, ledger.Config{})
//
// The key never reaches the database, so whoever can edit the tables cannot sign.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/vouchgate/vouchgate/internal/state/database"
	"github.com/vouchgate/vouchgate/ledger"
)

const (
	table = "vouchgate_ledger"
	// stalledAfter is how long a writer that has frozen keeps the others out.
	stalledAfter = 5 * time.Second
	pageLines    = 1000
)

// Store is a [ledger.Store]. It is safe for concurrent use.
type Store struct {
	pool     *pgxpool.Pool
	migrated atomic.Bool
}

// Open connects to a database, by a URL or settings as libpq takes them. The tables
// are made at the first update, so a reader needs only the right to select.
func Open(ctx context.Context, url string) (*Store, error) {
	pool, err := database.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	return &Store{pool: pool}, nil
}

// Close waits for updates and snapshots to end.
func (s *Store) Close() { s.pool.Close() }

// Address tells this database from others. It holds no password.
func (s *Store) Address() string {
	config := s.pool.Config().ConnConfig
	return fmt.Sprintf("postgres://%s:%d/%s?%s%s", config.Host, config.Port, cmp.Or(config.Database, config.User),
		config.RuntimeParams["search_path"], config.RuntimeParams["options"])
}

// Update implements [ledger.Store].
func (s *Store) Update(ctx context.Context, change func(ledger.State) (ledger.Change, error)) error {
	const undefinedTable = "42P01"
	err := s.update(ctx, change)
	if fault, ok := errors.AsType[*pgconn.PgError](err); ok && fault.Code == undefinedTable {
		s.migrated.Store(false) // the tables were dropped
		return s.update(ctx, change)
	}
	return err
}

func (s *Store) update(ctx context.Context, change func(ledger.State) (ledger.Change, error)) error {
	if !s.migrated.Load() {
		if err := database.Migrate(ctx, s.pool); err != nil {
			return err
		}
		s.migrated.Store(true)
	}
	return database.Write(ctx, s.pool, stalledAfter, func(tx pgx.Tx) error {
		state, err := lockState(ctx, tx)
		if errors.Is(err, pgx.ErrNoRows) { // the row that writers lock was deleted
			if _, err = tx.Exec(ctx, `INSERT INTO vouchgate_ledger_head DEFAULT VALUES ON CONFLICT DO NOTHING`); err == nil {
				state, err = lockState(ctx, tx)
			}
		}
		if err != nil {
			return err
		}
		c, err := change(state)
		switch {
		case err != nil:
			return err
		case c.SetAside != "":
			if err := setAside(ctx, tx, c.SetAside); err != nil {
				return fmt.Errorf("setting the ledger aside in a schema of its own: %w", err)
			}
		case c.First == 0 && !state.Empty:
			return errors.New(`it has records that no checkpoint covers: restore the database, or set them aside with "vouchgate audit restart --database URL"`)
		}
		var batch pgx.Batch
		batch.Queue(`INSERT INTO vouchgate_ledger SELECT $1::bigint + n - 1, line FROM unnest($2::bytea[]) WITH ORDINALITY AS added (line, n)`, c.First, c.Lines)
		batch.Queue(`UPDATE vouchgate_ledger_head SET checkpoint = $1, segments = $2`, c.Checkpoint, c.Segments)
		if c.PruneBefore > 0 {
			batch.Queue(`DELETE FROM vouchgate_ledger WHERE seq < $1`, c.PruneBefore)
		}
		return tx.SendBatch(ctx, &batch).Close()
	})
}

// lockState takes two statements, since only one that begins after the lock is taken
// sees the lines of the writer before.
func lockState(ctx context.Context, tx pgx.Tx) (state ledger.State, err error) {
	var batch pgx.Batch
	batch.Queue(`SELECT checkpoint, segments FROM vouchgate_ledger_head FOR UPDATE`).QueryRow(func(row pgx.Row) error {
		return row.Scan(&state.Checkpoint, &state.Segments)
	})
	batch.Queue(`SELECT max(seq) IS NULL FROM vouchgate_ledger`).QueryRow(func(row pgx.Row) error { return row.Scan(&state.Empty) })
	err = tx.SendBatch(ctx, &batch).Close()
	return state, err
}

// setAside moves the ledger to a new schema, where a reader finds it by search_path.
func setAside(ctx context.Context, tx pgx.Tx, schema string) error {
	_, err := tx.Exec(ctx, fmt.Sprintf(`CREATE SCHEMA %[1]s;
		CREATE TABLE %[1]s.vouchgate_migrations AS TABLE vouchgate_migrations;
		CREATE TABLE %[1]s.vouchgate_ledger_head AS TABLE vouchgate_ledger_head;
		CREATE TABLE %[1]s.vouchgate_ledger AS TABLE vouchgate_ledger;
		ALTER TABLE %[1]s.vouchgate_ledger ADD PRIMARY KEY (seq);
		DELETE FROM vouchgate_ledger`, pgx.Identifier{schema}.Sanitize()))
	return err
}

// Snapshot implements [ledger.Source].
func (s *Store) Snapshot(ctx context.Context) (ledger.Snapshot, error) {
	tx, err := s.pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
	if err != nil {
		return nil, err
	}
	held := &snapshot{ctx: ctx, tx: tx}
	version, err := database.Version(ctx, tx)
	if err == nil && version == 0 {
		err = fmt.Errorf(`%w in this database: name the one that "vouchgate serve" writes`, ledger.ErrNoLedger)
	} else if err == nil {
		err = tx.QueryRow(ctx, `SELECT (SELECT checkpoint FROM vouchgate_ledger_head)`).Scan(&held.checkpoint)
	}
	if err != nil {
		held.Close()
		return nil, err
	}
	return held, nil
}

type snapshot struct {
	ctx        context.Context
	tx         pgx.Tx
	checkpoint []byte
}

func (s *snapshot) Checkpoint() []byte { return s.checkpoint }

func (s *snapshot) Close() { _ = s.tx.Rollback(s.ctx) } // a failure closes the connection

func (s *snapshot) Size() (size int64, err error) {
	err = s.tx.QueryRow(s.ctx, `SELECT coalesce(sum(octet_length(line) + 1), 0) FROM vouchgate_ledger`).Scan(&size)
	return size, err
}

func (s *snapshot) Lines(from int64, visit func(ledger.Line) error) error {
	after, number := from-1, 0
	if from <= 0 {
		after = math.MinInt64
	}
	return s.each(`SELECT seq, line FROM vouchgate_ledger WHERE seq > $1 ORDER BY seq LIMIT $2`, after, func(text []byte) error {
		number++
		return visit(ledger.Line{File: table, Number: number, Text: text})
	})
}

func (s *snapshot) LinesBefore(seq int64, visit func(ledger.Line) error) error {
	return s.each(`SELECT seq, line FROM vouchgate_ledger WHERE seq < $1 ORDER BY seq DESC LIMIT $2`, seq, func(text []byte) error {
		return visit(ledger.Line{File: table, Text: text})
	})
}

// each reads in pages, since a query that is given up is still read to its end.
func (s *snapshot) each(query string, seq int64, visit func([]byte) error) error {
	for {
		var text []byte
		rows, _ := s.tx.Query(s.ctx, query, seq, pageLines) // the rows carry the error
		read, err := pgx.ForEachRow(rows, []any{&seq, &text}, func() error { return visit(text) })
		if err != nil || read.RowsAffected() < pageLines {
			return err
		}
	}
}
