package session

import (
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

// presencePrefix starts the name of a lock that shows a process to be in a session, and dies
// with it. A file that stays behind counts for nothing.
const presencePrefix = "member-"

// occupied reports whether a process is in the session, or may be. It clears away
// the files of those that died.
func (l *Log) occupied() bool {
	files, err := os.ReadDir(l.folder)
	found := err != nil
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), presencePrefix) {
			continue
		}
		if presence, err := filelock.Take(filepath.Join(l.folder, file.Name()), 0); err == nil {
			_ = presence.Remove()
		} else {
			found = true
		}
	}
	return found
}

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

// EndIfDeserted ends the session at path if it lasts [WhileOpen] and its processes were killed.
// What it cannot end now waits for the next call, or for its expiry.
func EndIfDeserted(path string) {
	l, err := openPath(path)
	if err != nil {
		return
	}
	if l.lock.Acquire(0) == nil {
		if h, err := l.readHead(); err == nil && h.lifetime == WhileOpen && !l.occupied() {
			_ = l.end()
		}
	}
	_ = l.closeFiles()
}
