// Package database connects to PostgreSQL and keeps its tables up to date.
package database

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// migrations run in the order of their names. One that was released never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

const (
	connectTimeout = 5 * time.Second
	leastPool      = 16
	// migrationLock is an advisory lock's key: "vouchgat" in ASCII.
	migrationLock = 0x766f756368676174
)

// Connect returns a pool that has reached the server once.
func Connect(ctx context.Context, url string) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil { // which may quote a password
		return nil, errors.New("the database's address is not understood: write postgres://USER@HOST:PORT/DATABASE, and check the options and the files that they name")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	config.MaxConns = max(config.MaxConns, leastPool)
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, fmt.Errorf("cannot reach the database: %w", err)
	}
	return pool, nil
}

// Write runs work in a transaction that is durable when it returns nil, whatever the
// server's default. If this process stalls in it for longer than patience, the server
// ends it, so that its locks keep no other replica waiting.
func Write(ctx context.Context, pool *pgxpool.Pool, patience time.Duration, work func(pgx.Tx) error) error {
	begin := fmt.Sprintf(`BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = %d;
		SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`, patience.Milliseconds())
	return pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{BeginQuery: begin}, work)
}

// Migrate creates the tables or brings them up to date. Replicas may start together.
func Migrate(ctx context.Context, pool *pgxpool.Pool) error {
	files, _ := migrations.ReadDir("migrations") // embedded
	err := Write(ctx, pool, time.Minute, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, migrationLock); err != nil {
			return err
		}
		applied, err := Version(ctx, tx)
		if err == nil && applied == 0 {
			_, err = tx.Exec(ctx, `CREATE TABLE vouchgate_migrations (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`)
		}
		for ; err == nil && applied < len(files); applied++ {
			script, _ := migrations.ReadFile("migrations/" + files[applied].Name()) // just listed
			if _, err = tx.Exec(ctx, string(script)); err == nil {
				_, err = tx.Exec(ctx, `INSERT INTO vouchgate_migrations (version) VALUES ($1)`, applied+1)
			}
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot prepare the database's tables: %w", err)
	}
	return nil
}

// Version returns how many migrations a database has had, and refuses one that a
// later release has migrated.
func Version(ctx context.Context, tx pgx.Tx) (applied int, err error) {
	var exists bool
	if err := tx.QueryRow(ctx, `SELECT to_regclass('vouchgate_migrations') IS NOT NULL`).Scan(&exists); err != nil || !exists {
		return 0, err
	}
	// The table is made together with the first migration, so an emptied one has had that.
	if err := tx.QueryRow(ctx, `SELECT coalesce(max(version), 1) FROM vouchgate_migrations`).Scan(&applied); err != nil {
		return 0, err
	}
	if files, _ := migrations.ReadDir("migrations"); applied > len(files) {
		return 0, fmt.Errorf("the tables have version %d, and this release knows %d: upgrade Vouchgate", applied, len(files))
	}
	return applied, nil
}
