package cli

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestAProjectsOwnServerIsPinnedByItsFullPath(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	for _, name := range []string{"index.js", "server", "data.db"} {
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ command, want []string }{
		{[]string{"node", "index.js", "data.db"}, []string{"node", filepath.Join(folder, "index.js"), "data.db"}},
		{[]string{"./server"}, []string{filepath.Join(folder, "server")}},
		{[]string{"server", "package.js"}, []string{"server", "package.js"}},
		{[]string{"https://example.com/index.js"}, []string{"https://example.com/index.js"}},
	} {
		if got := withFullPaths(c.command); !slices.Equal(got, c.want) {
			t.Errorf("%q is pinned as %q, want %q", c.command, got, c.want)
		}
	}
}
