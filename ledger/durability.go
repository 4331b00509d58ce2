package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"os"
)

// syncTo makes the first count added records durable. Whoever waited for a sync that
// covered theirs has nothing left to do.
func (l *Ledger) syncTo(count int64) error {
	l.syncing.Lock()
	defer l.syncing.Unlock()
	if l.synced >= count {
		return nil
	}
	l.mu.Lock()
	written := l.added
	l.mu.Unlock()
	// A handle of its own, since a writer may close the ledger's at any time. If
	// the log has been rotated since, the rotation synced it.
	if err := syncFile(l.path); err != nil && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("syncing the ledger: %w", err)
	}
	l.synced = written
	return nil
}

// Path returns the ledger's file, which the sessions of a Guard protect.
func (l *Ledger) Path() string { return l.path }

// Checkpoint syncs the log and signs all that it holds. It also reports the
// failure of any checkpoint or rotation since it was last called.
func (l *Ledger) Checkpoint() error {
	return l.orDeferred(l.checkpoint(false))
}

func (l *Ledger) orDeferred(err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	err, l.deferred = cmp.Or(err, l.deferred), nil
	return err
}

// checkpoint signs the log. If it is the last, no record can slip in behind it.
func (l *Ledger) checkpoint(last bool) error {
	// Most of the syncing is done here, where it keeps no writer waiting.
	_ = syncFile(l.path)
	l.followKey()
	return l.locked(func() error {
		if l.timer != nil {
			l.timer.Stop()
			l.timer = nil
		}
		l.closed = last
		return l.sign()
	})
}

// followKey keeps a running writer from signing with a key that is nowhere on disk.
func (l *Ledger) followKey() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return
	}
	if l.signingKey.current() != l.signingKey {
		_ = l.closeFile() // the ledger is opened again with the new key
	}
	l.memory.restore()
}

func (l *Ledger) checkpointInBackground() {
	if err := l.checkpoint(false); err != nil && !errors.Is(err, os.ErrClosed) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.timer, l.deferred = nil, err
	}
}
