package session

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"slices"
)

const (
	headerStart        = `{"type":"session","v":`
	lineStart, lineEnd = `{"sealed":"`, "\"}\n"
)

func header(id string) string { return headerStart + `1,"id":"` + id + "\"}\n" }

// A sealed line ends in a byte that says whether its entry outlasts a reset.
func sealLine(c Cipher, n uint64, entry []byte, outlastsReset bool) []byte {
	plain := append(append(make([]byte, 0, len(entry)+1+c.aead.Overhead()), entry...), 0)
	if outlastsReset {
		plain[len(entry)] = 1
	}
	sealed := c.Seal(n, plain)
	line := make([]byte, 0, len(lineStart)+base64.StdEncoding.EncodedLen(len(sealed))+len(lineEnd))
	return append(base64.StdEncoding.AppendEncode(append(line, lineStart...), sealed), lineEnd...)
}

// openLine leaves the entry in a buffer that serves one line after another.
func openLine(c Cipher, n uint64, line []byte, buffer *[]byte) (entry []byte, outlastsReset, ok bool) {
	encoded, starts := bytes.CutPrefix(line, []byte(lineStart))
	encoded, ends := bytes.CutSuffix(encoded, []byte(lineEnd))
	sealed, err := base64.StdEncoding.AppendDecode((*buffer)[:0], encoded)
	*buffer = sealed
	// The decoder skips carriage returns, which could make up for the bytes of lines that were removed.
	wellFormed := starts && ends && len(encoded) == base64.StdEncoding.EncodedLen(len(sealed))
	if err != nil || !wellFormed {
		return nil, false, false
	}
	plain, authentic := c.Open(n, sealed)
	if !authentic || len(plain) == 0 {
		return nil, false, false
	}
	last := len(plain) - 1
	return plain[:last], plain[last] == 1, true
}

// readLine copies only a line that is longer than the reader's buffer.
func readLine(in *bufio.Reader) ([]byte, error) {
	line, err := in.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, err
	}
	start := slices.Clone(line)
	rest, err := in.ReadBytes('\n')
	return append(start, rest...), err
}
