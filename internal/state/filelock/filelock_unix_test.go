//go:build unix

package filelock

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// Release 0.1 calls flock(2) itself, and its processes may run beside ours.
func TestExcludesAPlainFlockBothWays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	other, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = other.Close() }()
	take := func() error { return syscall.Flock(int(other.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }

	err = With(path, 0, func() error {
		if take() == nil {
			t.Error("the other took a lock that was held")
		}
		return nil
	})
	if err != nil || take() != nil {
		t.Fatalf("the lock was not taken and given up: %v", err)
	}
	if With(path, 0, func() error { return nil }) == nil {
		t.Error("it took the lock that the other holds")
	}
}

func TestOutlastsItsFolder(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "lock")
	running, err := Open(path)
	if err != nil || os.RemoveAll(folder) != nil || running.Acquire(0) != nil {
		t.Fatalf("the lock was not taken: %v", err)
	}
	defer func() { _ = running.Release() }()
	newcomer, err := Open(path)
	if err != nil || newcomer.Acquire(0) == nil {
		t.Errorf("a newcomer was not kept out: %v", err)
	}
}

func TestAFrequentLockFollowsItsPath(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "state")
	path := filepath.Join(folder, "lock")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	running, err := OpenFrequent(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = running.Close() }()
	newcomer := func() error { return With(path, 0, func() error { return nil }) }
	for name, change := range map[string]func() error{
		"nothing":        func() error { return nil },
		"file removed":   func() error { return os.Remove(path) },
		"folder removed": func() error { return os.RemoveAll(folder) },
		"folder moved":   func() error { return os.Rename(folder, folder+".old") },
	} {
		if err := errors.Join(change(), running.Acquire(0)); err != nil || newcomer() == nil {
			t.Errorf("%s: a newcomer was not kept out: %v", name, err)
		}
		if err := errors.Join(running.Release(), newcomer()); err != nil {
			t.Errorf("%s: the lock was not given up: %v", name, err)
		}
	}
}
