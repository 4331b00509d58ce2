package session

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/filelock"
	"github.com/vouchgate/vouchgate/internal/state/home"
)

// Expiry is how long a session that no process is in outlasts its last entry.
const Expiry = 7 * 24 * time.Hour

// presencePrefix starts the name of the file of a [presence].
const presencePrefix = "member-"

// presence shows that a process is in a session, by a lock that dies with it.
type presence struct {
	path string
	lock *filelock.Lock
}

func (l *Log) showPresence() (*presence, error) {
	path := filepath.Join(l.folder, presencePrefix+rand.Text())
	lock, err := filelock.Open(path)
	if err != nil {
		return nil, err
	}
	if err := lock.Acquire(patience); err != nil {
		return nil, err
	}
	return &presence{path, lock}, nil
}

// end cannot fail to give up the lock, and a file that stays behind counts for nothing.
func (p *presence) end() {
	_ = p.lock.Release()
	_ = os.Remove(p.path)
}

// occupied reports whether a process is in the session, or may be. It clears away
// the files of those that died.
func (l *Log) occupied() bool {
	files, err := os.ReadDir(l.folder)
	found := err != nil
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), presencePrefix) {
			continue
		}
		p := presence{path: filepath.Join(l.folder, file.Name())}
		if p.lock, err = filelock.Open(p.path); err != nil {
			return true
		}
		if p.lock.Acquire(0) == nil {
			p.end()
		} else {
			found = true
		}
	}
	return found
}

// inUse reports whether a file that no longer looks like a session is a running
// one that was damaged.
func (l *Log) inUse(problem error) bool { return errors.Is(problem, errForeign) && l.occupied() }

// over reports whether there is no session to join.
func (l *Log) over() bool {
	h, err := l.readHead()
	if l.occupied() || err != nil {
		return false
	}
	if h.lifetime == 0 { // a file without a key may be a session of another VOUCHGATE_HOME
		info, err := os.Lstat(l.path)
		return err != nil || info.Size() == 0
	}
	return h.lifetime == WhileOpen || expired(l.folder)
}

func expired(folder string) bool {
	info, err := os.Stat(filepath.Join(folder, headName))
	return err == nil && time.Since(info.ModTime()) > Expiry
}

// pathIn returns the path of a key folder's session file, or "" if the session has ended.
func pathIn(folder string) string {
	b, _ := os.ReadFile(filepath.Join(folder, headName))
	return string(b[min(len(b), headBytes):])
}

// keyFolders lists those that can be read.
func keyFolders() (folders []string) {
	dir, err := home.Path()
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(keyFoldersIn(dir))
	for _, entry := range entries {
		folders = append(folders, filepath.Join(keyFoldersIn(dir), entry.Name()))
	}
	return folders
}

// Known lists the files of the sessions under VOUCHGATE_HOME.
func Known() (paths []string) {
	for _, folder := range keyFolders() {
		if path := pathIn(folder); path != "" {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// sweep removes expired sessions. What it cannot remove now waits for the next.
func sweep() {
	for _, folder := range keyFolders() {
		if !expired(folder) {
			continue
		}
		l, err := openFolder(folder, pathIn(folder))
		if err != nil {
			continue
		}
		if l.lock.Acquire(0) == nil && expired(folder) && !l.occupied() && l.end() == nil {
			_ = os.RemoveAll(folder)
		}
		_ = l.closeFiles()
	}
}
