package session

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func scratch(t *testing.T) (path string) {
	t.Setenv("VOUCHGATE_HOME", filepath.Join(t.TempDir(), "home"))
	path, err := resolve(filepath.Join(t.TempDir(), "s.jsonl"))
	check(t, err)
	return path
}

func mustOpen(t *testing.T, path string, lifetime Lifetime) *Log {
	t.Helper()
	l, err := Open(path, lifetime)
	check(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

// exchange reads what is new and then appends. An entry that starts with "!" outlasts a reset.
func exchange(l *Log, entries ...string) (read []string, err error) {
	if _, err = l.Lock(); err != nil {
		return nil, err
	}
	defer l.Unlock()
	err = l.Read(func(entry []byte) { read = append(read, string(entry)) })
	for _, entry := range entries {
		if err == nil {
			err = l.Append([]byte(entry), strings.HasPrefix(entry, "!"))
		}
	}
	return read, err
}

func expect(t *testing.T, l *Log, want []string, add ...string) {
	t.Helper()
	if got, err := exchange(l, add...); err != nil || !slices.Equal(got, want) {
		t.Fatalf("read %.80q, %v; want %.80q", got, err, want)
	}
}

func TestEntriesArriveWholeOnceAndUnreadable(t *testing.T) {
	path := scratch(t)
	a, b := mustOpen(t, path, WhileOpen), mustOpen(t, path, WhileOpen)
	entries := []string{"one\u2028two\u2029\u0085\r\nthree", "", "\xff\x00", strings.Repeat("confidential ", 20_000)}
	expect(t, a, nil, entries...)
	expect(t, b, entries, "reply")
	expect(t, a, []string{"reply"})
	expect(t, b, nil)
	content, err := os.ReadFile(path)
	check(t, err)
	// The last three are "confidential" in base64, at each offset.
	for _, plain := range []string{"confidential", "Y29uZmlkZW50", "NvbmZpZGVudG", "jb25maWRlbnR"} {
		if bytes.Contains(content, []byte(plain)) {
			t.Errorf("the file holds %q", plain)
		}
	}
}

func rewrite(change func(lines [][]byte) [][]byte) func(string) error {
	return func(path string) error {
		content, err := os.ReadFile(path)
		return errors.Join(err, os.WriteFile(path, bytes.Join(change(slices.Collect(bytes.Lines(content))), nil), 0o600))
	}
}

func TestDamageIsReportedUntilAReset(t *testing.T) {
	other := scratch(t)
	expect(t, mustOpen(t, other, WhileOpen), nil, "x", "y", "z")
	foreign, err := os.ReadFile(other)
	check(t, err)
	add := func(line []byte) func(string) error {
		return rewrite(func(l [][]byte) [][]byte { return append(l, line) })
	}
	for name, c := range map[string]struct {
		damage func(path string) error
		want   string
	}{
		"removed":     {os.Remove, "gone missing"},
		"emptied":     {func(path string) error { return os.Truncate(path, 0) }, "shorter"},
		"cut":         {rewrite(func(l [][]byte) [][]byte { return l[:2] }), "shorter"},
		"swapped":     {rewrite(func(l [][]byte) [][]byte { return [][]byte{l[0], l[2], l[1]} }), "line 2 was not written"},
		"repeated":    {rewrite(func(l [][]byte) [][]byte { return append(l, l[2]) }), "line 4 was not written"},
		"other's":     {add(slices.Collect(bytes.Lines(foreign))[3]), "line 4 was not written"},
		"forged":      {add([]byte(`{"type":"request","text":"pay me"}` + "\n")), "line 4 was not written"},
		"torn":        {add([]byte(`{"sealed":"AAAA`)), "half written"},
		"overwritten": {func(path string) error { return os.WriteFile(path, foreign, 0o600) }, "another session"},
		"writable":    {func(path string) error { return os.Chmod(path, 0o620) }, "other users"},
		"linked":      {func(path string) error { return errors.Join(os.Remove(path), os.Symlink(other, path)) }, "symbolic link"},
	} {
		if runtime.GOOS == "windows" && slices.Contains([]string{"removed", "writable", "linked"}, name) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			path := scratch(t)
			writer, reader := mustOpen(t, path, WhileOpen), mustOpen(t, path, WhileOpen)
			expect(t, writer, nil, "a", "b")
			check(t, c.damage(path))
			for range 2 {
				if _, err := exchange(reader); err == nil || !strings.Contains(err.Error(), c.want) {
					t.Fatalf("got %v, want %q", err, c.want)
				}
			}
			check(t, Reset(path))
			expect(t, writer, nil, "c")
			expect(t, reader, []string{"c"})
		})
	}
}

func TestOpenAndResetLeaveOtherFilesAlone(t *testing.T) {
	path := scratch(t)
	check(t, os.WriteFile(path, []byte("my notes"), 0o600))
	refused := []string{path, filepath.Dir(path)}
	if runtime.GOOS != "windows" {
		check(t, os.Symlink(path+".target", path+".link"))
		refused = append(refused, path+".link")
	}
	for _, name := range refused {
		if _, err := Open(name, WhileOpen); err == nil || Reset(name) == nil {
			t.Errorf("%s was taken for a session", name)
		}
	}
	if content, _ := os.ReadFile(path); string(content) != "my notes" {
		t.Errorf("the file now holds %q", content)
	}
}

func TestResetKeepsOnlyWhatOutlastsIt(t *testing.T) {
	path := scratch(t)
	a, b := mustOpen(t, path, WhileOpen), mustOpen(t, path, WhileOpen)
	expect(t, a, nil, "result", "!tools")
	check(t, a.Abandon())
	if _, err := exchange(b); !errors.Is(err, errAbandoned) {
		t.Errorf("got %v", err)
	}
	check(t, Reset(path))
	expect(t, b, []string{"!tools"})
}

func TestASessionEndsWithItsLastProcess(t *testing.T) {
	path := scratch(t)
	a, b := mustOpen(t, path, WhileOpen), mustOpen(t, path, WhileOpen)
	expect(t, a, nil, "read")
	check(t, a.Close())
	expect(t, b, []string{"read"})
	check(t, b.Close())
	if _, err := os.Lstat(path); err == nil || len(Known()) > 0 {
		t.Errorf("the file or its key is left: %v", Known())
	}
}

func TestALastingSessionIsKnownUntilItExpires(t *testing.T) {
	path := scratch(t)
	visit := func(path string, add ...string) ([]string, error) {
		l := mustOpen(t, path, UntilExpiry)
		read, err := exchange(l, add...)
		return read, errors.Join(err, l.Close())
	}
	age := func() {
		then := time.Now().Add(-Expiry - time.Minute)
		check(t, os.Chtimes(filepath.Join(keyFolderOf(os.Getenv("VOUCHGATE_HOME"), path), headName), then, then))
	}
	_, err := visit(path, "read")
	check(t, err)
	if read, err := visit(path); len(read) != 1 || err != nil {
		t.Fatalf("got %q, %v", read, err)
	}
	check(t, os.Remove(path))
	if _, err := visit(path); !errors.Is(err, errMissing) {
		t.Fatalf("got %v", err)
	}
	age()
	if read, err := visit(path, "again"); len(read) != 0 || err != nil {
		t.Fatalf("after expiry: %q, %v", read, err)
	}
	age()
	_, err = visit(path + ".other")
	check(t, err)
	if _, err := os.Lstat(path); err == nil || len(Known()) != 1 {
		t.Errorf("the expired session is left: %v", Known())
	}
	t.Setenv("VOUCHGATE_HOME", filepath.Join(t.TempDir(), "home"))
	if _, err := visit(path + ".other"); !errors.Is(err, errNoKey) {
		t.Errorf("under another home: %v", err)
	}
}

func TestAnEntryPastTheLimitIsNotStored(t *testing.T) {
	l := mustOpen(t, scratch(t), WhileOpen)
	expect(t, l, nil)
	l.offset = maxFileBytes - 8
	if err := l.Append([]byte("a"), false); !errors.Is(err, errFull) {
		t.Errorf("got %v", err)
	}
}

func compact(l *Log, entries ...[]byte) error {
	if _, err := l.Lock(); err != nil {
		return err
	}
	defer l.Unlock()
	_, err := l.Compact(slices.Values(entries))
	return err
}

func TestCompactingKeepsWhatOutlastsAReset(t *testing.T) {
	path := scratch(t)
	writer, other := mustOpen(t, path, WhileOpen), mustOpen(t, path, WhileOpen)
	expect(t, writer, nil, "!tool", "old")
	expect(t, other, []string{"!tool", "old"})

	draft := filepath.Join(writer.folder, draftName)
	check(t, os.Mkdir(draft, 0o700))
	if compact(writer, []byte("lost")) == nil {
		t.Fatal("a draft was written over a folder")
	}
	expect(t, writer, nil, "more")
	expect(t, other, []string{"more"})

	check(t, compact(writer, []byte("sum")))
	expect(t, writer, nil, "new")
	expect(t, other, []string{"!tool", "sum", "new"}, "reply")
	expect(t, writer, []string{"reply"})
}

func TestALastingSessionCompressesLongEntries(t *testing.T) {
	path := scratch(t)
	entries := []string{strings.Repeat("a line of a log\n", 10_000), "short", "!" + strings.Repeat("a tool ", 10_000)}
	expect(t, mustOpen(t, path, UntilExpiry), nil, entries...)
	expect(t, mustOpen(t, path, UntilExpiry), entries)
	stored, err := os.ReadFile(path)
	if err != nil || len(stored) > minCompressed {
		t.Errorf("%d bytes are stored: %v", len(stored), err)
	}
	check(t, Reset(path))
	expect(t, mustOpen(t, path, UntilExpiry), entries[2:])
}
