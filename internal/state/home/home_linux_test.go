package home

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPath(t *testing.T) {
	for _, c := range []struct{ own, xdg, home, want string }{
		{"/own", "/xdg", "/home/u", "/own"},
		{"", "/xdg", "/home/u", "/xdg/vouchgate"},
		{"", "relative", "/home/u", "/home/u/.local/state/vouchgate"},
		{"", "", "", ""},
	} {
		t.Setenv(variable, c.own)
		t.Setenv("XDG_STATE_HOME", c.xdg)
		t.Setenv("HOME", c.home)
		if got, err := Path(); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestFolderIsPrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "state")
	t.Setenv(variable, dir)
	for _, when := range []string{"when created", "after it was opened to the group"} {
		if file, err := AuditFile(); err != nil || filepath.Dir(file) != dir {
			t.Fatalf("%s: got %q, %v", when, file, err)
		}
		if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
			t.Fatalf("%s: got %v, %v", when, info, err)
		}
		if err := os.Chmod(dir, 0o775); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFolderThatAnyoneCanWriteIsRefused(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(variable, dir)
	if err := os.Chmod(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	if _, err := Ensure(); err == nil || !strings.Contains(err.Error(), variable) {
		t.Fatalf("got %v, want an error that names %s", err, variable)
	}
}
