package ledger

import (
	"cmp"
	"fmt"
	"os"
)

// locked runs change with every other writer kept out and the head up to date.
func (l *Ledger) locked(change func() error) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return fmt.Errorf("the ledger %s: %w", l.path, os.ErrClosed)
	}
	if err := l.waitForLock(); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, l.lock.Release()) }()
	if err := l.refresh(); err != nil {
		return err
	}
	defer l.settle()
	return change()
}

// refresh reads what others have written since the lock was last held.
func (l *Ledger) refresh() error {
	if l.file != nil {
		info, err := os.Stat(l.path)
		if err == nil && os.SameFile(info, l.info) && l.catchUp(info.Size()) == nil {
			return nil
		}
	}
	if wasOpen := l.info != nil; wasOpen { // the log was rotated or removed, and the key may have been too
		l.signingKey = l.signingKey.current()
	}
	l.memory.load()
	return l.resume()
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

func (l *Ledger) closeFile() (err error) {
	if l.file != nil {
		err, l.file = l.file.Close(), nil
	}
	return err
}
