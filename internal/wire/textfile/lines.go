package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"

	"golang.org/x/text/transform"
)

const (
	bufferSize = 64 << 10
	// keptOfLongLine is enough to find the id of a line that is too long.
	keptOfLongLine = 4 << 10
)

// Line is a line that is not blank, in UTF-8, without a byte-order mark or its
// line end.
type Line struct {
	Number int // from 1, blank lines included
	Text   []byte
	// TooLong says that Text is only the start of a line over the limit.
	TooLong bool
}

// Batches yields the lines of r, each time all those that have arrived. It never
// waits for more while it holds a whole line, so r may be a pipe whose writer
// waits for an answer. The lines are the caller's to keep. An error ends the
// sequence, and a line that it cut short is not yielded.
func Batches(r io.Reader, limit int) iter.Seq2[[]Line, error] {
	return func(yield func([]Line, error) bool) {
		in, err := decoded(r)
		var batch []Line
		for number := 1; err == nil; number++ {
			line := Line{Number: number}
			err = line.read(in, limit)
			whole := err == nil || errors.Is(err, io.EOF)
			if whole && (line.TooLong || len(line.Text) > 0) {
				batch = append(batch, line)
			}
			ready := err != nil || !holdsLine(in) || len(line.Text) > bufferSize
			if ready && len(batch) > 0 {
				if !yield(batch, nil) {
					return
				}
				batch = nil
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(nil, err)
		}
	}
}

// decoded waits for no more than the first byte of a text that has no byte-order mark.
func decoded(r io.Reader) (*bufio.Reader, error) {
	in := bufio.NewReaderSize(r, bufferSize)
	first, err := in.Peek(1)
	if mayHaveMark(first) {
		in = bufio.NewReaderSize(transform.NewReader(in, decoder()), bufferSize)
	}
	return in, err
}

func holdsLine(in *bufio.Reader) bool {
	buffered, _ := in.Peek(in.Buffered()) // cannot fail
	return bytes.IndexByte(buffered, '\n') >= 0
}

func (l *Line) read(in *bufio.Reader, limit int) error {
	const framing = len(byteOrderMark + "\r\n")
	err := bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) {
		var part []byte
		part, err = in.ReadSlice('\n')
		if !l.TooLong {
			l.Text = append(l.Text, part...)
			l.TooLong = len(l.Text) > limit+framing
		}
	}
	// Joined files carry a mark at the start of each.
	l.Text = bytes.TrimRight(bytes.TrimPrefix(l.Text, []byte(byteOrderMark)), " \t\r\n")
	l.TooLong = l.TooLong || len(l.Text) > limit
	if l.TooLong {
		l.Text = bytes.Clone(l.Text[:min(len(l.Text), limit, keptOfLongLine)])
	}
	return err
}
