// Package testenv finds what some tests need beyond Go itself. A test that
// lacks it skips with the reason, or fails when VOUCHGATE_TEST_ALL is set, as
// it is under .ci/run.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing skips or fails the test because something that it needs is absent.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("VOUCHGATE_TEST_ALL") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Data returns the path of a file or folder in the public data sets, which are
// in VOUCHGATE_TEST_DATA or else in ../shared/data beside the checkout. Where
// VOUCHGATE_TEST_WITHOUT_DATA is set, their absence always skips.
func Data(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("VOUCHGATE_TEST_DATA")
	if root == "" {
		root = filepath.Join(ModuleRoot(t), "..", "shared", "data")
	}
	path := filepath.Join(root, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("VOUCHGATE_TEST_WITHOUT_DATA") != "" {
			t.Skipf("needs the public data: %v", err)
		}
		Missing(t, "needs the public data (set VOUCHGATE_TEST_DATA): %v", err)
	}
	return path
}

// Program returns the path of a program that .ci/run installs under .cache, or
// that is on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	for _, folder := range []string{".cache/bin", ".cache/node/node_modules/.bin", ".cache/python/bin"} {
		if path, err := exec.LookPath(filepath.Join(ModuleRoot(t), folder, name)); err == nil {
			return path
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "needs %s, which .ci/run installs", name)
	}
	return path
}

// Encoder returns the embedding model's folder, which .ci/run installs under .cache.
func Encoder(t testing.TB) string {
	t.Helper()
	folder := filepath.Join(ModuleRoot(t), ".cache", "encoder")
	if _, err := os.Stat(filepath.Join(folder, "model.safetensors")); err != nil {
		Missing(t, "needs the embedding model, which .ci/run installs: %v", err)
	}
	return folder
}

// ModuleRoot returns the folder that holds go.mod.
func ModuleRoot(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			t.Fatal("no go.mod above the working directory")
		}
		dir = filepath.Dir(dir)
	}
}

// RunInOwnHome is a TestMain for tests that must leave the user's state folder alone.
func RunInOwnHome(m *testing.M) {
	folder, err := os.MkdirTemp("", "vouchgate-test-")
	if err == nil {
		err = os.Setenv("VOUCHGATE_HOME", folder)
	}
	if err != nil {
		panic(err)
	}
	m.Run()
	_ = os.RemoveAll(folder) // a scratch folder
}
