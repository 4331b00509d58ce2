package audit

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/vouchgate/vouchgate/ledger"
)

const (
	followInterval = 200 * time.Millisecond
	// openingBytes reaches past a line's number and timestamp.
	openingBytes = 256
	followBuffer = 64 << 10
	// maxParsed is the longest line that a writer makes.
	maxParsed = 1 << 20
)

// Follow visits each record after the one numbered last as it is written, across
// rotations, until ctx ends. It verifies nothing.
func Follow(ctx context.Context, source ledger.Source, last int64, visit func(*Entry) error) error {
	f := follower{last: last, visit: visit}
	poll := func(ctx context.Context) error { return f.pollSource(ctx, source) }
	if path, isFile := source.(ledger.File); isFile {
		f.path, poll = string(path), f.poll // which reads no line twice
	}
	for {
		if err := poll(ctx); err != nil && ctx.Err() == nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(followInterval):
		}
	}
}

type follower struct {
	path  string
	last  int64
	visit func(*Entry) error
	// opening is how the file starts in which offset and lines have been read. Its
	// inode would not tell it apart, since that is used again once it is pruned.
	// For a database, it is the ledger's name.
	opening []byte
	offset  int64
	lines   int
}

func (f *follower) poll(ctx context.Context) error {
	file, err := os.Open(f.path)
	if os.IsNotExist(err) {
		return nil // a rotation is under way
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	opening := make([]byte, len(f.opening))
	if n, _ := file.ReadAt(opening, 0); !bytes.Equal(opening[:n], f.opening) || info.Size() < f.offset {
		f.offset, f.lines = 0, 0
	}
	for lines := bufio.NewReaderSize(io.NewSectionReader(file, f.offset, info.Size()-f.offset), followBuffer); ; {
		text, length, err := readStart(lines)
		if errors.Is(err, io.EOF) {
			return nil // an unfinished line is read again next time
		} else if err != nil {
			return err
		}
		f.offset, f.lines = f.offset+length, f.lines+1
		if err := f.take(ctx, text, length > int64(len(text))); err != nil {
			return err
		}
	}
}

// readStart returns a line with its line feed, or only the start of one that is too long.
func readStart(lines *bufio.Reader) (text []byte, length int64, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var more []byte
		more, err = lines.ReadSlice('\n')
		if length += int64(len(more)); len(text) <= maxParsed {
			text = append(text, more...)
		}
	}
	return text, length, err
}

// take passes over a line that is no record, since a writer goes on in a new ledger.
func (f *follower) take(ctx context.Context, text []byte, partial bool) error {
	var seq int64
	if _, err := fmt.Sscanf(string(text[:min(len(text), openingBytes)]), `{"seq":%d`, &seq); err != nil {
		return nil //nolint:nilerr // verification reports it
	}
	if f.lines == 1 {
		if seq == 0 && f.opening != nil && !bytes.HasPrefix(text, f.opening) {
			f.last = -1 // the ledger was started anew
		}
		f.opening = text[:min(len(text), openingBytes)]
	}
	if seq <= f.last {
		return nil
	}
	e, err := Parse(ledger.Line{File: filepath.Base(f.path), Number: f.lines, Text: text[:len(text)-1]})
	if partial || err != nil || seq > f.last+1 {
		return f.readUpTo(ctx, seq)
	}
	return f.offer(e)
}

func (f *follower) pollSource(ctx context.Context, source ledger.Source) error {
	snapshot, err := source.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	origin, _, _ := bytes.Cut(snapshot.Checkpoint(), []byte("\n"))
	if f.opening != nil && !bytes.Equal(origin, f.opening) {
		f.last = -1 // the ledger was started anew
	}
	f.opening = origin
	return snapshot.Lines(f.last+1, func(line ledger.Line) error {
		e, err := Parse(line)
		if err != nil {
			return err
		}
		return f.offer(e)
	})
}

// readUpTo visits what was rotated away between two polls, or is too long to take here.
func (f *follower) readUpTo(ctx context.Context, last int64) error {
	snapshot, err := ledger.File(f.path).Snapshot(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	return snapshot.Lines(f.last+1, func(line ledger.Line) error {
		if e, err := Parse(line); err == nil && e.Seq <= last {
			return f.offer(e)
		}
		return nil
	})
}

func (f *follower) offer(e *Entry) error {
	if e.Seq <= f.last {
		return nil
	}
	f.last = e.Seq
	return f.visit(e)
}
