package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/vouchgate/vouchgate/internal/door/service"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/state/session"
	sessiondb "github.com/vouchgate/vouchgate/internal/state/session/postgres"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/ledger"
	"github.com/vouchgate/vouchgate/ledger/postgres"
)

// openStorage takes the keys from the state folder, whichever store is used.
func (s *serveCommand) openStorage(ctx context.Context, config ledger.Config) (closeAll func() error, err error) {
	state, err := home.Ensure()
	if err != nil {
		return nil, err
	}
	storage := new(service.Storage)
	if storage.LedgerKey, err = ledger.DefaultKey(); err != nil {
		return nil, err
	}
	s.config.Storage = storage
	if s.database == "" {
		return s.openFiles(state, config)
	}
	if closeAll, err = s.openDatabase(ctx, state, config); err != nil {
		return nil, fmt.Errorf("--database: %w", err)
	}
	return closeAll, nil
}

func (s *serveCommand) openFiles(state string, config ledger.Config) (closeAll func() error, err error) {
	storage, path := s.config.Storage, cmp.Or(s.guard.audit, filepath.Join(state, home.AuditName))
	if storage.Sessions, err = session.InFolder(state, s.limits); err != nil {
		return nil, err
	}
	file, err := ledger.Open(path, storage.LedgerKey, config)
	if err != nil {
		return nil, err
	}
	s.logNotice(file.Notice())
	storage.Sink, storage.Ledger = file, ledger.File(path)
	storage.Sign = func() error {
		err := file.Checkpoint()
		s.logNotice(file.Notice())
		return err
	}
	return file.Close, nil
}

// logNotice tells of a ledger that was found gone or damaged. The service signs every few
// seconds, so it is soon told.
func (s *serveCommand) logNotice(notice string) {
	if notice != "" {
		s.config.Log.Error("the ledger was restarted", "error", printable.Line(notice))
	}
}

func (s *serveCommand) openDatabase(ctx context.Context, state string, config ledger.Config) (closeAll func() error, err error) {
	storage := s.config.Storage
	store, err := postgres.Open(ctx, s.database)
	if err != nil {
		return nil, err
	}
	writer := &databaseWriter{store: store, key: storage.LedgerKey, config: config}
	if err = writer.join(ctx); err == nil || writer.isDamaged(ctx) {
		// A pool of their own: a session is held while its records are written.
		storage.Sessions, err = sessiondb.Open(ctx, s.database, state, sessiondb.OfService, s.limits)
	}
	if err != nil {
		store.Close()
		return nil, err
	}
	storage.Sink, storage.Ledger, storage.RolledBack = writer, store, writer.rolledBack
	storage.Sign = func() error { // every update signs
		if err := writer.join(ctx); err != nil {
			return err
		}
		s.logNotice(writer.shared.Load().Notice())
		return nil
	}
	return func() error {
		storage.Sessions.Close()
		store.Close()
		return nil
	}, nil
}
