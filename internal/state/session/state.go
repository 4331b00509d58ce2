package session

import (
	"crypto/aes"
	"crypto/cipher"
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

	keyBytes    = 32
	headVersion = 1
	headName    = "head"
)

// head is what is known of a session apart from its file. The zero value stands
// for no session.
type head struct {
	lifetime  Lifetime
	abandoned bool
	size      int64
	key       [keyBytes]byte
}

func (h head) id() string {
	sum := sha256.Sum256(h.key[:])
	return hex.EncodeToString(sum[:16])
}

func (h head) cipher() cipher.AEAD {
	block, _ := aes.NewCipher(h.key[:])            // the key has a valid size
	aead, _ := cipher.NewGCMWithRandomNonce(block) // the block is AES
	return aead
}

// state is the folder under VOUCHGATE_HOME that belongs to one session file. It
// holds the head, the lock, a snapshot, and a file for each process in the session.
type state struct {
	path, folder string
	lock         *filelock.Lock
	headFile     *os.File
}

func statesIn(home string) string { return filepath.Join(home, "session-keys") }

func stateFolder(home, resolved string) string {
	sum := sha256.Sum256([]byte(resolved))
	return filepath.Join(statesIn(home), hex.EncodeToString(sum[:16]))
}

func isKnown(path string) (bool, error) {
	dir, err := home.Path()
	if err == nil {
		path, err = resolve(path)
	}
	return err == nil && pathIn(stateFolder(dir, path)) != "", err
}

func openState(path string) (*state, error) {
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
	return openFolder(stateFolder(dir, path), path)
}

func openFolder(folder, path string) (s *state, err error) {
	s = &state{path: path, folder: folder}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	if s.lock, err = filelock.Open(filepath.Join(folder, "lock")); err != nil {
		return nil, err
	}
	if s.headFile, err = os.OpenFile(filepath.Join(folder, headName), os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *state) close() error { return errors.Join(s.headFile.Close(), s.lock.Release()) }

func (s *state) locked(work func() error) error {
	if err := s.lock.Acquire(patience); err != nil {
		return err
	}
	return errors.Join(work(), s.lock.Release())
}

func (s *state) readHead() (head, error) {
	var b [headBytes]byte
	switch n, err := s.headFile.ReadAt(b[:], 0); {
	case err != nil && !errors.Is(err, io.EOF):
		return head{}, err
	case n == 0:
		return head{}, nil
	case n < headBytes || b[versionAt] != headVersion:
		return head{}, fmt.Errorf("%s is damaged or of another version", s.headFile.Name())
	}
	return head{
		lifetime: Lifetime(b[lifetimeAt]), abandoned: b[abandonedAt] != 0,
		size: int64(binary.BigEndian.Uint64(b[sizeAt:])), key: [keyBytes]byte(b[keyAt:]),
	}, nil
}

func (s *state) writeSize(size int64) error {
	_, err := s.headFile.WriteAt(binary.BigEndian.AppendUint64(nil, uint64(size)), sizeAt)
	return err
}

// keptEntry is an entry that is carried over into a new file.
type keptEntry struct {
	entry    []byte
	standing bool
}

// start begins a session under a new key.
func (s *state) start(lifetime Lifetime, kept []keptEntry) error {
	s.dropSnapshots()
	var h head
	_, _ = rand.Read(h.key[:]) // it never fails
	content, aead := []byte(header(h.id())), h.cipher()
	for n, k := range kept {
		content = append(content, seal(aead, uint64(n), k.entry, k.standing)...)
	}
	b := make([]byte, headBytes, headBytes+len(s.path))
	b[versionAt], b[lifetimeAt] = headVersion, byte(lifetime)
	binary.BigEndian.PutUint64(b[sizeAt:], uint64(len(content)))
	copy(b[keyAt:], h.key[:])
	if _, err := s.headFile.WriteAt(append(b, s.path...), 0); err != nil {
		return err
	}
	return replace(s.path, content)
}

// end removes the session's file, unless another has taken its place, and its key.
func (s *state) end() error {
	if err := checkIsSession(s.path); err == nil || errors.Is(err, errShared) {
		if err := os.Remove(s.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	s.dropSnapshots()
	return s.headFile.Truncate(0)
}
