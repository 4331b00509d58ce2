package ledger

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"

	"golang.org/x/mod/sumdb/tlog"
)

// A line is {"seq":N,"prev":"HASH", then a record's members, then "mac":"TAG"}.
const (
	seqKey  = `{"seq":`
	prevKey = `,"prev":"`
	macKey  = `,"mac":"`

	macSize      = 16
	macLength    = len(macKey) + 2*macSize + len(`"}`)
	lineOverhead = 256

	// maxLine is above the largest record that a 128 MiB message can cause.
	maxLine    = 1 << 30
	readBuffer = 256 << 10
)

func checkSize(record []byte) error {
	if len(record) > maxLine-lineOverhead {
		return fmt.Errorf("the record has %d bytes, and a ledger's line at most %d MiB", len(record), maxLine>>20)
	}
	return nil
}

// appendLine appends the line for a record, which is a JSON object, and its line
// feed. Further members, each after a comma, go behind the record's own.
func (k *Key) appendLine(b []byte, seq int64, prev tlog.Hash, record []byte, further ...byte) []byte {
	b = strconv.AppendInt(append(b, seqKey...), seq, 10)
	b = hex.AppendEncode(append(b, prevKey...), prev[:])
	b = append(append(b, `",`...), record[1:len(record)-1]...)
	b = append(b, further...)
	return append(k.appendMAC(b, b), '\n')
}

func (k *Key) appendMAC(b, content []byte) []byte {
	mac := k.authenticate(forLines, sha256.Sum256(content))
	return append(hex.AppendEncode(append(b, macKey...), mac[:macSize]), `"}`...)
}

// wrote reports whether a line was written with this key.
func (k *Key) wrote(line []byte) bool {
	at := len(line) - macLength
	return at > 0 && hmac.Equal(line[at:], k.appendMAC(make([]byte, 0, macLength), line[:at]))
}

// parseLink reads the start of a line, which has one spelling.
func parseLink(line []byte) (seq int64, prev tlog.Hash, ok bool) {
	rest, ok := bytes.CutPrefix(line, []byte(seqKey))
	digits, rest, found := bytes.Cut(rest[:min(len(rest), lineOverhead)], []byte(prevKey))
	if !ok || !found || len(rest) < 2*len(prev) {
		return 0, prev, false
	}
	seq, ok = parseCount(string(digits))
	_, err := hex.Decode(prev[:], rest[:2*len(prev)])
	return seq, prev, ok && err == nil
}

// parseCount reads a decimal number without a sign or leading zeros.
func parseCount(digits string) (int64, bool) {
	n, err := strconv.ParseInt(digits, 10, 62)
	return n, err == nil && n >= 0 && strconv.FormatInt(n, 10) == digits
}

// errTorn reports bytes at the end of a file that no line feed ends.
var errTorn = errors.New("the last line is not finished")

type lineReader struct{ *bufio.Reader }

func newLineReader(r io.Reader, buffer int) lineReader {
	return lineReader{bufio.NewReaderSize(r, buffer)}
}

// next returns a line without its line feed, valid until the next call.
func (r lineReader) next() ([]byte, error) {
	line, err := r.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		for line = bytes.Clone(line); errors.Is(err, bufio.ErrBufferFull); {
			if len(line) > maxLine {
				return nil, fmt.Errorf("a line is longer than %d MiB", maxLine>>20)
			}
			var more []byte
			more, err = r.ReadSlice('\n')
			line = append(line, more...)
		}
	}
	switch {
	case err == nil:
		return line[:len(line)-1], nil
	case errors.Is(err, io.EOF) && len(line) > 0:
		return line, errTorn
	}
	return nil, err
}
