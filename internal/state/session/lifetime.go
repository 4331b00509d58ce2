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

const memberPrefix = "member-"

// member shows that a process is in a session, by a lock that dies with it.
type member struct {
	path string
	lock *filelock.Lock
}

func (s *state) join() (*member, error) {
	path := filepath.Join(s.folder, memberPrefix+rand.Text())
	lock, err := filelock.Open(path)
	if err != nil {
		return nil, err
	}
	if err := lock.Acquire(patience); err != nil {
		return nil, err
	}
	return &member{path, lock}, nil
}

// leave cannot fail to give up the lock, and a file that stays behind counts for nothing.
func (m *member) leave() {
	_ = m.lock.Release()
	_ = os.Remove(m.path)
}

// occupied reports whether a process is in the session, or may be. It clears away
// the files of those that died.
func (s *state) occupied() bool {
	files, err := os.ReadDir(s.folder)
	found := err != nil
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), memberPrefix) {
			continue
		}
		m := member{path: filepath.Join(s.folder, file.Name())}
		if m.lock, err = filelock.Open(m.path); err != nil {
			return true
		}
		if m.lock.Acquire(0) == nil {
			m.leave()
		} else {
			found = true
		}
	}
	return found
}

// inUse reports whether a file that no longer looks like a session is a running
// one that was damaged.
func (s *state) inUse(problem error) bool { return errors.Is(problem, errForeign) && s.occupied() }

// over reports whether there is no session to join.
func (s *state) over() bool {
	h, err := s.readHead()
	if s.occupied() || err != nil {
		return false
	}
	if h.lifetime == 0 { // a file without a key may be a session of another VOUCHGATE_HOME
		info, err := os.Lstat(s.path)
		return err != nil || info.Size() == 0
	}
	return h.lifetime == WhileOpen || expired(s.folder)
}

func expired(folder string) bool {
	info, err := os.Stat(filepath.Join(folder, headName))
	return err == nil && time.Since(info.ModTime()) > Expiry
}

// pathIn returns the path of a state's session file, or "" if the session has ended.
func pathIn(folder string) string {
	b, _ := os.ReadFile(filepath.Join(folder, headName))
	return string(b[min(len(b), headBytes):])
}

// states lists the folders that can be read.
func states() (folders []string) {
	dir, err := home.Path()
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(statesIn(dir))
	for _, entry := range entries {
		folders = append(folders, filepath.Join(statesIn(dir), entry.Name()))
	}
	return folders
}

// Known lists the files of the sessions under VOUCHGATE_HOME.
func Known() (paths []string) {
	for _, folder := range states() {
		if path := pathIn(folder); path != "" {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// sweep removes expired sessions. What it cannot remove now waits for the next.
func sweep() {
	for _, folder := range states() {
		if !expired(folder) {
			continue
		}
		s, err := openFolder(folder, pathIn(folder))
		if err != nil {
			continue
		}
		if s.lock.Acquire(0) == nil && expired(folder) && !s.occupied() && s.end() == nil {
			_ = os.RemoveAll(folder)
		}
		_ = s.close()
	}
}
