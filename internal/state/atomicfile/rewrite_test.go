//go:build unix

package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestRewriteKeepsTheModeAndTheNeighbours(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "settings.json")
	err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chmod(path, 0o640), os.WriteFile(path+".tmp", nil, 0o600), Rewrite(path, []byte("{}")))
	if err != nil {
		t.Fatal(err)
	}
	info, _ := os.Stat(path)
	if files, _ := os.ReadDir(folder); info.Mode() != 0o640 || info.Size() != 2 || len(files) != 2 {
		t.Errorf("mode %v, %d bytes, in %v", info.Mode(), info.Size(), files)
	}
}
