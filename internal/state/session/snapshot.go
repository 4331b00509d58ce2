package session

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// A snapshot lies beside the key, as one message under it: the caller's bytes, then
// the offset and the number of the first entry that they do not cover.
const (
	Whole   = "snapshot" // names that of the gate
	Outline = "outline"  // names a second one, for processes that need less

	snapshotVersion = 1
	coverBytes      = 16
)

// snapshotContext keeps a snapshot from passing for an entry, and from serving another
// executable, which may read the entries differently. It is nil if that cannot be told.
func snapshotContext(name string) []byte {
	path, _ := os.Executable() // "" is no file
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	return fmt.Appendf(nil, "%s %d of %d %d", name, snapshotVersion, info.Size(), info.ModTime().UnixNano())
}

// Restore passes restore the snapshot if there is an authentic one. If restore reports
// true, Read starts after the entries that it covers. Call it under the lock, before
// the first Read.
func (l *Log) Restore(restore func(snapshot []byte) bool) { l.RestoreAs(Whole, restore) }

// RestoreAs is [Log.Restore] for the snapshot of a name.
func (l *Log) RestoreAs(name string, restore func(snapshot []byte) bool) {
	if l.offset != 0 || l.head.lifetime == 0 {
		return
	}
	sealed, err := os.ReadFile(filepath.Join(l.folder, name))
	if err != nil {
		return
	}
	plain, err := l.cipher.aead.Open(sealed[:0], nil, sealed, snapshotContext(name))
	end := len(plain) - coverBytes
	if err != nil || end < 0 {
		return
	}
	offset, entries := int64(binary.BigEndian.Uint64(plain[end:])), binary.BigEndian.Uint64(plain[end+8:])
	if offset <= l.head.size && l.startsRight() && restore(plain[:end]) {
		l.offset, l.Entries = offset, entries
		if name == Whole {
			l.pages.close()
			l.pages = openPages(l.folder)
		}
	}
}

// startsRight reports whether the file is this session's. If not, Read says so.
func (l *Log) startsRight() bool {
	if _, err := l.measure(); err != nil {
		return false
	}
	want := header(l.id)
	start, err := io.ReadAll(io.NewSectionReader(l.file, 0, int64(len(want))))
	return err == nil && string(start) == want
}

// Save replaces the snapshot by one that covers the entries read or appended so far.
// Call it under the lock. It overwrites the bytes. One that is not written whole fails
// authentication, which only costs the next process time.
func (l *Log) Save(snapshot []byte) { l.SaveAs(Whole, snapshot) }

// SaveAs is [Log.Save] for the snapshot of a name.
func (l *Log) SaveAs(name string, snapshot []byte) {
	if context := snapshotContext(name); context != nil {
		plain := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(snapshot, uint64(l.offset)), l.Entries)
		_ = replace(filepath.Join(l.folder, name), l.cipher.aead.Seal(plain[:0], nil, plain, context))
	}
}

// Rewind makes the next Read start from the first entry. Call it under the lock.
func (l *Log) Rewind() { l.offset, l.Entries = 0, 0 }

// dropSnapshots only frees the room: no other key opens them.
func (l *Log) dropSnapshots() {
	for _, name := range []string{Whole, Outline, pagesName} {
		_ = os.Remove(filepath.Join(l.folder, name))
	}
}
