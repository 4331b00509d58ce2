package engine

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/vouchgate/vouchgate/internal/state/home"
)

// inFile is a sink or a store that says where it lies.
type inFile interface{ Path() string }

// findOwnFiles returns the files whose change would change what the Guard decides or has recorded.
func (g *Guard) findOwnFiles() []string {
	state, _ := home.Path()
	program, _ := os.Executable()
	files := []string{state, program, g.Policy.File()}
	for _, sink := range g.Sinks {
		if file, ok := sink.(inFile); ok {
			files = append(files, file.Path())
		}
	}
	return withTargets(files...)
}

// withTargets returns the full paths of files, and of what they link to.
func withTargets(files ...string) (paths []string) {
	for _, file := range files {
		full, err := filepath.Abs(file)
		if file == "" || err != nil {
			continue
		}
		paths = append(paths, full)
		if target, err := filepath.EvalSymlinks(full); err == nil && target != full {
			paths = append(paths, target)
		}
	}
	return paths
}

func (s *Session) protectOwnFiles() {
	paths := s.guard.ownFiles()
	if file, ok := s.config.Store.(inFile); ok {
		paths = slices.Concat(paths, withTargets(file.Path()))
	}
	for _, path := range paths {
		s.gate.ProtectOwnFile(path)
	}
}
