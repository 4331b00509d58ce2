package session

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func FuzzRead(f *testing.F) {
	f.Setenv("VOUCHGATE_HOME", filepath.Join(f.TempDir(), "home"))
	l, err := Open(filepath.Join(f.TempDir(), "s.jsonl"), WhileOpen)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = l.Close() })
	// The fuzzer's workers are other processes, and must have the key of the seeds.
	fixed := head{key: [keyBytes]byte{1}}
	entries := []string{"request", "", "result"}
	lines := [][]byte{[]byte(header(fixed.id()))}
	for n, entry := range entries {
		lines = append(lines, sealLine(newCipher(fixed.key), uint64(n), []byte(entry), n == 1, UntilExpiry))
	}
	genuine := bytes.Join(lines, nil)
	_, err = l.headFile.WriteAt(fixed.key[:], keyAt)
	context := snapshotContext(Whole)
	if err = errors.Join(err, l.writeSize(int64(len(genuine)))); err != nil {
		f.Fatal(err)
	}
	cover := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64([]byte(entries[0]), uint64(len(lines[0])+len(lines[1]))), 1)
	f.Add(genuine, []byte{})
	f.Add(genuine, newCipher(fixed.key).aead.Seal(nil, nil, cover, context))
	f.Add(bytes.Join(lines[:3], nil), []byte{})
	// Padding that base64 skips must not make up for a line that was removed.
	padded := strings.Replace(string(bytes.Join(lines[:3], nil)), lineStart, lineStart+strings.Repeat("\r", len(lines[3])), 1)
	f.Add([]byte(padded), []byte{})

	f.Fuzz(func(t *testing.T, content, snapshot []byte) {
		check(t, errors.Join(os.WriteFile(l.path, content, 0o600), os.WriteFile(filepath.Join(l.folder, Whole), snapshot, 0o600)))
		_, err := l.Lock()
		check(t, err)
		defer l.Unlock()
		var read []string
		l.Rewind()
		l.Restore(func(covered []byte) bool {
			read = append(read, string(covered))
			return true
		})
		err = l.Read(func(entry []byte) { read = append(read, string(entry)) })
		if len(read) > len(entries) || !slices.Equal(read, entries[:len(read)]) || err == nil && len(read) < len(entries) {
			t.Errorf("read %q, %v", read, err)
		}
		if err != nil && bytes.Equal(content, genuine) {
			t.Error(err)
		}
	})
}
