package questions

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/state/session"
)

// Folder is a [Store] under VOUCHGATE_HOME. It is only a cache of what a person may yet answer:
// an entry that cannot be read counts as absent, and its question is put again.
type Folder struct {
	name   string
	recent *recent
}

// FolderOf returns the folder of the session that every process knows by this name.
func FolderOf(name string) Folder {
	sum := sha256.Sum256([]byte(name))
	return Folder{hex.EncodeToString(sum[:16]), new(recent)}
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
		all = append(all, Folder{entry.Name(), new(recent)})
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
	key, err := f.key()
	if err != nil {
		return err
	}
	name := nameOf(key, e.Call)
	s := stored{*e, e.Call.Args}
	s.Call.Args, s.Name = nil, f.nameOfFile(name)
	file := name + string(e.State)
	plain, err := json.Marshal(s)
	if err == nil {
		err = f.makeRoom(file, len(plain))
	}
	if err != nil {
		return err
	}
	return os.WriteFile(f.path(file), f.cipher(key, file).Seal(0, plain), 0o600)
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
	if key == nil {
		return nil
	}
	files := slices.DeleteFunc(f.fileNames(), func(file string) bool { return !strings.HasSuffix(file, string(state)) })
	slices.Sort(files)
	for _, file := range files {
		if e := f.open(key, file); e != nil {
			found = append(found, e)
		}
	}
	return found
}

func (f Folder) fileNames() []string {
	folder, err := os.Open(f.path())
	if err != nil {
		return nil
	}
	defer func() { _ = folder.Close() }() // it was only read
	names, _ := folder.Readdirnames(0)    // what cannot be read counts as absent
	return names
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
	if key == nil {
		return false
	}
	name := nameOf(key, call)
	removed := os.Remove(f.path(name+string(state))) == nil
	if removed {
		f.recent.forgetFiles()
	}
	return removed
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
		key, _ = f.key()
	}
	return key
}
