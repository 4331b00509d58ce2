package main

import (
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const largeSize = 1 << 20

// collectProse writes over 1 MiB of English from Go's own tree: a book (Newton's
// Opticks), then the packages' manuals.
func collectProse(ctx context.Context, to string) error {
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return err
	}
	source := filepath.Join(strings.TrimSpace(string(root)), "src")
	text, err := os.ReadFile(filepath.Join(source, "testdata", "Isaac.Newton-Opticks.txt"))
	if err != nil {
		return err
	}
	err = filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case filepath.Ext(path) != ".go" || entry.IsDir():
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.PackageClauseOnly|parser.ParseComments)
		if err == nil {
			text = append(text, file.Doc.Text()...)
		}
		return err
	})
	if err != nil {
		return err
	}
	return os.WriteFile(to, text, 0o600)
}

func readProse(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err == nil && len(text) <= largeSize {
		err = fmt.Errorf("%s has %d bytes: give -prose a text of over 1 MiB", path, len(text))
	}
	return text, err
}
