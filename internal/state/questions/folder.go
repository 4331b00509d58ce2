package questions

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
	"github.com/vouchgate/vouchgate/internal/state/home"
)

// keyBytes is half for sealing entries, and half for naming their files.
const keyBytes = 64

// Folder is a [Store] under VOUCHGATE_HOME. It is only a cache of what a person may yet answer:
// an entry that cannot be read counts as absent, and its question is put again.
type Folder struct{ name string }

// FolderOf returns the folder of the session that every process knows by this name.
func FolderOf(session string) Folder {
	sum := sha256.Sum256([]byte(session))
	return Folder{hex.EncodeToString(sum[:16])}
}

// Folders returns those of all sessions.
func Folders() (folders []Folder) {
	found, _ := os.ReadDir(Folder{}.path())
	for _, entry := range found {
		folders = append(folders, Folder{entry.Name()})
	}
	return folders
}

func (f Folder) path(file ...string) string {
	state, err := home.Path()
	if err != nil {
		return "" // which no file has
	}
	return filepath.Join(state, "questions", f.name, filepath.Join(file...))
}

// stored keeps arguments as they are, which encoding them as JSON would not.
type stored struct {
	Entry
	Args []byte
}

// Put implements [Store].
func (f Folder) Put(e *Entry) error {
	k, err := ensureKey()
	if err != nil {
		return err
	}
	s := stored{*e, e.Call.Args}
	s.Call.Args = nil
	plain, err := json.Marshal(s)
	if err == nil {
		err = f.makeRoom(len(plain))
	}
	if err != nil {
		return err
	}
	for _, state := range states {
		_ = os.Remove(f.path(k.fileOf(e.Call, state))) // at most one is there
	}
	file := k.fileOf(e.Call, e.State)
	return os.WriteFile(f.path(file), k.aead.Seal(nil, nil, plain, []byte(f.name+file)), 0o600)
}

// makeRoom removes the entries that have expired, and the oldest of too many. A new folder
// clears away those of other sessions.
func (f Folder) makeRoom(size int) error {
	if _, err := os.Stat(f.path()); err != nil {
		for _, other := range Folders() {
			other.trim(0, 0)
			_ = os.Remove(other.path()) // only if it is empty
		}
	}
	f.trim(1, size)
	return os.MkdirAll(f.path(), 0o700)
}

// trim leaves room for so many more entries and bytes.
func (f Folder) trim(count, size int) {
	entries, _ := os.ReadDir(f.path())
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		count, size = count+1, size+int(file.Size())
		if count > maxPerSession || size > maxBytes || time.Since(file.ModTime()) > Lifetime {
			_ = os.Remove(f.path(file.Name())) // one that stays grants nothing more than it did
		}
	}
}

// Get implements [Store].
func (f Folder) Get(call gate.Call, state State) *Entry {
	k, err := readKey()
	if err != nil {
		return nil
	}
	return f.open(k, k.fileOf(call, state))
}

// List implements [Store].
func (f Folder) List(state State) (found []*Entry) {
	k, err := readKey()
	if err != nil {
		return nil
	}
	files, _ := os.ReadDir(f.path())
	for _, file := range files {
		if filepath.Ext(file.Name()) != "."+string(state) {
			continue
		}
		if e := f.open(k, file.Name()); e != nil {
			found = append(found, e)
		}
	}
	return found
}

func (f Folder) open(k *key, file string) *Entry {
	content, err := os.ReadFile(f.path(file))
	if err == nil {
		content, err = k.aead.Open(nil, nil, content, []byte(f.name+file))
	}
	var s stored
	if err != nil || json.Unmarshal(content, &s) != nil || s.expired() {
		return nil
	}
	s.Call.Args = s.Args
	return &s.Entry
}

// Remove implements [Store].
func (f Folder) Remove(call gate.Call, state State) bool {
	k, err := readKey()
	return err == nil && os.Remove(f.path(k.fileOf(call, state))) == nil
}

type key struct {
	aead   cipher.AEAD
	naming []byte
}

// fileOf is keyed, since a password among the arguments could be guessed from a plain digest.
func (k *key) fileOf(call gate.Call, state State) string {
	mac := hmac.New(sha256.New, k.naming)
	_, _ = fmt.Fprintf(mac, "%q %q %q %q ", call.Server, call.Tool, call.Agent, call.Dir) // a hash does not fail
	mac.Write(call.Args)
	return hex.EncodeToString(mac.Sum(nil)[:16]) + "." + string(state)
}

func keyPath(state string) string { return filepath.Join(state, "keys", "questions.key") }

func readKey() (*key, error) {
	state, err := home.Path()
	if err != nil {
		return nil, err
	}
	secret, err := os.ReadFile(keyPath(state))
	if err != nil {
		return nil, err
	}
	if _, err := home.Ensure(); err != nil { // somebody else may have chosen the key
		return nil, err
	}
	if len(secret) != keyBytes {
		return nil, fmt.Errorf("%s is damaged: delete it", keyPath(state))
	}
	block, _ := aes.NewCipher(secret[:keyBytes/2]) // the key has a valid size
	aead, _ := cipher.NewGCMWithRandomNonce(block) // the block is AES
	return &key{aead, secret[keyBytes/2:]}, nil
}

func ensureKey() (*key, error) {
	if k, err := readKey(); !errors.Is(err, fs.ErrNotExist) {
		return k, err
	}
	secret := make([]byte, keyBytes)
	_, _ = rand.Read(secret) // it never fails
	state, err := home.Ensure()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(keyPath(state)), 0o700)
	}
	if err == nil {
		err = atomicfile.Create(keyPath(state), secret)
	}
	if err != nil {
		return nil, err
	}
	return readKey() // another process may have made one first
}
