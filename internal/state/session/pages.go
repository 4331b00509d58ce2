package session

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
)

// pagesName is the file for the part of a snapshot that is read only where it is needed. Each
// page is one message under the session's key, bound to its number and to the name of its set.
// The file starts with the size of a sealed page, which is the same for all but the last.
const pagesName = "pages"

const pageSizeBytes = 2

// pageFile stays open, so that a process keeps the pages of its snapshot when another replaces them.
type pageFile struct {
	file   *os.File // nil if there is none
	buffer []byte   // of one sealed page
}

func openPages(folder string) pageFile {
	file, err := os.Open(filepath.Join(folder, pagesName))
	if err != nil {
		return pageFile{}
	}
	var size [pageSizeBytes]byte
	_, _ = file.ReadAt(size[:], 0) // with a wrong size, no page is authentic
	return pageFile{file, make([]byte, binary.BigEndian.Uint16(size[:]))}
}

func (p *pageFile) close() {
	if p.file != nil {
		_ = p.file.Close() // it was only read
	}
	*p = pageFile{}
}

func pageContext(name string, n int) []byte {
	return binary.BigEndian.AppendUint64([]byte(pagesName+name), uint64(n))
}

// ReadPage returns a page of the snapshot that was restored or saved. It is valid until the next
// call. For one that is missing or not authentic it returns nil, and drops the snapshot.
func (l *Log) ReadPage(name string, n int) []byte {
	sealed := l.pages.buffer
	size, err := l.pages.file.ReadAt(sealed, pageSizeBytes+int64(n)*int64(len(sealed)))
	var page []byte
	if err == nil || errors.Is(err, io.EOF) {
		page, err = l.cipher.aead.Open(sealed[:0], nil, sealed[:size], pageContext(name, n))
	}
	if err != nil {
		_ = os.Remove(filepath.Join(l.folder, Whole)) // one that stays is found out again
		return nil
	}
	return page
}

// WritePages replaces the pages, and returns the name of the new set, or "" if it cannot. All but the
// last have one size, below 60 KiB. Call it under the lock, and then save a snapshot that has the name.
func (l *Log) WritePages(pages iter.Seq[[]byte]) (name string) {
	name, draft := rand.Text(), filepath.Join(l.folder, draftName)
	defer func() { _ = os.Remove(draft) }() // unless it has been renamed
	if l.writePages(draft, name, pages) != nil {
		return ""
	}
	l.pages.close() // an open file cannot be replaced everywhere
	if os.Rename(draft, filepath.Join(l.folder, pagesName)) != nil {
		name = ""
	}
	l.pages = openPages(l.folder)
	return name
}

func (l *Log) writePages(path, name string, pages iter.Seq[[]byte]) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	const window = 256 << 10
	out, n := bufio.NewWriterSize(file, window), 0
	var sealed []byte
	for page := range pages {
		sealed = l.cipher.aead.Seal(sealed[:0], nil, page, pageContext(name, n))
		if n == 0 {
			_, _ = out.Write(binary.BigEndian.AppendUint16(nil, uint16(len(sealed))))
		}
		_, _ = out.Write(sealed) // Flush returns the error
		n++
	}
	return cmp.Or(out.Flush(), file.Close())
}
