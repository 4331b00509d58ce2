package ledger

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// File is the path of a ledger's log, as a [Source].
type File string

// snapshot is a ledger's files, open, as they were at one moment. It takes no
// lock, so it works on a read-only copy and keeps no writer waiting.
type snapshot struct {
	ctx        context.Context
	checkpoint []byte // nil if there is none
	files      []openFile
}

type openFile struct {
	*os.File
	info os.FileInfo
}

// Snapshot implements [Source].
func (f File) Snapshot(ctx context.Context) (Snapshot, error) {
	// A writer replaces the checkpoint before it rotates or prunes: if the
	// checkpoint held still, the files belong together.
	const tries = 100
	path, err := realPath(string(f))
	if err != nil {
		return nil, err
	}
	for range tries {
		s := &snapshot{ctx: ctx}
		if s.checkpoint, err = readCheckpointFile(path); err != nil {
			return nil, err
		}
		err = s.open(path)
		after, _ := readCheckpointFile(path)
		if still := bytes.Equal(s.checkpoint, after); still && err == nil {
			return s, nil
		} else if s.Close(); still && !errors.Is(err, errMoved) {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s changes faster than it can be read: try again, or copy its files first", path)
}

var errMoved = errors.New("a file was pruned while the ledger was being opened")

// open opens the current file first, so that a rotation cannot hide it.
func (s *snapshot) open(path string) error {
	missing := s.add(path)
	if missing != nil && !errors.Is(missing, os.ErrNotExist) {
		return missing
	}
	current := len(s.files)
	rotated, err := rotatedFiles(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	for _, file := range rotated {
		if err := s.add(file.name); errors.Is(err, os.ErrNotExist) {
			return errMoved
		} else if err != nil {
			return err
		}
		if current > 0 && os.SameFile(s.files[0].info, s.files[len(s.files)-1].info) {
			return errMoved
		}
	}
	s.files = slices.Concat(s.files[current:], s.files[:current])
	if len(s.files) == 0 && s.checkpoint == nil {
		return fmt.Errorf("%w: %w", ErrNoLedger, missing)
	}
	return nil
}

func (s *snapshot) add(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	s.files = append(s.files, openFile{file, info})
	return err
}

func (s *snapshot) Checkpoint() []byte { return s.checkpoint }

func (s *snapshot) Close() {
	for _, file := range s.files {
		_ = file.Close() // only read
	}
}

func (s *snapshot) Size() (total int64, _ error) {
	for _, file := range s.files {
		total += file.info.Size()
	}
	return total, nil
}

func (s *snapshot) Lines(from int64, visit func(Line) error) (err error) {
	visit = shortening(visit)
	first, offset := 0, int64(0)
	if from > 0 {
		first, offset, err = s.locate(from)
	}
	if err != nil {
		return err
	}
	for _, file := range s.files[first:] {
		lines, name := newLineReader(file, offset, file.info.Size()), filepath.Base(file.Name())
		offset = 0
		for number := 1; ; number++ {
			line, err := lines.next()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return fmt.Errorf("reading %s: %w", file.Name(), err)
			}
			line.File, line.Number = name, number
			if err := cmp.Or(s.ctx.Err(), visit(line)); err != nil {
				return err
			}
		}
	}
	return nil
}
