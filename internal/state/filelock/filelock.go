// Package filelock gives processes an exclusive lock that ends with its holder.
package filelock

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// Lock is a lock on a file. It does not exclude goroutines that share it.
type Lock struct{ file *flock.Flock }

// A file that blocks would cost four more system calls each time that it is opened.
const openFlags = os.O_RDWR | os.O_CREATE | syscall.O_NONBLOCK

// Open makes sure of the lock file at path, creating it for its owner alone.
func Open(path string) (*Lock, error) {
	file, err := os.OpenFile(path, openFlags, 0o600)
	if err != nil {
		return nil, err
	}
	return &Lock{flock.New(path, flock.SetFlag(openFlags))}, file.Close()
}

// Take opens the lock at path and acquires it.
func Take(path string, patience time.Duration) (*Lock, error) {
	lock, err := Open(path)
	if err != nil {
		return nil, err
	}
	return lock, lock.Acquire(patience)
}

// With runs work while it holds the lock at path.
func With(path string, patience time.Duration, work func() error) error {
	lock, err := Take(path, patience)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Release() }() // it fails only on a closed file, which holds no lock
	return work()
}

// Acquire waits for the lock. It gives up after patience, so that a holder that
// was suspended cannot hang every other process. A lock file that was removed, even with
// its folder, is made again, so that running processes and new ones exclude each other.
func (l *Lock) Acquire(patience time.Duration) error {
	return acquire(l.Path(), patience, l.file.TryLock)
}

func acquire(path string, patience time.Duration, try func() (held bool, err error)) error {
	const shortestPause, longestPause = 20 * time.Microsecond, time.Millisecond
	deadline := time.Now().Add(patience)
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		held, err := try()
		if errors.Is(err, os.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
			held, err = try()
		}
		if held || err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("another process has held %s for %v: resume or end it", path, patience)
		}
		time.Sleep(pause)
	}
}

// Release gives the lock up, if it is held.
func (l *Lock) Release() error { return l.file.Unlock() }

// Path returns the lock's file.
func (l *Lock) Path() string { return l.file.Path() }

// Remove gives the lock up, and deletes its file.
func (l *Lock) Remove() error { return errors.Join(l.Release(), os.Remove(l.Path())) }
