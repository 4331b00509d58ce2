package pins

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
	"github.com/vouchgate/vouchgate/internal/state/filelock"
)

// lenient keeps a definition whole, however sloppily its server wrote it.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// file is what is stored for one server. It holds whole definitions and not their
// digests, so a change in how they are compared invalidates nothing.
type file struct {
	Version int              `json:"version"`
	Label   string           `json:"label"`
	Tools   map[string]*tool `json:"tools"`
}

type tool struct {
	// Accepted is ordered oldest first.
	Accepted []jsontext.Value `json:"accepted,omitempty"`
	// Held is the latest definition that is not among them.
	Held jsontext.Value `json:"held,omitzero"`
}

func (f *file) changes() (changes []Change) {
	for _, name := range slices.Sorted(maps.Keys(f.Tools)) {
		if t := f.Tools[name]; t.Held != nil {
			changes = append(changes, Change{Tool: name, Old: t.latest(), New: t.Held})
		}
	}
	return changes
}

func (s *Server) read() (*file, error) {
	data, err := os.ReadFile(s.path)
	if err != nil {
		return nil, err
	}
	var f file
	err = json.Unmarshal(data, &f, lenient)
	if f.Version > version {
		return nil, fmt.Errorf("%s has pins of version %d: upgrade Vouchgate", s.path, f.Version)
	}
	if err != nil || f.Version != version || f.Tools == nil || slices.Contains(slices.Collect(maps.Values(f.Tools)), nil) {
		return nil, fmt.Errorf("the pins in %s are damaged: \"vouchgate pins forget %s\" trusts the server's tools anew", s.path, s.ID)
	}
	return &f, nil
}

// update changes the file under a lock, and writes it if change says so.
func (s *Server) update(change func(f *file, isNew bool) bool) error {
	return filelock.With(filepath.Join(filepath.Dir(s.path), "lock"), lockPatience, func() error { return s.rewrite(change) })
}

func (s *Server) rewrite(change func(f *file, isNew bool) bool) error {
	f, err := s.read()
	isNew := errors.Is(err, os.ErrNotExist)
	if isNew {
		f = &file{Version: version, Label: s.label, Tools: map[string]*tool{}}
	} else if err != nil {
		return err
	}
	if !change(f, isNew) {
		return nil
	}
	data, err := json.Marshal(f, lenient, json.Deterministic(true), jsontext.PreserveRawStrings(true))
	if err != nil {
		return err
	}
	if len(data) > maxFileBytes {
		return fmt.Errorf("the server's tool definitions come to more than %d MiB", maxFileBytes>>20)
	}
	return atomicfile.Replace(s.path, append(data, '\n'))
}

// Copy gives another folder the pins of the servers that it has none of.
func Copy(from, to string) error {
	if info, err := os.Stat(from); errors.Is(err, os.ErrPermission) {
		return err
	} else if err != nil || !info.IsDir() {
		return nil
	}
	servers, err := List(from)
	if err = cmp.Or(err, os.MkdirAll(to, 0o700)); err != nil {
		return err
	}
	for _, server := range servers {
		data, err := os.ReadFile(server.path)
		if err == nil {
			err = atomicfile.Create(at(to, server.ID).path, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
