package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/events"
	"github.com/vouchgate/vouchgate/internal/textfile"
)

// stdinPath stands for standard input among file names.
const stdinPath = "-"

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

// appendRecord appends a value as a line of JSON. Invisible characters are
// escaped, so that it is safe in a terminal and is one line to every reader.
func appendRecord(line []byte, value any) (_ []byte, err error) {
	var data []byte
	if marshaler, ok := value.(json.Marshaler); ok {
		data, err = marshaler.MarshalJSON() // json.Marshal would parse it all again
	} else {
		data, err = json.Marshal(value)
	}
	if err != nil {
		return line, err
	}
	copied := 0
	for i := 0; i < len(data); i++ {
		if data[i] <= '~' {
			continue
		}
		r, size := utf8.DecodeRune(data[i:])
		if !unicode.IsGraphic(r) {
			line, copied = append(line, data[copied:i]...), i+size
			for _, unit := range utf16.AppendRune(nil, r) {
				line = fmt.Appendf(line, `\u%04x`, unit)
			}
		}
		i += size - 1
	}
	return append(append(line, data[copied:]...), '\n'), nil
}
