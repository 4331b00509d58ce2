package session

import (
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
)

const keyFormat = "vouchgate-session-key/1 "

// Key seals the sessions in a database. It stays out of that, so whoever can read or
// edit the tables can neither read an entry nor forge one.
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

// Cipher returns that of one life of a session.
func (k *Key) Cipher(id ID, life string) Cipher {
	key, _ := hkdf.Key(sha256.New, k.secret, []byte(life), id.Caller+"/"+id.Name, keyBytes) // the length is valid
	return newCipher([keyBytes]byte(key))
}
