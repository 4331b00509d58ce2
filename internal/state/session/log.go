// Package session keeps a session as an append-only file that processes share
// under a lock.
//
// The file is JSON Lines. The first line is {"type":"session","v":1,"id":ID}, and
// every other is {"sealed":BASE64}: one entry under AES-256-GCM, bound to its
// position. The key serves one session alone. It lies under VOUCHGATE_HOME, beside
// the length that the file is known to have, and is destroyed when the session ends.
//
// An entry is visible to other processes when Append returns. It is not synced to
// the disk.
package session

import (
	"bufio"
	"crypto/cipher"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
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
	*state
	member *member
	head   head // as it was when the lock was taken
	// failure is that of the latest Read.
	failure error
	cursor
}

// cursor is how far a process has come in one session.
type cursor struct {
	key     [keyBytes]byte
	id      string
	aead    cipher.AEAD
	file    *os.File
	opened  fs.FileInfo
	offset  int64
	entries uint64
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
	s, err := openState(path)
	if err != nil {
		return nil, err
	}
	l := &Log{state: s}
	started := false
	err = s.locked(func() error {
		if err := checkIsSession(s.path); err != nil && !s.inUse(err) {
			return err
		}
		if started = s.over(); started {
			if err := s.start(lifetime, nil); err != nil {
				return err
			}
		}
		l.member, err = s.join()
		return err
	})
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	if started {
		sweep()
	}
	return l, nil
}

// Path returns the session's file.
func (l *Log) Path() string { return l.path }

// Close leaves the session, and ends one that lasts [WhileOpen] if no other
// process is in it.
func (l *Log) Close() error {
	err := l.locked(func() error {
		l.member.leave()
		l.rewind(head{})
		if h, err := l.readHead(); err != nil || h.lifetime != WhileOpen || l.occupied() {
			return err
		}
		return l.end()
	})
	l.member.leave() // also if the lock could not be had
	return errors.Join(err, l.close())
}

// Lock excludes other processes, and returns an id that changes with every reset.
func (l *Log) Lock() (id string, err error) {
	if err := l.lock.Acquire(patience); err != nil {
		return "", err
	}
	if l.head, err = l.readHead(); err != nil {
		l.Unlock()
		return "", l.fault(err)
	}
	if l.head.key != l.key {
		l.rewind(l.head)
	}
	return l.id, nil
}

// Unlock lets other processes in.
func (l *Log) Unlock() { _ = l.lock.Release() } // it fails only on a closed file, which holds no lock

func (c *cursor) rewind(h head) {
	if c.file != nil {
		_ = c.file.Close() // every write was checked
	}
	*c = cursor{key: h.key, id: h.id(), aead: h.cipher()}
}

func (l *Log) fault(cause error) error {
	return fmt.Errorf("the session file is unusable: %w (%s)", cause, l.path)
}

// Read passes take each entry that this Log has neither read nor appended. The
// entry is valid until take returns.
func (l *Log) Read(take func(entry []byte)) (err error) {
	if l.head.size-l.offset > 2*batchBytes {
		err = readAhead(l.read, take)
	} else {
		err = l.read(func(entry []byte, _ bool) { take(entry) })
	}
	if err == nil && l.head.abandoned {
		err = errAbandoned
	}
	if l.failure = err; err != nil {
		return l.fault(err)
	}
	return nil
}

func (l *Log) read(take func(entry []byte, standing bool)) error {
	size, err := l.measure()
	if err != nil {
		return err
	}
	if size > l.offset {
		if err := l.readUpTo(size, take); err != nil {
			return err
		}
	}
	if size < max(l.offset, l.head.size) {
		return errShorter
	}
	return nil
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

func (l *Log) readUpTo(size int64, take func(entry []byte, standing bool)) error {
	const window = 64 << 10
	in := bufio.NewReaderSize(io.NewSectionReader(l.file, l.offset, size-l.offset), int(min(window, size-l.offset)))
	var scratch unsealer
	for l.offset < size {
		line, err := readLine(in)
		switch {
		case errors.Is(err, io.EOF) && size < l.head.size:
			return errShorter
		case errors.Is(err, io.EOF):
			return errTorn
		case err != nil:
			return err
		case l.offset == 0:
			if string(line) != header(l.id) {
				return errors.New("its first line is that of another session or version")
			}
		default:
			entry, standing, ok := scratch.open(l.aead, l.entries, line)
			if !ok {
				return fmt.Errorf("line %d was not written there by Vouchgate", l.entries+2)
			}
			take(entry, standing)
			l.entries++
		}
		l.offset += int64(len(line))
	}
	return nil
}

// Append adds an entry, after a Read that succeeded under the same lock. A
// standing entry outlasts a reset.
func (l *Log) Append(entry []byte, standing bool) error {
	line := seal(l.aead, l.entries, entry, standing)
	end := l.offset + int64(len(line))
	if end > maxFileBytes {
		return l.fault(errFull)
	}
	_, err := l.file.WriteAt(line, l.offset)
	if err == nil {
		l.offset, l.entries = end, l.entries+1
		err = l.writeSize(end)
	} else {
		_ = l.file.Truncate(l.offset) // half a line that stays is mended later
	}
	if err != nil {
		return l.fault(err)
	}
	return nil
}

// Abandon makes every Read fail, in every process, until the session is mended or
// reset. It needs neither the lock nor room on the disk.
func (l *Log) Abandon() error {
	_, err := l.headFile.WriteAt([]byte{1}, abandonedAt)
	return err
}

// Reset forgets all but the standing entries of the session at path. Processes
// that are in it find that out when they next take the lock.
func Reset(path string) error {
	if known, err := isKnown(path); err != nil {
		return err
	} else if _, err := os.Lstat(path); err != nil && !known {
		return fmt.Errorf("there is no session at %s", path)
	}
	s, err := openState(path)
	if err != nil {
		return err
	}
	l := &Log{state: s}
	return errors.Join(s.locked(l.reset), s.close())
}

func (l *Log) reset() error {
	l.head, _ = l.readHead() // a damaged head is replaced too
	if err := checkIsSession(l.path); err != nil && !l.occupied() && !errors.Is(err, errShared) {
		return err
	}
	if l.head.lifetime != UntilExpiry && !l.occupied() {
		return l.end()
	}
	var kept []keptEntry
	l.rewind(l.head)
	_ = l.read(func(entry []byte, standing bool) { // what cannot be read is why one resets
		if standing {
			kept = append(kept, keptEntry{slices.Clone(entry), true})
		}
	})
	l.rewind(head{})
	if l.head.lifetime == 0 {
		return l.start(WhileOpen, kept)
	}
	return l.start(l.head.lifetime, kept)
}
