// Package filelock gives processes an exclusive lock that ends with its holder.
// The file stays open between uses, so taking the lock is one system call.
package filelock

import (
	"fmt"
	"os"
	"time"
)

// Lock is a lock on a file. It does not exclude goroutines that share it.
type Lock struct{ file *os.File }

// Open opens the lock file at path, creating it for its owner alone.
func Open(path string) (*Lock, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return &Lock{file}, nil
}

// Acquire waits for the lock. It gives up after patience, so that a holder that
// was suspended cannot hang every other process.
func (l *Lock) Acquire(patience time.Duration) error {
	const shortestPause, longestPause = 20 * time.Microsecond, time.Millisecond
	var deadline time.Time
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		if held, err := l.try(); held || err != nil {
			return err
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(patience)
		} else if time.Now().After(deadline) {
			return fmt.Errorf("another process has held %s for %v: resume or end it", l.file.Name(), patience)
		}
		time.Sleep(pause)
	}
}

// Close releases the lock, if it is held, and the file.
func (l *Lock) Close() error { return l.file.Close() }
