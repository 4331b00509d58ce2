package questions

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// NameOf returns the name of a question about a call, whether or not that is open.
func (f Folder) NameOf(call gate.Call) (string, error) {
	key, err := f.key()
	if err != nil {
		return "", err
	}
	return f.nameOfFile(nameOf(key, call)), nil
}

func (f Folder) nameOfFile(file string) string {
	sum := sha256.Sum256([]byte(f.name + strings.TrimSuffix(file, filepath.Ext(file))))
	return fmt.Sprintf("%s%X", namePrefix, sum[:4])
}

// AllOpen returns the open questions of all sessions that share theirs, the oldest first.
func AllOpen() (open []Question) {
	for _, folder := range folders() {
		for _, e := range folder.List(Open) {
			open = append(open, e.Question)
		}
	}
	slices.SortFunc(open, func(a, b Question) int { return a.Asked.Compare(b.Asked) })
	return open
}

// Waiting is a question that another process can answer.
type Waiting struct {
	Entry
	folder Folder
}

// UnknownError says that no question waits under a name or code.
type UnknownError struct{ Code string }

func (e *UnknownError) Error() string {
	const mostShown = 64
	return printable.Line(printable.Shorten(e.Code, mostShown)) + " is used, expired or mistyped. Let the agent try again for a new code."
}

// Find returns the open question of a code, or the question or block of a name.
func Find(code string) (*Waiting, error) {
	for _, folder := range folders() {
		if e := folder.find(strings.ToUpper(strings.TrimSpace(code))); e != nil {
			return &Waiting{*e, folder}, nil
		}
	}
	return nil, &UnknownError{code}
}

func (f Folder) find(code string) *Entry {
	if !strings.HasPrefix(code, namePrefix) {
		return WithCode(f, code)
	}
	files, _ := os.ReadDir(f.path())
	for _, file := range files {
		state := State(filepath.Ext(file.Name()))
		if (state == Open || state == Blocked) && f.nameOfFile(file.Name()) == code {
			if key := f.keyIfUsed(); key != nil {
				return f.open(key, file.Name())
			}
		}
	}
	return nil
}

// WithCode returns the open question that has a code, or nil.
func WithCode(store Store, code string) *Entry {
	for _, e := range store.List(Open) {
		if strings.EqualFold(e.Code, code) {
			return e
		}
	}
	return nil
}

// Answer ends the question. It first calls record, which reports whether it wrote the answer
// where the session would have. If that fails, the question stays open.
func (w *Waiting) Answer(yes bool, record func() (bool, error)) error {
	if !w.folder.Remove(w.Call, w.State) {
		return &UnknownError{w.Name}
	}
	recorded, err := record()
	if err != nil {
		_ = w.folder.Put(&w.Entry) // without it, the agent's next try asks again
		return err
	}
	if !yes {
		return nil
	}
	w.State, w.Recorded = Approved, recorded
	return w.folder.Put(&w.Entry)
}
