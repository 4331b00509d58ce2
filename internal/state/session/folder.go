package session

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
	"github.com/vouchgate/vouchgate/internal/state/filelock"
)

const fileSuffix = ".session"

// folderStore keeps each session as the file of a [Log], whose time of change is its last use.
// No process stays in one, so an idle session holds no file open.
type folderStore struct {
	home   string
	limits Limits

	mu sync.Mutex
	// counts holds each caller's sessions, as this process last counted them.
	counts map[string]int
}

// InFolder returns the [Store] in a state folder.
func InFolder(home string, limits Limits) (Store, error) {
	f := &folderStore{home: home, limits: limits, counts: map[string]int{}}
	return f, os.MkdirAll(f.filesOf(""), 0o700)
}

func (f *folderStore) filesOf(caller string) string {
	return filepath.Join(f.home, "service-sessions", caller)
}

func (f *folderStore) path(id ID) string {
	return filepath.Join(f.filesOf(id.Caller), id.Name+fileSuffix)
}

// keyFolder lies a level below those of other sessions, so that their sweep passes over it.
func (f *folderStore) keyFolder(id ID) string {
	return filepath.Join(keyFoldersIn(f.home), "service", id.Name)
}

// forCaller runs work while nobody else creates or deletes sessions of a caller.
func (f *folderStore) forCaller(caller string, work func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := os.MkdirAll(f.filesOf(caller), 0o700); err != nil {
		return err
	}
	return filelock.With(filepath.Join(f.filesOf(caller), lockName), patience, work)
}

// check returns ErrUnknown if a session is missing or has expired.
func (f *folderStore) check(id ID) error {
	info, err := os.Stat(f.path(id))
	if errors.Is(err, fs.ErrNotExist) || err == nil && time.Since(info.ModTime()) > f.limits.Idle {
		return ErrUnknown
	}
	return err
}

func (f *folderStore) use(id ID) error {
	if err := f.check(id); err != nil {
		return err
	}
	return os.Chtimes(f.path(id), time.Time{}, time.Now())
}

func (f *folderStore) Create(_ context.Context, id ID) (created bool, err error) {
	if f.use(id) == nil {
		return false, nil // the usual case need not wait for sessions that are being started
	}
	err = f.forCaller(id.Caller, func() error {
		if err := f.use(id); !errors.Is(err, ErrUnknown) {
			return err
		}
		if n, counted := f.counts[id.Caller]; !counted || n >= f.limits.PerCaller {
			if err := f.sweep(id.Caller); err != nil {
				return err
			}
		}
		if f.counts[id.Caller] >= f.limits.PerCaller {
			return ErrTooMany
		}
		if err := f.markExpired(id); err != nil {
			return err
		}
		f.counts[id.Caller]++
		created = true
		return f.withLog(id, func(l *Log) error { return l.startDurably([]keptEntry{{}}) })
	})
	return created, err
}

// startDurably leaves any earlier file whole until the new one and its key are on the disk.
func (l *Log) startDurably(kept []keptEntry) error {
	content, err := l.newKey(UntilExpiry, kept)
	if err = cmp.Or(err, l.headFile.Sync(), atomicfile.SyncFolder(l.headFile.Name()), atomicfile.SyncFolder(l.folder)); err != nil {
		return err
	}
	return atomicfile.Replace(l.path, content)
}

func (f *folderStore) withLog(id ID, work func(*Log) error) error {
	l, err := openFolder(f.keyFolder(id), f.path(id))
	if err != nil {
		return err
	}
	return l.once(func() error { return work(l) })
}

func (f *folderStore) Update(_ context.Context, id ID, work func(Locked) error) error {
	if err := f.use(id); err != nil {
		return err
	}
	return f.withLog(id, func(l *Log) error {
		if l.refresh() != nil || !l.startsRight() {
			if err := f.migrate(id, l); err != nil {
				return err
			}
		}
		return work(lockedFile{l})
	})
}

type lockedFile struct{ log *Log }

func (f lockedFile) Life() string { return f.log.id }

func (f lockedFile) Read(at *Position, take func(entry []byte)) error {
	l := f.log
	l.Position = *at
	err := l.read(func(entry []byte, _ bool) { take(entry) })
	*at = l.Position
	if _, ofDisk := errors.AsType[*fs.PathError](err); err == nil || ofDisk {
		return err
	} else if errors.Is(err, errTorn) && l.offset >= l.head.size {
		return l.file.Truncate(l.offset) // its writer died before it could answer
	}
	return ErrDamaged
}

// Append syncs once. A power cut that keeps the head's length and loses the entry leaves a
// damaged session, which refuses, and never a shorter one.
func (f lockedFile) Append(at *Position, entry []byte) error {
	err := f.log.Append(entry, false)
	*at = f.log.Position
	return cmp.Or(err, f.log.file.Sync())
}

func (f *folderStore) Delete(_ context.Context, id ID) error {
	return f.forCaller(id.Caller, func() error { return cmp.Or(f.unmark(id), f.check(id), f.remove(id)) })
}

func (f *folderStore) remove(id ID) error {
	_ = os.Remove(f.path(id) + ".lock") // of release 0.1
	return cmp.Or(os.Remove(f.path(id)), os.RemoveAll(f.keyFolder(id)))
}

func (f *folderStore) expire(id ID) error {
	if err := f.markExpired(id); err != nil {
		return err
	}
	return f.remove(id)
}

func (f *folderStore) Sweep(context.Context) error {
	callers, err := os.ReadDir(f.filesOf(""))
	for _, caller := range callers {
		if caller.IsDir() {
			err = errors.Join(err, f.forCaller(caller.Name(), func() error { return f.sweep(caller.Name()) }), f.sweepMarks(caller.Name()))
		}
	}
	return err
}

// sweep deletes a caller's expired sessions and counts the rest.
func (f *folderStore) sweep(caller string) error {
	files, err := os.ReadDir(f.filesOf(caller))
	f.counts[caller] = 0
	for _, file := range files {
		name, isSession := strings.CutSuffix(file.Name(), fileSuffix)
		if id := (ID{caller, name}); isSession && errors.Is(f.check(id), ErrUnknown) {
			err = errors.Join(err, f.expire(id))
		} else if isSession {
			f.counts[caller]++
		}
	}
	return err
}

func (f *folderStore) Ping(context.Context) error {
	_, err := os.Stat(f.filesOf(""))
	return err
}

func (*folderStore) Close() {}
