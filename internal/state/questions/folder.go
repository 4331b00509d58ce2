package questions

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/state/session"
)

// Folder is a [Store] under VOUCHGATE_HOME. It is only a cache of what a person may yet answer:
// an entry that cannot be read counts as absent, and its question is put again.
type Folder struct{ name string }

// FolderOf returns the folder of the session that every process knows by this name.
func FolderOf(name string) Folder {
	sum := sha256.Sum256([]byte(name))
	return Folder{hex.EncodeToString(sum[:16])}
}

// Clear ends the questions of a session that is over.
func (f Folder) Clear() {
	if path := f.path(); path != "" && f.name != "" {
		_ = os.RemoveAll(path) // what stays expires
	}
}

// folders returns those of all sessions.
func folders() (all []Folder) {
	found, _ := os.ReadDir(Folder{}.path())
	for _, entry := range found {
		all = append(all, Folder{entry.Name()})
	}
	return all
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
	key, err := session.HomeKey()
	if err != nil {
		return err
	}
	name := nameOf(key, e.Call)
	s := stored{*e, e.Call.Args}
	s.Call.Args, s.Name = nil, f.nameOfFile(name)
	plain, err := json.Marshal(s)
	if err == nil {
		err = f.makeRoom(name, len(plain))
	}
	if err != nil {
		return err
	}
	file := name + string(e.State)
	return os.WriteFile(f.path(file), f.cipher(key, file).Seal(0, plain), 0o600)
}

// lastSweep is when this process last cleared away the expired questions of other sessions.
var lastSweep atomic.Int64

// makeRoom removes the entry of a name, those that have expired, and the oldest of too many.
// A new folder clears away those of other sessions, once a minute at most.
func (f Folder) makeRoom(name string, size int) error {
	if _, err := os.Stat(f.path()); err == nil {
		for _, state := range states {
			_ = os.Remove(f.path(name + string(state))) // at most one is there
		}
		f.trim(1, size)
	} else if minute := time.Now().Unix() / 60; lastSweep.Swap(minute) != minute {
		for _, other := range folders() {
			other.trim(0, 0)
			_ = os.Remove(other.path()) // only if it is empty
		}
	}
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
	if key := f.keyIfUsed(); key != nil {
		return f.open(key, nameOf(key, call)+string(state))
	}
	return nil
}

// List implements [Store].
func (f Folder) List(state State) (found []*Entry) {
	key := f.keyIfUsed()
	files, _ := os.ReadDir(f.path())
	for _, file := range files {
		if key == nil || filepath.Ext(file.Name()) != string(state) {
			continue
		}
		if e := f.open(key, file.Name()); e != nil {
			found = append(found, e)
		}
	}
	return found
}

func (f Folder) open(key *session.Key, file string) *Entry {
	sealed, _ := os.ReadFile(f.path(file)) // nothing is not authentic
	plain, authentic := f.cipher(key, file).Open(0, sealed)
	var s stored
	if !authentic || json.Unmarshal(plain, &s) != nil || s.expired() {
		return nil
	}
	s.Call.Args = s.Args
	return &s.Entry
}

// Remove implements [Store].
func (f Folder) Remove(call gate.Call, state State) bool {
	key := f.keyIfUsed()
	return key != nil && os.Remove(f.path(nameOf(key, call)+string(state))) == nil
}

// nameOf is keyed, since a password among the arguments could be guessed from a plain digest.
func nameOf(key *session.Key, call gate.Call) string {
	return key.Name(fmt.Sprintf("%q %q %q %q %x", call.Server, call.Tool, call.Agent, call.Dir, sha256.Sum256(call.Args)))
}

func (f Folder) cipher(key *session.Key, file string) session.Cipher {
	return key.Cipher(session.ID{Caller: "questions/" + f.name, Name: file}, "")
}

// keyIfUsed returns nil unless there may be something to read, so that looking makes no key.
func (f Folder) keyIfUsed() (key *session.Key) {
	if _, err := os.Stat(f.path()); err == nil {
		key, _ = session.HomeKey()
	}
	return key
}
