package ledger

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"io"

	"golang.org/x/mod/sumdb/tlog"
)

const readBuffer = 256 << 10

// lineReader reads a stretch of a file line by line, and holds at most about
// maxLine bytes of each.
type lineReader struct {
	file     io.ReaderAt
	buffered *bufio.Reader
	at       int64 // where the next line starts
}

func newLineReader(file io.ReaderAt, start, end int64) *lineReader {
	stretch := io.NewSectionReader(file, start, end-start)
	return &lineReader{file, bufio.NewReaderSize(stretch, int(min(end-start, readBuffer))), start}
}

// next returns a line that is valid until the next call, or [io.EOF]. The Text of a
// long line is only its start.
func (r *lineReader) next() (Line, error) {
	text, err := r.buffered.ReadSlice('\n')
	length := int64(len(text))
	if errors.Is(err, bufio.ErrBufferFull) {
		text = bytes.Clone(text)
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		var more []byte
		more, err = r.buffered.ReadSlice('\n')
		if length += int64(len(more)); len(text) <= maxLine {
			text = append(text, more...)
		}
	}
	line, start := Line{Torn: errors.Is(err, io.EOF) && length > 0}, r.at
	if err != nil && !line.Torn {
		return line, err
	}
	if r.at += length; !line.Torn {
		length--
	}
	if line.Text = text[:min(length, maxLine+1)]; length > maxLine {
		line.Long = io.NewSectionReader(r.file, start, length)
	}
	return line, nil
}

func (line Line) length() int64 {
	if line.Long != nil {
		return line.Long.Size()
	}
	return int64(len(line.Text))
}

// copyTo writes out the first length bytes of a long line.
func (line Line) copyTo(w io.Writer, length int64) error {
	_, err := io.Copy(w, io.NewSectionReader(line.Long, 0, length))
	return err
}

// lineFacts is what takes all of a line's bytes to find out.
type lineFacts struct {
	leaf tlog.Hash
	// hasZero is the mark of a power cut.
	hasZero bool
	// foreign is set if a key was given, and the line was not written with it.
	foreign bool
}

func (line Line) examine(key *Key) (lineFacts, error) {
	if line.Long == nil {
		text := line.Text
		return lineFacts{tlog.RecordHash(text), bytes.IndexByte(text, 0) >= 0, key != nil && !key.wrote(text)}, nil
	}
	var zeros zeroFinder
	leaf := sha256.New()
	_, _ = leaf.Write([]byte{0}) // a hash never fails
	err := line.copyTo(io.MultiWriter(leaf, &zeros), line.length())
	facts := lineFacts{leaf: tlog.Hash(leaf.Sum(nil)), hasZero: zeros.found}
	if err != nil || key == nil {
		return facts, err
	}
	content, ending, at := sha256.New(), make([]byte, macLength), line.length()-int64(macLength)
	if _, err := line.Long.ReadAt(ending, at); err != nil {
		return facts, err
	}
	err = line.copyTo(content, at)
	facts.foreign = !key.endsLine(ending, [sha256.Size]byte(content.Sum(nil)))
	return facts, err
}

type zeroFinder struct{ found bool }

func (z *zeroFinder) Write(p []byte) (int, error) {
	z.found = z.found || bytes.IndexByte(p, 0) >= 0
	return len(p), nil
}
