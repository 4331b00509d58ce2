package questions

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/session"
)

// recentFor is how long a process goes by what it has read of a folder. An agent that is
// refused again and again must not cost a look at every file each time.
const recentFor = time.Second

type recent struct {
	mu        sync.Mutex
	key       *session.Key
	keyRead   time.Time
	files     []keptFile // the newest first
	filesRead time.Time
}

type keptFile struct {
	name    string
	size    int
	written time.Time
}

func (r *recent) forgetFiles() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.filesRead = time.Time{}
}

func (f Folder) key() (_ *session.Key, err error) {
	r := f.recent
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.key == nil || time.Since(r.keyRead) > recentFor {
		r.key, err = session.HomeKey()
		r.keyRead = time.Now()
	}
	return r.key, err
}

// lastSweep is when this process last cleared away the expired questions of other sessions.
var lastSweep atomic.Int64

// makeRoom removes the entries about the same call as a file, those that have expired, and the oldest
// of too many. A new folder clears away those of other sessions, once a minute at most.
func (f Folder) makeRoom(file string, size int) error {
	r, call := f.recent, strings.TrimSuffix(file, filepath.Ext(file))
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, err := os.Stat(f.path()); err != nil {
		sweep()
		r.files, r.filesRead = []keptFile{{file, size, time.Now()}}, time.Now()
		return os.MkdirAll(f.path(), 0o700)
	}
	for _, state := range states {
		_ = os.Remove(f.path(call + string(state))) // at most one is there
	}
	if time.Since(r.filesRead) > recentFor {
		r.files, r.filesRead = f.keptFiles(), time.Now()
	}
	r.files = slices.DeleteFunc(r.files, func(kept keptFile) bool { return strings.HasPrefix(kept.name, call) })
	r.files = f.trim(slices.Insert(r.files, 0, keptFile{file, size, time.Now()}))
	return nil
}

func sweep() {
	if minute := time.Now().Unix() / 60; lastSweep.Swap(minute) == minute {
		return
	}
	for _, other := range folders() {
		other.trim(other.keptFiles())
		_ = os.Remove(other.path()) // only if it is empty
	}
}

func (f Folder) keptFiles() (files []keptFile) {
	entries, _ := os.ReadDir(f.path())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, keptFile{info.Name(), int(info.Size()), info.ModTime()})
		}
	}
	slices.SortFunc(files, func(a, b keptFile) int { return b.written.Compare(a.written) })
	return files
}

// trim removes the files that have expired or are past a limit, and returns the others.
func (f Folder) trim(files []keptFile) []keptFile {
	size, oldest := 0, time.Now().Add(-Lifetime)
	for i, file := range files {
		if size += file.size; i >= maxPerSession || i > 0 && size > maxBytes || file.written.Before(oldest) {
			for _, surplus := range files[i:] {
				_ = os.Remove(f.path(surplus.name)) // one that stays grants nothing more than it did
			}
			return files[:i]
		}
	}
	return files
}
