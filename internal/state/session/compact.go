package session

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"io"
	"iter"
	"os"
	"path/filepath"
)

// Compact replaces the session's entries by those that outlast a reset, and then the given ones.
// Other processes take that for a reset, and read them. Call it under the lock, after a Read that
// succeeded. It returns the new id. If the new file cannot be written, the old one stays in use.
func (l *Log) Compact(entries iter.Seq[[]byte]) (id string, err error) {
	reached := l.Position
	kept, err := l.keep(func(k keptEntry) bool { return k.outlastsReset })
	if err != nil {
		l.Position = reached
		return "", l.fault(err)
	}
	next := head{lifetime: l.head.lifetime}
	_, _ = rand.Read(next.key[:]) // it never fails
	draft := filepath.Join(l.folder, draftName)
	defer func() { _ = os.Remove(draft) }() // unless it has become the session's file
	end, err := writeDraft(draft, next, kept, entries)
	if err != nil {
		return "", l.fault(err)
	}
	// From here on, a fault leaves a file that does not fit its head, which every process notices.
	l.rewind(l.head)
	l.Position = reached
	if err := moveOrCopy(draft, l.path); err != nil {
		return "", l.fault(err)
	}
	next.size = end.offset
	if err := l.writeKey(next); err != nil {
		return "", l.fault(err)
	}
	l.dropSnapshots()
	l.rewind(next)
	l.head, l.Position = next, end
	_, _ = l.measure() // it opens the file, and the next Read reports if it cannot
	return l.id, nil
}

// draftName is the next file of a session, while it is being written.
const draftName = "draft"

func writeDraft(path string, h head, kept []keptEntry, entries iter.Seq[[]byte]) (end Position, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return end, err
	}
	out, cipher := bufio.NewWriter(file), newCipher(h.key)
	write := func(line []byte) {
		_, _ = out.Write(line) // Flush returns the error
		end.offset += int64(len(line))
	}
	write([]byte(header(h.id())))
	for _, k := range kept {
		write(sealLine(cipher, end.Entries, k.entry, k.outlastsReset, h.lifetime))
		end.Entries++
	}
	for entry := range entries {
		write(sealLine(cipher, end.Entries, entry, false, h.lifetime))
		end.Entries++
	}
	return end, cmp.Or(out.Flush(), file.Close())
}

// moveOrCopy copies where the two lie on different disks, or on Windows, which cannot replace an open file.
func moveOrCopy(from, to string) error {
	if os.Rename(from, to) == nil {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // it was only read
	target, _, err := openExisting(to)
	if err != nil {
		return err
	}
	size, err := io.Copy(target, source)
	return cmp.Or(err, target.Truncate(size), target.Close())
}

// writeKey leaves the head's other fields alone, since a process may abandon the session without the lock.
func (l *Log) writeKey(h head) error {
	_, err := l.headFile.WriteAt(h.key[:], keyAt)
	return cmp.Or(err, l.writeSize(h.size))
}
