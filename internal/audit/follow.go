package audit

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/vouchgate/vouchgate/ledger"
)

const followInterval = 200 * time.Millisecond

// Follow visits each record after the one numbered last as it is written, across
// rotations, until ctx ends. It verifies nothing.
func Follow(ctx context.Context, path string, last int64, visit func(*Entry) error) error {
	f := follower{path: path, last: last, visit: visit}
	for {
		if err := f.poll(); err != nil {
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
	// file is the one in which offset and lines have been read.
	file   os.FileInfo
	offset int64
	lines  int
}

func (f *follower) poll() error {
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
	if f.file == nil || !os.SameFile(info, f.file) || info.Size() < f.offset {
		f.file, f.offset, f.lines = info, 0, 0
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
		if err == nil && e.Seq > f.last+1 {
			err = f.readRotated(e.Seq)
		}
		if err == nil {
			err = f.offer(e)
		}
		if err != nil {
			return err
		}
	}
}

// readRotated visits what was written and rotated away between two polls.
func (f *follower) readRotated(until int64) error {
	return ledger.Read(f.path, func(line ledger.Line) error {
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
