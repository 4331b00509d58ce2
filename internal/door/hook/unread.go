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

// timeToLock is the age below which a mark may not be locked yet. Its process backdates
// it once it is.
const timeToLock = time.Minute

func unreadFolder(sessionFile string) string {
	return filepath.Join(filepath.Dir(sessionFile), "unread")
}

// markUnread marks a result that the model will see and the session does not have yet.
// The mark is a locked file, so a process that fails, overruns or is killed leaves it
// behind unlocked without having to do anything.
func markUnread(sessionFile string) (*filelock.Lock, error) {
	folder := unreadFolder(sessionFile)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	mark, err := filelock.Take(filepath.Join(folder, filepath.Base(sessionFile)+"-"+rand.Text()), time.Second)
	if err != nil {
		return nil, err
	}
	// Unlike writing to it, this needs no room on the disk.
	return mark, os.Chtimes(mark.Path(), time.Time{}, time.Now().Add(-2*timeToLock))
}

// clearUnread makes the mark young again before it lets go, so that no other process takes it for a lost one.
func clearUnread(mark *filelock.Lock) error {
	return errors.Join(os.Chtimes(mark.Path(), time.Time{}, time.Now()), mark.Remove())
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
