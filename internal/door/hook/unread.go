package hook

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/filelock"
	"github.com/vouchgate/vouchgate/internal/state/session"
)

// unread marks a result that the model will see and the session does not have yet.
// It is a locked file, so a process that fails, overruns or is killed leaves it
// behind unlocked without having to do anything.
type unread struct {
	path string
	lock *filelock.Lock
}

// timeToLock is the age below which a mark may not be locked yet. Its process backdates
// it once it is.
const timeToLock = time.Minute

func unreadFolder(sessionFile string) string {
	return filepath.Join(filepath.Dir(sessionFile), "unread")
}

func markUnread(sessionFile string) (*unread, error) {
	folder := unreadFolder(sessionFile)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	u := &unread{path: filepath.Join(folder, filepath.Base(sessionFile)+"-"+rand.Text())}
	var err error
	if u.lock, err = filelock.Open(u.path); err != nil {
		return nil, err
	}
	if err := u.lock.Acquire(time.Second); err != nil {
		return nil, err
	}
	// Unlike writing to it, this needs no room on the disk.
	if err := os.Chtimes(u.path, time.Time{}, time.Now().Add(-2*timeToLock)); err != nil {
		return nil, errors.Join(err, u.lock.Release())
	}
	return u, nil
}

// clear makes the mark young again before it lets go, so that no other process takes it for a lost one.
func (u *unread) clear() error {
	return errors.Join(os.Chtimes(u.path, time.Time{}, time.Now()), u.lock.Release(), os.Remove(u.path))
}

// abandon leaves a mark that was not cleared to the next process.
func (u *unread) abandon() {
	if u != nil {
		_ = u.lock.Release() // it is released already if the mark was cleared
	}
}

// lostResults returns the marks of a session whose processes are gone.
func lostResults(sessionFile string) (paths []string, err error) {
	folder := unreadFolder(sessionFile)
	marks, err := os.ReadDir(folder)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	for _, mark := range marks {
		path := filepath.Join(folder, mark.Name())
		info, err := mark.Info()
		switch {
		case err != nil: // another session's, cleared meanwhile
		case time.Since(info.ModTime()) > 2*session.Expiry:
			_ = os.Remove(path) // its session has expired
		case !strings.HasPrefix(mark.Name(), filepath.Base(sessionFile)):
		case (time.Since(info.ModTime()) >= timeToLock || info.Size() > 0) && !held(path): // the first release wrote a byte
			paths = append(paths, path)
		}
	}
	return paths, err
}

func held(path string) bool {
	lock, err := filelock.Open(path)
	if err != nil {
		return false
	}
	defer lock.Release() //nolint:errcheck // nothing was written
	return lock.Acquire(0) != nil
}
