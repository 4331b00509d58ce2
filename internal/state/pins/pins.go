// Package pins remembers a server's tool definitions from their first use, so
// that a tool which is added or changed later can be held until the user accepts it.
package pins

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

const (
	version  = 1
	idLength = 12
	// maxAccepted is how many definitions of a tool stay accepted. A server may
	// describe a tool differently to different clients.
	maxAccepted  = 8
	maxFileBytes = 64 << 20
	lockPatience = 10 * time.Second
)

// Change is a definition that waits for the user.
type Change struct {
	Tool string
	// Old is nil for a tool that was added.
	Old, New jsontext.Value
	// FirstSeen is set by [Server.Review] if no earlier listing had a tool of this name.
	FirstSeen bool
}

// Kind is "added" or "changed".
func (c Change) Kind() string {
	if c.Old == nil {
		return "added"
	}
	return "changed"
}

// Server is the pins of one server. It is safe for concurrent use, also by
// several processes.
type Server struct {
	// ID names the server in commands.
	ID          string
	path, label string

	mu sync.Mutex
	// enrolling is true while the server's very first listing is being read.
	enrolling bool
	// listed has the tools that this process has seen: with their last definition if that is held, and otherwise nil.
	listed map[string]jsontext.Value
	// heldAtStart covers calls that a client makes from a list that it has cached.
	heldAtStart map[string]bool
}

// Open returns the pins in folder of the server that a command line or URL reaches.
// A name, which may be empty, labels it and tells two such servers apart.
func Open(folder, name string, target []string) (*Server, error) {
	s := at(folder, idOf(name, target))
	if s.label = name; name == "" {
		s.label = labelOf(target)
	}
	f, err := s.read()
	if errors.Is(err, os.ErrNotExist) {
		return s, os.MkdirAll(folder, 0o700)
	} else if err != nil {
		return nil, err
	}
	for _, change := range f.changes() {
		s.heldAtStart[change.Tool] = true
	}
	return s, nil
}

func idOf(name string, target []string) string {
	sum := sha256.Sum256([]byte(name + "\x00" + strings.Join(target, "\x00")))
	return hex.EncodeToString(sum[:])[:idLength]
}

// Accepted returns the latest accepted definition of each tool of the server that [Open] would find.
// It writes nothing, and returns none for pins that are missing or damaged.
func Accepted(folder, name string, target []string) map[string]jsontext.Value {
	f, err := at(folder, idOf(name, target)).read()
	if err != nil {
		return nil
	}
	definitions := map[string]jsontext.Value{}
	for name, t := range f.Tools {
		if latest := t.latest(); latest != nil {
			definitions[name] = latest
		}
	}
	return definitions
}

func at(folder, id string) *Server {
	return &Server{ID: id, path: filepath.Join(folder, id+".json"), listed: map[string]jsontext.Value{}, heldAtStart: map[string]bool{}}
}

// labelOf leaves out all that could hold a secret: options, and a URL's path.
func labelOf(target []string) string {
	if _, rest, isURL := strings.Cut(target[0], "://"); isURL {
		host, _, _ := strings.Cut(strings.NewReplacer("?", "/", "#", "/").Replace(rest), "/")
		return host[strings.LastIndexByte(host, '@')+1:]
	}
	label, rest := filepath.Base(target[0]), target[1:]
	for len(rest) > 0 && slices.Contains([]string{"-y", "--yes", "-m", "run"}, rest[0]) {
		rest = rest[1:]
	}
	if len(rest) > 0 && !strings.HasPrefix(rest[0], "-") && !strings.ContainsAny(rest[0], ":=") {
		label += " " + rest[0]
	}
	return printable.Shorten(secret.MaskAll(label, secret.Credential), 80)
}

// Entry is one tool of a listing.
type Entry struct {
	Name       string
	Definition jsontext.Value
}

// Review takes in one page of a listing, and returns the tools in it that are held.
// The pages of the server's first listing ever are accepted; last marks the final one.
func (s *Server) Review(page []Entry, last bool) (held []Change, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err = s.update(func(f *file, isNew bool) (changed bool) {
		s.enrolling, changed = s.enrolling || isNew, isNew
		for _, entry := range page {
			t := cmp.Or(f.Tools[entry.Name], &tool{})
			if f.Tools[entry.Name] == nil && s.enrolling {
				t.Accepted, changed = []jsontext.Value{entry.Definition}, true
			}
			f.Tools[entry.Name] = t
			var waiting jsontext.Value
			if !t.accepts(entry.Definition) {
				waiting = entry.Definition
				held = append(held, Change{Tool: entry.Name, Old: t.latest(), New: waiting.Clone(), FirstSeen: t.latest() == nil && t.Held == nil})
			}
			changed = changed || (waiting == nil) != (t.Held == nil) || waiting != nil && !Same(waiting, t.Held)
			t.Held, s.listed[entry.Name] = waiting, waiting.Clone()
		}
		return changed
	})
	s.enrolling = s.enrolling && !last
	return held, err
}

func (t *tool) accepts(definition jsontext.Value) bool {
	return slices.ContainsFunc(t.Accepted, func(accepted jsontext.Value) bool { return Same(accepted, definition) })
}

func (t *tool) latest() jsontext.Value {
	if len(t.Accepted) == 0 {
		return nil
	}
	return t.Accepted[len(t.Accepted)-1]
}

// Holds returns the change that keeps a tool from being called, or nil. If one did until now,
// it returns the definition that was accepted, once. It reads the file only for a tool
// that is held, which a command may have accepted since.
func (s *Server) Holds(name string) (held *Change, accepted jsontext.Value, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.enrolling = false // or a server could keep its first listing open for ever
	seen, wasListed := s.listed[name]
	if seen == nil && (wasListed || !s.heldAtStart[name]) {
		return nil, nil, nil
	}
	f, err := s.read()
	if errors.Is(err, os.ErrNotExist) { // the user has had the server forgotten
		s.listed[name] = nil
		return nil, seen, nil
	} else if err != nil {
		return nil, nil, err
	}
	t := cmp.Or(f.Tools[name], &tool{})
	if !wasListed {
		seen = t.Held
	}
	switch {
	case seen == nil:
		seen = t.latest()
	case !t.accepts(seen):
		return &Change{Tool: name, Old: t.latest(), New: seen}, nil, nil
	}
	s.listed[name] = nil
	return nil, seen, nil
}

// Accept accepts exactly the definitions that the user was shown.
func (s *Server) Accept(changes ...Change) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.update(func(f *file, _ bool) bool {
		for _, change := range changes {
			t := cmp.Or(f.Tools[change.Tool], &tool{})
			f.Tools[change.Tool] = t
			if !t.accepts(change.New) {
				t.Accepted = append(t.Accepted[max(0, len(t.Accepted)+1-maxAccepted):], change.New)
			}
			if t.Held != nil && Same(t.Held, change.New) {
				t.Held = nil
			}
		}
		return true
	})
}

// Status describes a server's pins.
type Status struct {
	Label  string
	Pinned int
	Held   []Change
}

// Status reads the server's pins.
func (s *Server) Status() (Status, error) {
	f, err := s.read()
	if err != nil {
		return Status{}, err
	}
	status := Status{Label: f.Label, Held: f.changes()}
	for _, t := range f.Tools {
		status.Pinned += min(1, len(t.Accepted))
	}
	return status, nil
}

// Forget removes the pins, so the server's next listing is a first one again.
func (s *Server) Forget() error { return os.Remove(s.path) }

// List returns the servers that have pins in folder.
func List(folder string) ([]*Server, error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	var servers []*Server
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			servers = append(servers, at(folder, id))
		}
	}
	return servers, err
}
