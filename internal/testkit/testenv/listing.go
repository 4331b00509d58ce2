package testenv

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// HoldListing compares a part of the public API, one name a line, with the file
// api/NAME.txt. With VOUCHGATE_TEST_EXTEND_API set, it adds the new lines to that file.
// It never removes one.
func HoldListing(t testing.TB, name string, current []string) {
	t.Helper()
	path := filepath.Join(ModuleRoot(t), "api", name+".txt")
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(c rune) bool { return c == '\n' || c == '\r' })
	if gone := without(promised, current); len(gone) > 0 {
		t.Errorf("api/%s.txt lists these: put them back, or remove their lines as docs/compatibility.md says\n%s", name, strings.Join(gone, "\n"))
	}
	switch added := without(current, promised); {
	case len(added) == 0:
	case os.Getenv("VOUCHGATE_TEST_EXTEND_API") == "":
		t.Errorf("these are not in api/%s.txt: unexport them, or list them with VOUCHGATE_TEST_EXTEND_API=1\n%s", name, strings.Join(added, "\n"))
	default:
		all := slices.Sorted(slices.Values(slices.Concat(promised, added)))
		if err := os.WriteFile(path, []byte(strings.Join(slices.Compact(all), "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
