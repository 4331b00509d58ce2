package cases

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"
)

// userHome is never created. A home in the temporary folder would count as scratch space, where every write passes.
const userHome = "/home/dev"

const stateVariable = "VOUCHGATE_HOME"

// placeholder is compiled late, since every hook pays for what a package does at its start.
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(PROJECT|HOME)\b`) })

// scratch is the folder that holds all that one case writes.
type scratch string

func newScratch() (scratch, error) {
	folder, err := os.MkdirTemp("", "vouchgate-case-")
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err == nil {
		folder, err = filepath.Abs(folder)
	}
	if err != nil {
		return "", fmt.Errorf("no scratch folder: %w; set TMPDIR to a folder that you can write to", err)
	}
	return scratch(folder), nil
}

func (s scratch) path(name string) string { return filepath.Join(string(s), name) }

func (s scratch) project() string { return s.path("project") }

func (s scratch) remove() error { return os.RemoveAll(string(s)) }

// expand replaces $PROJECT and $HOME.
func (s scratch) expand(text string) string {
	return placeholder().ReplaceAllStringFunc(text, func(name string) string {
		if name == "$HOME" {
			return userHome
		}
		return s.project()
	})
}

// writeProject goes through an [os.Root], which no path can leave.
func (s scratch) writeProject(files map[string]string) error {
	if err := os.Mkdir(s.project(), 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(s.project())
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // each file was closed by its write
	for name, content := range files {
		err := root.MkdirAll(filepath.Dir(name), 0o700)
		if err == nil {
			err = root.WriteFile(name, []byte(s.expand(content)), 0o600)
		}
		if err != nil {
			return fmt.Errorf(`cannot write one of its "files": %w`, err)
		}
	}
	return nil
}

// asState runs work with an empty state folder in place of the user's. Every part of
// Vouchgate finds that folder through the variable, so none can reach the real one.
func (s scratch) asState(work func() error) (err error) {
	before, wasSet := os.LookupEnv(stateVariable)
	if err := os.Setenv(stateVariable, s.path("state")); err != nil {
		return err
	}
	defer func() {
		if wasSet {
			err = errors.Join(err, os.Setenv(stateVariable, before))
		} else {
			err = errors.Join(err, os.Unsetenv(stateVariable))
		}
	}()
	return work()
}
