package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
)

var (
	errTooLarge = fmt.Errorf("it is larger than %d MiB; ask for less at a time", maxMessage>>20)
	// Python and Node end a line there, and would read what follows as a
	// message of its own.
	errBareReturn = errors.New("it has a carriage return inside the line")
)

// line is one message of the stdio transport, or what is known of one that
// cannot be passed on.
type line struct {
	raw     []byte // with its line end
	fault   error
	outline *outline
}

func (l line) judge(ctx context.Context, whole func(context.Context, []byte) Verdict, broken func(context.Context, *outline, error) Verdict) Verdict {
	if l.fault != nil {
		return broken(ctx, l.outline, l.fault)
	}
	return whole(ctx, l.raw)
}

// readLines hands each line that is not blank to handle, until input ends.
func readLines(input io.Reader, handle func(line)) {
	reader := bufio.NewReaderSize(input, 64<<10)
	for {
		l, err := readLine(reader)
		if l.fault != nil || len(bytes.TrimSpace(l.raw)) > 0 {
			handle(l)
		}
		if err != nil {
			return
		}
	}
}

func readLine(reader *bufio.Reader) (line, error) {
	var chunks [][]byte
	size, err := 0, bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) && size <= maxMessage+len("\r\n") {
		var chunk []byte
		chunk, err = reader.ReadSlice('\n')
		chunks, size = append(chunks, bytes.Clone(chunk)), size+len(chunk)
	}
	raw := chunks[0]
	if len(chunks) > 1 {
		raw = bytes.Join(chunks, nil)
	}
	raw = bytes.TrimPrefix(raw, byteOrderMark)

	body := bytes.TrimRight(raw, "\r\n")
	switch {
	case len(body) > maxMessage || errors.Is(err, bufio.ErrBufferFull):
		o := outlineOf(raw)
		for errors.Is(err, bufio.ErrBufferFull) {
			raw, err = reader.ReadSlice('\n')
			o.add(raw)
		}
		return line{fault: errTooLarge, outline: o}, err
	case bytes.IndexByte(bytes.TrimSpace(body), '\r') >= 0:
		return line{fault: errBareReturn, outline: outlineOf(raw)}, err
	}
	return line{raw: raw}, err
}

// lineWriter writes whole lines from several goroutines.
type lineWriter struct {
	mu     sync.Mutex
	output io.Writer
}

func (w *lineWriter) write(raw []byte) error {
	if len(raw) == 0 {
		return nil
	}
	if raw[len(raw)-1] != '\n' {
		raw = append(raw[:len(raw):len(raw)], '\n')
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err := w.output.Write(raw)
	return err
}
