package sessionstore

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
)

const keyFormat = "vouchgate-session-key/1 "

// Key seals the entries of every session. It stays out of the store, so whoever can
// read or edit that can neither read an entry nor forge one.
type Key struct{ secret []byte }

// LoadKey returns the key at path, which is made on first use.
func LoadKey(path string) (*Key, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			err = atomicfile.Create(path, []byte(keyFormat+rand.Text()+rand.Text()+"\n"))
		}
		if err == nil {
			data, err = os.ReadFile(path) // another process may have won
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the sessions' key: %w", err)
	}
	secret, ok := strings.CutPrefix(strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff")), keyFormat)
	if !ok || len(secret) < sha256.Size {
		return nil, fmt.Errorf("%s is not a key for sessions: restore it, or remove it and lose the open sessions", path)
	}
	return &Key{[]byte(secret)}, nil
}

// NameOf returns the same name whenever a caller gives an id, and no other caller can work it out.
func (k *Key) NameOf(caller, id string) string {
	const nameBytes = 20
	digest, _ := hkdf.Key(sha256.New, k.secret, nil, caller+" names "+id, nameBytes) // the length is valid
	return base32.StdEncoding.EncodeToString(digest)
}

// Sealer seals and opens one session's entries, in order.
type Sealer struct {
	aead    cipher.AEAD
	entries uint64
}

// Sealer starts at a session's first entry.
func (k *Key) Sealer(id ID) *Sealer {
	key, _ := hkdf.Key(sha256.New, k.secret, nil, id.Caller+"/"+id.Name, sha256.Size) // the length is valid
	block, _ := aes.NewCipher(key)                                                    // so is this
	aead, _ := cipher.NewGCMWithRandomNonce(block)                                    // the block is AES
	return &Sealer{aead: aead}
}

func (s *Sealer) next() []byte {
	s.entries++
	return binary.BigEndian.AppendUint64(nil, s.entries)
}

// Seal returns the next entry.
func (s *Sealer) Seal(plain []byte) []byte { return s.aead.Seal(nil, nil, plain, s.next()) }

// Open reads the next entry.
func (s *Sealer) Open(sealed []byte) ([]byte, error) {
	plain, err := s.aead.Open(nil, nil, sealed, s.next())
	if err != nil {
		return nil, fmt.Errorf("%w, or was sealed by a replica with another key", ErrDamaged)
	}
	return plain, nil
}
