//go:build linux || darwin

package filelock

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// Frequent is a [Lock] that keeps its file open between uses, which makes each a third as costly.
type Frequent struct {
	path   string
	file   *os.File // nil until it is needed
	opened syscall.Stat_t
}

// OpenFrequent is [Open] for a Frequent, which must be closed.
func OpenFrequent(path string) (*Frequent, error) {
	l := &Frequent{path: path}
	return l, l.open()
}

func (l *Frequent) open() (err error) {
	if l.file, err = os.OpenFile(l.path, openFlags, 0o600); err != nil {
		return err
	}
	if err := syscall.Fstat(int(l.file.Fd()), &l.opened); err != nil {
		return errors.Join(err, l.Close())
	}
	return nil
}

// Acquire is [Lock.Acquire].
func (l *Frequent) Acquire(patience time.Duration) error { return acquire(l.path, patience, l.try) }

func (l *Frequent) try() (held bool, err error) {
	if l.file == nil || l.wasReplaced() {
		_ = l.Close() // it holds no lock and no data
		if err := l.open(); err != nil {
			return false, err
		}
	}
	err = syscall.Flock(int(l.file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

// wasReplaced reports whether a newcomer would lock another file.
func (l *Frequent) wasReplaced() bool {
	var now syscall.Stat_t
	return syscall.Stat(l.path, &now) != nil || now.Dev != l.opened.Dev || now.Ino != l.opened.Ino
}

// Release gives the lock up, if it is held.
func (l *Frequent) Release() error {
	if l.file == nil {
		return nil
	}
	return syscall.Flock(int(l.file.Fd()), syscall.LOCK_UN)
}

// Close gives up the file, and with it the lock.
func (l *Frequent) Close() (err error) {
	if l.file != nil {
		err, l.file = l.file.Close(), nil
	}
	return err
}
