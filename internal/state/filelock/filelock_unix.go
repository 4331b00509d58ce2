//go:build unix

package filelock

import (
	"errors"
	"syscall"
)

// try takes the lock if it is free.
func (l *Lock) try() (bool, error) {
	err := syscall.Flock(int(l.file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, syscall.EINTR) {
		return false, nil
	}
	return err == nil, err
}

// Release gives the lock up.
func (l *Lock) Release() error { return syscall.Flock(int(l.file.Fd()), syscall.LOCK_UN) }
