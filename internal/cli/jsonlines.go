package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"

	"github.com/vouchgate/vouchgate/internal/command/walk"
	"github.com/vouchgate/vouchgate/internal/door/events"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

const stdinPath = walk.Stdin

func pathsOrStdin(args []string) []string {
	if len(args) == 0 {
		return []string{stdinPath}
	}
	return args
}

func displayName(path string) string {
	if path == stdinPath {
		return "<stdin>"
	}
	return path
}

// openInput opens a file or standard input.
func (s streams) openInput(path string) (io.ReadCloser, error) {
	if path != stdinPath {
		return os.Open(path)
	}
	if isTerminal(s.in) {
		s.warn("reading from the terminal; end with Ctrl-D, or name a file")
	}
	return io.NopCloser(s.in), nil
}

// readAll reads a file or standard input, as [textfile.ReadAll] does.
func (s streams) readAll(path string, limit int64) ([]byte, error) {
	in, err := s.openInput(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = in.Close() }() // only read
	return textfile.ReadAll(in, limit)
}

// lines yields the lines of a file or of standard input as they arrive.
func (s streams) lines(path string) iter.Seq2[[]textfile.Line, error] {
	return func(yield func([]textfile.Line, error) bool) {
		in, err := s.openInput(path)
		if err != nil {
			yield(nil, readError(path, err))
			return
		}
		defer func() { _ = in.Close() }() // only read
		for batch, err := range textfile.Batches(in, events.MaxLine) {
			if !yield(batch, readError(path, err)) {
				return
			}
		}
	}
}

// readError names the file once, and not the system call.
func readError(path string, err error) error {
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("cannot read %s: %w", displayName(path), err)
}
