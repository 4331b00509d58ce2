package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/vouchgate/vouchgate/internal/state/filelock"
)

// locked runs change with every other writer kept out and the head up to date.
func (l *Ledger) locked(change func() error) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return fmt.Errorf("the ledger %s: %w", l.path, os.ErrClosed)
	}
	if err := l.acquire(); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, l.lock.Release()) }()
	defer l.settle()
	return change()
}

// acquire takes the lock and reads what others have written since it was last held.
func (l *Ledger) acquire() (err error) {
	if l.file != nil {
		if err := l.waitForLock(); err != nil {
			return err
		}
		if info, err := os.Stat(l.path); err == nil && os.SameFile(info, l.info) && l.catchUp(info.Size()) == nil {
			return nil
		}
	}
	// The log was rotated or removed, and the lock file may have been too.
	_ = l.release()
	if wasOpen := l.info != nil; wasOpen {
		l.signingKey = l.signingKey.current()
		_ = os.MkdirAll(filepath.Dir(l.path), 0o700) // a failure shows next
	}
	if l.lock, err = filelock.Open(l.path + lockSuffix); err != nil {
		return fmt.Errorf("cannot open the ledger: %w", err)
	}
	l.lockInfo, _ = os.Stat(l.path + lockSuffix) // without it, the next checkpoint opens it again
	if err = l.waitForLock(); err == nil {
		l.memory.load()
		err = l.resume()
	}
	if err != nil {
		_ = l.release()
	}
	return err
}

// waitForLock spares each record in turn the whole wait for a writer that has frozen.
func (l *Ledger) waitForLock() error {
	patience := cmp.Or(l.config.LockPatience, lockPatience)
	if l.lockedOut {
		patience = min(patience, shortPatience)
	}
	err := l.lock.Acquire(patience)
	l.lockedOut = err != nil
	return err
}

func (l *Ledger) release() error {
	err := l.closeFile()
	if l.lock != nil {
		err, l.lock = errors.Join(err, l.lock.Close()), nil
	}
	return err
}

func (l *Ledger) closeFile() (err error) {
	if l.file != nil {
		err, l.file = l.file.Close(), nil
	}
	return err
}

// dropStaleLock lets go of a lock file that was removed, which keeps no new writer out.
// Looking at every record would slow each.
func (l *Ledger) dropStaleLock() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if info, err := os.Stat(l.path + lockSuffix); err != nil || !os.SameFile(info, l.lockInfo) {
		_ = l.release()
	}
}
