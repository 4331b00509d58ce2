package session

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
	"github.com/vouchgate/vouchgate/internal/state/home"
)

const keyBytes = 32

// Cipher seals the entries of one session with AES-256-GCM, each bound to its number.
type Cipher struct{ aead cipher.AEAD }

func newCipher(key [keyBytes]byte) Cipher {
	block, _ := aes.NewCipher(key[:])              // the key has a valid size
	aead, _ := cipher.NewGCMWithRandomNonce(block) // the block is AES
	return Cipher{aead}
}

// Seal returns the nth entry as it is stored. It may overwrite entry.
func (c Cipher) Seal(n uint64, entry []byte) []byte {
	return c.aead.Seal(entry[:0], nil, entry, binary.BigEndian.AppendUint64(nil, n))
}

// Open returns the nth entry, if it was sealed as that. It overwrites sealed.
func (c Cipher) Open(n uint64, sealed []byte) (entry []byte, authentic bool) {
	entry, err := c.aead.Open(sealed[:0], nil, sealed, binary.BigEndian.AppendUint64(nil, n))
	return entry, err == nil
}

const keyFormat = "vouchgate-session-key/1 "

// Key seals the sessions in a database, and open questions. It lies apart from them, so whoever
// can read or edit those can neither read an entry nor forge one.
type Key struct{ secret []byte }

// LoadKey returns the key in a state folder, where it is made on first use.
func LoadKey(home string) (*Key, error) {
	path := filepath.Join(home, "keys", "sessions.key")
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

// HomeKey returns the key under VOUCHGATE_HOME.
func HomeKey() (*Key, error) {
	state, err := home.Ensure() // or somebody else may have chosen the key
	if err != nil {
		return nil, err
	}
	return LoadKey(state)
}

// Cipher returns that of one life of a session.
func (k *Key) Cipher(id ID, life string) Cipher {
	key, _ := hkdf.Key(sha256.New, k.secret, []byte(life), id.Caller+"/"+id.Name, keyBytes) // the length is valid
	return newCipher([keyBytes]byte(key))
}

// Name returns a digest from which nobody without the key can guess the text.
func (k *Key) Name(text string) string {
	name, _ := hkdf.Key(sha256.New, k.secret, []byte("names"), text, 16) // the length is valid
	return hex.EncodeToString(name)
}
