// Package session stores sessions: lists of sealed entries that only grow, and that processes
// share under a lock. A [Log] is one in a file. A [Store] has those of a service's callers, in
// such files or, with the package postgres, in a database.
//
// A file is JSON Lines. The first line is {"type":"session","v":1,"id":ID}, and every other is
// {"sealed":BASE64}: one entry under a [Cipher]. Its key serves one session alone. It lies under
// VOUCHGATE_HOME, beside the length that the file is known to have, and is destroyed when the
// session ends.
package session

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vouchgate/vouchgate/internal/state/filelock"
)

// maxFileBytes leaves room for the gate's default limit on text, with the calls.
const maxFileBytes = 2 << 30

var (
	errMissing   = errors.New("it has gone missing")
	errReplaced  = errors.New("it was replaced by another file")
	errShorter   = errors.New("it has become shorter")
	errTorn      = errors.New("its last line is half written")
	errAbandoned = errors.New("a process could not add to it what the agent read")
	errNoKey     = errors.New("its key is not in this VOUCHGATE_HOME")
	errFull      = fmt.Errorf("it has reached its limit of %d bytes", int64(maxFileBytes))
)

// Log is one process's hold on a session. It is not safe for concurrent use.
type Log struct {
	// path is the session's file, and folder that of its key.
	path, folder string
	lock         *filelock.Lock
	headFile     *os.File
	presence     *filelock.Lock
	head         head // as it was when the lock was taken
	// failure is that of the latest Read.
	failure error
	cursor
}

// cursor is how far a process has come in one session.
type cursor struct {
	key    [keyBytes]byte
	id     string
	cipher Cipher
	file   *os.File
	opened fs.FileInfo
	pages  pageFile
	Position
}

// Lifetime says when a session ends. The process that starts it chooses.
type Lifetime byte

// The lifetimes.
const (
	// UntilExpiry outlasts its processes, until it has been unused for [Expiry].
	UntilExpiry Lifetime = iota + 1
	// WhileOpen ends when the last process closes it or dies.
	WhileOpen
)

// Open joins the session in the file at path, or starts one. A session that is
// damaged can be joined: [Log.Read] says what is wrong.
func Open(path string, lifetime Lifetime) (*Log, error) {
	l, err := openPath(path)
	if err != nil {
		return nil, err
	}
	started, err := l.enter(lifetime)
	if err != nil {
		return nil, errors.Join(err, l.closeFiles())
	}
	if started {
		sweep()
	}
	return l, nil
}

func (l *Log) enter(lifetime Lifetime) (started bool, err error) {
	if err := l.lock.Acquire(patience); err != nil {
		return false, err
	}
	defer l.Unlock()
	// A file that does not look like a session may be a running one that was damaged.
	if err := checkIsSession(l.path); err != nil && (!errors.Is(err, errForeign) || !l.occupied()) {
		return false, err
	}
	started = l.over()
	if started {
		if err := l.start(lifetime, nil); err != nil {
			return false, err
		}
	}
	l.presence, err = filelock.Take(filepath.Join(l.folder, presencePrefix+rand.Text()), patience)
	return started, err
}

// Path returns the session's file.
func (l *Log) Path() string { return l.path }

// Close leaves the session, and ends one that lasts [WhileOpen] if no other
// process is in it.
func (l *Log) Close() error {
	defer l.presence.Remove() //nolint:errcheck // also if the lock cannot be had
	return l.once(func() error {
		_ = l.presence.Remove()
		l.rewind(head{})
		if h, err := l.readHead(); err != nil || h.lifetime != WhileOpen || l.occupied() {
			return err
		}
		return l.end()
	})
}

// Lock excludes other processes, and returns an id that changes with every reset.
func (l *Log) Lock() (id string, err error) {
	if err := l.lock.Acquire(patience); err != nil {
		return "", err
	}
	if err := l.refresh(); err != nil {
		l.Unlock()
		return "", l.fault(err)
	}
	return l.id, nil
}

// refresh reads the head, and goes back to the start if the session has been reset.
func (l *Log) refresh() (err error) {
	if l.head, err = l.readHead(); err == nil && l.head.key != l.key {
		l.rewind(l.head)
	}
	return err
}

// Unlock lets other processes in.
func (l *Log) Unlock() { _ = l.lock.Release() } // it fails only on a closed file, which holds no lock

func (c *cursor) rewind(h head) {
	if c.file != nil {
		_ = c.file.Close() // every write was checked
	}
	c.pages.close()
	*c = cursor{key: h.key, id: h.id(), cipher: newCipher(h.key)}
}

func (l *Log) fault(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("the session file is unusable: %w (%s)", cause, l.path)
}

// Read passes take each entry that this Log has neither read nor appended. The
// entry is valid until take returns.
func (l *Log) Read(take func(entry []byte)) error {
	err := l.read(func(entry []byte, _ bool) { take(entry) })
	if err == nil && l.head.abandoned {
		err = errAbandoned
	}
	l.failure = err
	return l.fault(err)
}

func (l *Log) read(take func(entry []byte, outlastsReset bool)) error {
	size, err := l.measure()
	if err == nil && size > l.offset {
		err = l.readUpTo(size, take)
	}
	if size < max(l.offset, l.head.size) && (err == nil || errors.Is(err, errTorn)) {
		return errShorter
	}
	return err
}

// measure returns the size of the file, which must be the one that was opened.
func (l *Log) measure() (int64, error) {
	info, err := inspect(l.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return 0, errMissing
	case err != nil:
		return 0, err
	case l.head.lifetime == 0:
		return 0, errNoKey
	case info.Size() > maxFileBytes:
		return 0, errFull
	}
	if l.file == nil {
		if l.file, l.opened, err = openExisting(l.path); err != nil {
			return 0, err
		}
	}
	if !os.SameFile(info, l.opened) {
		return 0, errReplaced
	}
	return info.Size(), nil
}

func (l *Log) readUpTo(size int64, take func(entry []byte, outlastsReset bool)) error {
	const window = 64 << 10
	in := bufio.NewReaderSize(io.NewSectionReader(l.file, l.offset, size-l.offset), int(min(window, size-l.offset)))
	var buffer []byte
	for l.offset < size {
		line, err := readLine(in)
		switch {
		case errors.Is(err, io.EOF):
			return errTorn
		case err != nil:
			return err
		case l.offset == 0:
			if string(line) != header(l.id) {
				return errors.New("its first line is that of another session or version")
			}
		default:
			entry, outlastsReset, ok := openLine(l.cipher, l.Entries, line, &buffer)
			if !ok {
				return fmt.Errorf("line %d was not written there by Vouchgate", l.Entries+2)
			}
			take(entry, outlastsReset)
			l.Entries++
		}
		l.offset += int64(len(line))
	}
	return nil
}

// Append adds an entry, after a Read that succeeded under the same lock. Other processes
// see it at once, but it is not synced to the disk.
func (l *Log) Append(entry []byte, outlastsReset bool) error {
	line := sealLine(l.cipher, l.Entries, entry, outlastsReset, l.head.lifetime)
	end := l.offset + int64(len(line))
	if end > maxFileBytes {
		return l.fault(errFull)
	}
	_, err := l.file.WriteAt(line, l.offset)
	if err == nil {
		l.offset, l.Entries = end, l.Entries+1
		err = l.writeSize(end)
	} else {
		_ = l.file.Truncate(l.offset) // half a line that stays is mended later
	}
	return l.fault(err)
}

// Abandon makes every Read fail, in every process, until the session is mended or
// reset. It needs neither the lock nor room on the disk.
func (l *Log) Abandon() error {
	_, err := l.headFile.WriteAt([]byte{1}, abandonedAt)
	return err
}

// Reset forgets the session at path, but for the entries that outlast a reset. Processes
// that are in it find that out when they next take the lock.
func Reset(path string) error {
	resolved, err := resolve(path)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(path); err != nil && !slices.Contains(Known(), resolved) {
		return fmt.Errorf("there is no session at %s", path)
	}
	l, err := openPath(path)
	if err != nil {
		return err
	}
	return l.once(l.reset)
}

func (l *Log) reset() error {
	l.head, _ = l.readHead() // a damaged head is replaced too
	if err := checkIsSession(l.path); err != nil && !l.occupied() && !errors.Is(err, errShared) {
		return err
	}
	if l.head.lifetime != UntilExpiry && !l.occupied() {
		return l.end()
	}
	kept, _ := l.keep(func(k keptEntry) bool { return k.outlastsReset }) // what cannot be read is why one resets
	return l.start(cmp.Or(l.head.lifetime, WhileOpen), kept)
}

// keep returns the wanted entries from the start of the file, up to any damage.
func (l *Log) keep(wanted func(keptEntry) bool) (kept []keptEntry, damage error) {
	l.rewind(l.head)
	damage = l.read(func(entry []byte, outlastsReset bool) {
		if wanted(keptEntry{entry, outlastsReset}) {
			kept = append(kept, keptEntry{slices.Clone(entry), outlastsReset})
		}
	})
	return kept, damage
}
