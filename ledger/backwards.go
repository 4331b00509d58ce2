package ledger

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
)

func (s *snapshot) LinesBefore(before int64, visit func(Line) error) error {
	for _, file := range slices.Backward(s.files) {
		opening := make([]byte, lineOverhead)
		n, _ := file.ReadAt(opening, 0) // a failure shows again below
		if first, _, ok := parseLink(opening[:n]); ok && first >= before {
			continue
		}
		err := file.backwards(func(text []byte) error {
			if seq, _, ok := parseLink(text); !ok || seq >= before {
				return s.ctx.Err()
			}
			return cmp.Or(s.ctx.Err(), visit(Line{File: filepath.Base(file.Name()), Text: text}))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// backwards visits each line that a line feed ends, the last first.
func (f openFile) backwards(visit func([]byte) error) error {
	var unvisited []byte
	ended := false // whether a line feed follows unvisited
	for at := f.info.Size(); at > 0; {
		if len(unvisited) > maxLine {
			return fmt.Errorf("a line is longer than %d MiB", maxLine>>20)
		}
		// Doubling keeps the cost of a long line linear.
		size := min(at, int64(max(readBuffer, len(unvisited))))
		read := make([]byte, size, int(size)+len(unvisited))
		at -= size
		if _, err := f.ReadAt(read, at); err != nil {
			return fmt.Errorf("reading %s: %w", f.Name(), err)
		}
		unvisited = append(read, unvisited...)
		for i := bytes.LastIndexByte(unvisited, '\n'); i >= 0; i = bytes.LastIndexByte(unvisited, '\n') {
			if ended {
				if err := visit(unvisited[i+1:]); err != nil {
					return err
				}
			}
			unvisited, ended = unvisited[:i], true
		}
	}
	if !ended {
		return nil
	}
	return visit(unvisited)
}
