package session

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/filelock"
	"github.com/vouchgate/vouchgate/internal/state/home"
)

// patience is how long a process waits for the lock.
const patience = 30 * time.Second

// The layout of a head. The session file's path follows it.
const (
	versionAt = iota
	lifetimeAt
	abandonedAt
	sizeAt    = 8
	keyAt     = sizeAt + 8
	headBytes = keyAt + keyBytes

	headVersion = 1
	headName    = "head"
	lockName    = "lock"
)

// head is the small file that holds a session's key, and the length that its file must at
// least have. The zero value stands for no session.
type head struct {
	lifetime  Lifetime
	abandoned bool
	size      int64
	key       [keyBytes]byte
}

func nameFor(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

func (h head) id() string { return nameFor(h.key[:]) }

// keyFoldersIn holds a folder for each session file: its head, its lock, its snapshots, and
// a file for each process that is in the session.
func keyFoldersIn(home string) string { return filepath.Join(home, "session-keys") }

func keyFolderOf(home, resolved string) string {
	return filepath.Join(keyFoldersIn(home), nameFor([]byte(resolved)))
}

func openPath(path string) (*Log, error) {
	dir, err := home.Ensure()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		path, err = resolve(path)
	}
	if err != nil {
		return nil, err
	}
	return openFolder(keyFolderOf(dir, path), path)
}

func openFolder(folder, path string) (l *Log, err error) {
	l = &Log{path: path, folder: folder}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	if l.lock, err = filelock.Open(filepath.Join(folder, lockName)); err != nil {
		return nil, err
	}
	l.headFile, err = os.OpenFile(filepath.Join(folder, headName), os.O_RDWR|os.O_CREATE, 0o600)
	return l, err
}

func (l *Log) closeFiles() error {
	l.rewind(head{})
	return errors.Join(l.headFile.Close(), l.lock.Release())
}

// once runs work under the lock, and is the last use of l.
func (l *Log) once(work func() error) error {
	defer func() { _ = l.closeFiles() }() // every write was checked
	if err := l.lock.Acquire(patience); err != nil {
		return err
	}
	return work()
}

func (l *Log) readHead() (head, error) {
	var b [headBytes]byte
	switch n, err := l.headFile.ReadAt(b[:], 0); {
	case err != nil && !errors.Is(err, io.EOF):
		return head{}, err
	case n == 0:
		return head{}, nil
	case n < headBytes || b[versionAt] != headVersion:
		return head{}, fmt.Errorf("%s is damaged or of another version", l.headFile.Name())
	}
	return head{
		lifetime: Lifetime(b[lifetimeAt]), abandoned: b[abandonedAt] != 0,
		size: int64(binary.BigEndian.Uint64(b[sizeAt:])), key: [keyBytes]byte(b[keyAt:]),
	}, nil
}

func (l *Log) writeSize(size int64) error {
	_, err := l.headFile.WriteAt(binary.BigEndian.AppendUint64(nil, uint64(size)), sizeAt)
	return err
}

// keptEntry is an entry that is carried over into a new file.
type keptEntry struct {
	entry         []byte
	outlastsReset bool
}

// start begins a session under a new key.
func (l *Log) start(lifetime Lifetime, kept []keptEntry) error {
	l.rewind(head{}) // an open file cannot be replaced everywhere
	content, err := l.newKey(lifetime, kept)
	if err != nil {
		return err
	}
	return replace(l.path, content)
}

// newKey writes a new head, and returns the content of the file that goes with it.
func (l *Log) newKey(lifetime Lifetime, kept []keptEntry) (content []byte, err error) {
	l.dropSnapshots()
	var h head
	_, _ = rand.Read(h.key[:]) // it never fails
	content, cipher := []byte(header(h.id())), newCipher(h.key)
	for n, k := range kept {
		content = append(content, sealLine(cipher, uint64(n), k.entry, k.outlastsReset, lifetime)...)
	}
	b := make([]byte, headBytes, headBytes+len(l.path))
	b[versionAt], b[lifetimeAt] = headVersion, byte(lifetime)
	binary.BigEndian.PutUint64(b[sizeAt:], uint64(len(content)))
	copy(b[keyAt:], h.key[:])
	_, err = l.headFile.WriteAt(append(b, l.path...), 0)
	return content, err
}

// end removes the session's file, unless another has taken its place, and its key.
func (l *Log) end() error {
	if err := checkIsSession(l.path); err == nil || errors.Is(err, errShared) {
		if err := os.Remove(l.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	l.dropSnapshots()
	_ = os.Remove(filepath.Join(l.folder, draftName)) // a process may have died while it wrote one
	return l.headFile.Truncate(0)
}
