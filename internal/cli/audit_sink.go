package cli

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/ledger"
)

const (
	// hookLockPatience leaves a hook most of its deadline when a writer has frozen.
	hookLockPatience = 2 * time.Second
	// reopenPause is how long a ledger that could not be opened is left alone.
	reopenPause = 5 * time.Second
)

// ledgerSink writes to a ledger that may not be open yet, and passes on what that has to
// tell the user.
type ledgerSink struct {
	std    streams
	path   string
	config ledger.Config

	opened atomic.Pointer[ledger.Ledger]
	told   atomic.Pointer[string]

	background sync.WaitGroup
	opening    sync.Mutex
	failure    error
	failedAt   time.Time
}

// open returns the ledger, and tries again to open one that could not be.
func (s *ledgerSink) open() (*ledger.Ledger, error) {
	if l := s.opened.Load(); l != nil {
		return l, nil
	}
	s.opening.Lock()
	defer s.opening.Unlock()
	if l := s.opened.Load(); l != nil {
		return l, nil
	}
	if s.failure != nil && time.Since(s.failedAt) < reopenPause {
		return nil, s.failure
	}
	l, err := ledger.Open(s.path, nil, s.config)
	if err != nil {
		s.failure, s.failedAt = err, time.Now()
		return nil, err
	}
	s.opened.Store(l)
	s.tell(l)
	return l, nil
}

// openInBackground lets a hook read its session meanwhile. The first record meets any failure.
func (s *ledgerSink) openInBackground() { s.background.Go(func() { _, _ = s.open() }) }

func (s *ledgerSink) notice() string {
	s.background.Wait()
	if told := s.told.Load(); told != nil {
		return *told
	}
	return ""
}

func (s *ledgerSink) Path() string { return s.path }

func (s *ledgerSink) tell(l *ledger.Ledger) {
	if notice := l.Notice(); notice != "" {
		s.told.Store(new(notice))
		s.std.warn("%s", notice)
	}
}

func (s *ledgerSink) Record(ctx context.Context, d decision.Decision) error {
	l, err := s.open()
	if err != nil {
		return err
	}
	defer s.tell(l)
	return l.Record(ctx, d)
}

func (s *ledgerSink) RecordOutcome(ctx context.Context, o decision.Outcome) error {
	l, err := s.open()
	if err != nil {
		return err
	}
	defer s.tell(l)
	return l.RecordOutcome(ctx, o)
}

func (s *ledgerSink) close() error {
	s.background.Wait()
	l := s.opened.Load()
	if l == nil {
		return nil
	}
	defer s.tell(l)
	return l.Close()
}
