package sessionstore

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
	"github.com/vouchgate/vouchgate/internal/state/filelock"
)

// A file is this line, the length of what counts, and then each entry after its own
// length. Lengths are 8 bytes, big-endian. Changing the first commits an entry.
const (
	fileFormat = "vouchgate-session/1\n"
	lengthSize = 8
	headerSize = int64(len(fileFormat) + lengthSize)

	fileSuffix, lockSuffix = ".session", ".lock"
	lockPatience           = 30 * time.Second
)

type files struct {
	folder string
	limits Limits

	mu sync.Mutex
	// counts holds each caller's sessions, as this process last counted them.
	counts map[string]int
}

// Files returns a store in a folder, with a folder for each caller.
func Files(folder string, limits Limits) (Store, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	return &files{folder: folder, limits: limits, counts: map[string]int{}}, nil
}

func (f *files) path(id ID) string { return filepath.Join(f.folder, id.Caller, id.Name+fileSuffix) }

func length(n int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(n)) }

func (f *files) Create(_ context.Context, id ID) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := os.MkdirAll(filepath.Join(f.folder, id.Caller), 0o700); err != nil {
		return err
	}
	if err := f.check(id); !errors.Is(err, ErrUnknown) {
		return cmp.Or(err, ErrExists)
	} else if err := f.remove(id); err != nil {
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
	f.counts[id.Caller]++
	return atomicfile.Create(f.path(id), append([]byte(fileFormat), length(headerSize)...))
}

// check reports whether a session is there and has not expired.
func (f *files) check(id ID) error {
	info, err := os.Stat(f.path(id))
	if errors.Is(err, fs.ErrNotExist) || err == nil && time.Since(info.ModTime()) > f.limits.Idle {
		return ErrUnknown
	}
	return err
}

func (f *files) Update(_ context.Context, id ID, from int64, take func([]byte) error, change func() ([]byte, error)) (int64, error) {
	if err := f.check(id); err != nil {
		return 0, err
	}
	lock, err := filelock.Open(f.path(id) + lockSuffix)
	if err != nil {
		return 0, err
	}
	defer func() { _ = lock.Release() }()
	if err := lock.Acquire(lockPatience); err != nil {
		return 0, err
	}
	file, err := os.OpenFile(f.path(id), os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, ErrUnknown
	} else if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }() // synced, if it was written
	end, err := readEntries(file, max(from, headerSize), take)
	if err != nil {
		return 0, err
	}
	entry, err := change()
	if err != nil {
		return 0, err
	} else if entry == nil {
		return end, os.Chtimes(f.path(id), time.Time{}, time.Now())
	}
	return appendEntry(file, end, entry)
}

func readEntries(file *os.File, at int64, take func([]byte) error) (end int64, err error) {
	header := make([]byte, headerSize)
	if _, err := file.ReadAt(header, 0); err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	if end = int64(binary.BigEndian.Uint64(header[len(fileFormat):])); !strings.HasPrefix(string(header), fileFormat) || end < at || end > info.Size() {
		return 0, ErrDamaged
	}
	for in := bufio.NewReader(io.NewSectionReader(file, at, end-at)); at < end; {
		var size int64
		if binary.Read(in, binary.BigEndian, &size) != nil || size < 0 || size > end-at-lengthSize {
			return 0, ErrDamaged
		}
		entry := make([]byte, size)
		if _, err := io.ReadFull(in, entry); err != nil {
			return 0, err
		}
		if err := take(entry); err != nil {
			return 0, err
		}
		at += lengthSize + size
	}
	return end, nil
}

// appendEntry syncs once. A power cut that keeps the length and loses the entry leaves
// a damaged session, which refuses, and never a shorter one.
func appendEntry(file *os.File, end int64, entry []byte) (int64, error) {
	written, err := file.WriteAt(append(length(int64(len(entry))), entry...), end)
	if end += int64(written); err == nil {
		_, err = file.WriteAt(length(end), int64(len(fileFormat)))
	}
	if err == nil {
		err = file.Sync()
	}
	if err != nil {
		return 0, fmt.Errorf("writing the session: %w", err)
	}
	return end, nil
}

func (f *files) Delete(_ context.Context, id ID) error {
	if err := f.check(id); err != nil {
		return err
	}
	return f.remove(id)
}

func (f *files) remove(id ID) error {
	err := os.Remove(f.path(id))
	_ = os.Remove(f.path(id) + lockSuffix) // an unused session has none
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (f *files) Sweep(context.Context) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	callers, err := os.ReadDir(f.folder)
	for _, caller := range callers {
		if caller.IsDir() {
			err = errors.Join(err, f.sweep(caller.Name()))
		}
	}
	return err
}

// sweep deletes a caller's expired sessions and counts the rest.
func (f *files) sweep(caller string) error {
	entries, err := os.ReadDir(filepath.Join(f.folder, caller))
	f.counts[caller] = 0
	for _, entry := range entries {
		name, isSession := strings.CutSuffix(entry.Name(), fileSuffix)
		if id := (ID{caller, name}); isSession && errors.Is(f.check(id), ErrUnknown) {
			err = errors.Join(err, f.remove(id))
		} else if isSession {
			f.counts[caller]++
		}
	}
	return err
}

func (f *files) Ping(context.Context) error {
	_, err := os.Stat(f.folder)
	return err
}

func (*files) Close() {}
