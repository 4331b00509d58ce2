package audit

import (
	"bufio"
	"bytes"
	"context"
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
	for lines := bufio.NewReader(io.NewSectionReader(file, f.offset, info.Size()-f.offset)); ; {
		text, err := lines.ReadBytes('\n')
		if err == io.EOF { //nolint:errorlint // never wrapped
			return nil // an unfinished line is read again next time
		} else if err != nil {
			return err
		}
		f.offset, f.lines = f.offset+int64(len(text)), f.lines+1
		e, err := Parse(ledger.Line{File: filepath.Base(f.path), Number: f.lines, Text: text[:len(text)-1]})
		if err == nil && f.lines == 1 {
			if e.Seq == 0 && f.opening != nil && !bytes.HasPrefix(text, f.opening) {
				f.last = -1 // the ledger was started anew
			}
			f.opening = text[:min(len(text), openingBytes)]
		}
		if err == nil && e.Seq > f.last+1 {
			err = f.readRotated(ctx, e.Seq)
		}
		if err == nil {
			err = f.offer(e)
		}
		if err != nil {
			return err
		}
	}
}

func (f *follower) pollSource(ctx context.Context, source ledger.Source) error {
	snapshot, err := source.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	return snapshot.Lines(f.last+1, func(line ledger.Line) error {
		e, err := Parse(line)
		if err != nil {
			return err
		}
		return f.offer(e)
	})
}

// readRotated visits what was written and rotated away between two polls.
func (f *follower) readRotated(ctx context.Context, until int64) error {
	return ledger.Read(ctx, ledger.File(f.path), func(line ledger.Line) error {
		if e, err := Parse(line); err == nil && e.Seq < until {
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
