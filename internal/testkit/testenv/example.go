package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// WantOutput runs an example that needs more than Go, and so has no "Output" comment.
func WantOutput(t *testing.T, example func(), want string) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer func(stdout *os.File) {
		os.Stdout = stdout
		_ = file.Close() // it has been read
	}(os.Stdout)
	os.Stdout = file
	example()
	if got, err := os.ReadFile(file.Name()); string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
