package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
)

func (s *snapshot) LinesBefore(before int64, visit func(Line) error) error {
	visit = shortening(visit)
	for _, file := range slices.Backward(s.files) {
		opening := make([]byte, lineOverhead)
		n, _ := file.ReadAt(opening, 0) // a failure shows again below
		if first, _, ok := parseLink(opening[:n]); ok && first >= before {
			continue
		}
		err := file.backwards(func(line Line, _ int64) error {
			if seq, _, ok := parseLink(line.Text); !ok || seq >= before {
				return s.ctx.Err()
			}
			line.File = filepath.Base(file.Name())
			return cmp.Or(s.ctx.Err(), visit(line))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// locate returns the file and the offset at which the records from a number on begin. It
// reads from the end, where whoever follows a ledger is.
func (s *snapshot) locate(from int64) (index int, offset int64, err error) {
	for index = len(s.files) - 1; index >= 0; index-- {
		err := s.files[index].backwards(func(line Line, start int64) error {
			if seq, _, ok := parseLink(line.Text); ok && seq < from {
				offset = start + line.length() + 1
				return errEnough
			}
			return s.ctx.Err()
		})
		if errors.Is(err, errEnough) {
			return index, offset, nil
		} else if err != nil {
			return 0, 0, err
		}
	}
	return 0, 0, nil
}

// backwards visits each line that a line feed ends, and its offset, the last first.
func (f openFile) backwards(visit func(line Line, start int64) error) error {
	buffer := make([]byte, min(f.info.Size(), readBuffer))
	var block []byte
	at := f.info.Size() // where block starts
	end := int64(-1)    // the line feed of the next line to visit
	visitFrom := func(start int64) error {
		if end < 0 {
			return nil
		}
		if end <= at+int64(len(block)) {
			return visit(Line{Text: block[start-at : end-at]}, start)
		}
		line := Line{Text: make([]byte, min(end-start, maxLine+1))}
		if end-start > maxLine {
			line.Long = io.NewSectionReader(f, start, end-start)
		}
		if _, err := f.ReadAt(line.Text, start); err != nil {
			return fmt.Errorf("reading %s: %w", f.Name(), err)
		}
		return visit(line, start)
	}
	for at > 0 {
		block = buffer[:min(at, readBuffer)]
		at -= int64(len(block))
		if _, err := f.ReadAt(block, at); err != nil {
			return fmt.Errorf("reading %s: %w", f.Name(), err)
		}
		for i := bytes.LastIndexByte(block, '\n'); i >= 0; i = bytes.LastIndexByte(block[:i], '\n') {
			if err := visitFrom(at + int64(i) + 1); err != nil {
				return err
			}
			end = at + int64(i)
		}
	}
	return visitFrom(0)
}
