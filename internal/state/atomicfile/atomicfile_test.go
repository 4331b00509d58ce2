package atomicfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestCreateKeepsAFileAndReplaceDoesNot(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "file")
	for _, step := range []struct {
		write      func(string, []byte) error
		data, want string
	}{{Create, "first", "first"}, {Create, "second", "first"}, {Replace, "third", "third"}} {
		if err := step.write(path, []byte(step.data)); err != nil {
			t.Fatal(err)
		}
		got, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(folder)
		if string(got) != step.want || len(entries) != 1 {
			t.Errorf("after writing %q the file holds %q, among %d files", step.data, got, len(entries))
		}
	}
}
