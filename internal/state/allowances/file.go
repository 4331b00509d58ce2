package allowances

import (
	"bytes"
	"crypto/hmac"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
	"github.com/vouchgate/vouchgate/internal/state/filelock"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/state/session"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

const (
	fileName      = "allowances.jsonl"
	formatVersion = 1
	maxFileBytes  = 4 << 20
	lockPatience  = 10 * time.Second
)

// File is what the file holds.
type File struct {
	Path    string
	InForce []Allowance
	// Ignored has the numbers of the lines that Vouchgate did not write with its present key.
	Ignored []int

	lines []line
}

// line has an id only if it is in force.
type line struct{ id, text string }

type tagged struct {
	Version int `json:"version"`
	Allowance
	Tag string `json:"tag,omitempty"`
}

func tagOf(key *session.Key, a Allowance) string {
	content, _ := json.Marshal(tagged{Version: formatVersion, Allowance: a}) // it has only plain fields
	return key.Name("allowance " + string(content))
}

func read() (path string, data []byte, err error) {
	state, err := home.Path()
	if err != nil {
		return "", nil, err
	}
	path = filepath.Join(state, fileName)
	if data, err = textfile.ReadFile(path, maxFileBytes); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return path, data, err
}

// Load reads the file, which need not exist.
func Load() (*File, error) {
	path, data, err := read()
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

func parse(path string, data []byte) (*File, error) {
	f := &File{Path: path}
	if len(data) == 0 {
		return f, nil
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	key, err := session.HomeKey()
	if err != nil {
		return nil, err
	}
	for raw := range strings.Lines(text) {
		var t tagged
		l := line{text: strings.TrimSpace(raw)}
		if json.Unmarshal([]byte(l.text), &t) == nil && t.Version == formatVersion && hmac.Equal([]byte(t.Tag), []byte(tagOf(key, t.Allowance))) {
			l.id, f.InForce = t.ID, append(f.InForce, t.Allowance)
		} else if l.text != "" {
			f.Ignored = append(f.Ignored, len(f.lines)+1)
		}
		f.lines = append(f.lines, l)
	}
	return f, nil
}

// Edit runs work on the file with other writers kept out. Nothing changes unless work saves it.
func Edit(work func(*File) error) error {
	state, err := home.Ensure()
	if err != nil {
		return err
	}
	return filelock.With(filepath.Join(state, fileName+".lock"), lockPatience, func() error {
		f, err := Load()
		if err != nil {
			return err
		}
		return work(f)
	})
}

// Find returns the allowance of an id, or nil.
func (f *File) Find(id string) *Allowance {
	if i := slices.IndexFunc(f.InForce, func(a Allowance) bool { return strings.EqualFold(a.ID, id) }); i >= 0 {
		return new(f.InForce[i])
	}
	return nil
}

// Add takes an allowance that is named and valid.
func (f *File) Add(a Allowance) error {
	key, err := session.HomeKey()
	if err != nil {
		return err
	}
	text, _ := json.Marshal(tagged{formatVersion, a, tagOf(key, a)}) // it has only plain fields
	f.InForce, f.lines = append(f.InForce, a), append(f.lines, line{a.ID, string(printable.JSON(text))})
	if len(f.InForce) > maxAllowances || len(f.content()) > maxFileBytes {
		return fmt.Errorf("there is room for %d allowances and %d MiB: remove some, or move them to a policy's allow list", maxAllowances, maxFileBytes>>20)
	}
	return nil
}

// Remove drops the allowance of an id.
func (f *File) Remove(id string) {
	f.InForce = slices.DeleteFunc(f.InForce, func(a Allowance) bool { return a.ID == id })
	f.lines = slices.DeleteFunc(f.lines, func(l line) bool { return l.id == id })
}

// content keeps the lines that are ignored, since their key may yet be restored.
func (f *File) content() (data []byte) {
	for _, l := range f.lines {
		data = append(append(data, l.text...), '\n')
	}
	return data
}

// Save is for the work of [Edit].
func (f *File) Save() error { return atomicfile.Replace(f.Path, f.content()) }

// Reader follows the file for a process that decides. The zero value is ready, and safe for concurrent use.
type Reader struct {
	mu      sync.Mutex
	data    []byte
	inForce []Allowance
}

// For returns the allowances that hold in a project now. A file that cannot be read allows nothing.
func (r *Reader) For(project func() string) (found []gate.Allowance) {
	all := r.current()
	for i := range all {
		if all[i].Project == "" || all[i].holdsIn(project()) {
			found = append(found, all[i].Allowance)
		}
	}
	return found
}

func (r *Reader) current() []Allowance {
	path, data, err := read()
	if err != nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !bytes.Equal(data, r.data) {
		f, err := parse(path, data)
		if err != nil {
			return nil
		}
		r.data, r.inForce = data, f.InForce
	}
	return r.inForce
}
