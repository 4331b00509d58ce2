package session

import (
	"bufio"
	"bytes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
)

const (
	headerStart        = `{"type":"session","v":`
	lineStart, lineEnd = `{"sealed":"`, "\"}\n"
)

func header(id string) string { return headerStart + `1,"id":"` + id + "\"}\n" }

func position(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }

// seal returns the line of the nth entry. The last byte under the seal says whether
// the entry is a standing one.
func seal(aead cipher.AEAD, n uint64, entry []byte, standing bool) []byte {
	plain := append(append(make([]byte, 0, len(entry)+1+aead.Overhead()), entry...), 0)
	if standing {
		plain[len(entry)] = 1
	}
	sealed := aead.Seal(plain[:0], nil, plain, position(n))
	line := make([]byte, 0, len(lineStart)+base64.StdEncoding.EncodedLen(len(sealed))+len(lineEnd))
	return append(base64.StdEncoding.AppendEncode(append(line, lineStart...), sealed), lineEnd...)
}

// unsealer keeps its buffers from one line to the next.
type unsealer struct{ sealed, plain []byte }

func (u *unsealer) open(aead cipher.AEAD, n uint64, line []byte) (entry []byte, standing, ok bool) {
	encoded, starts := bytes.CutPrefix(line, []byte(lineStart))
	encoded, ends := bytes.CutSuffix(encoded, []byte(lineEnd))
	var err error
	if u.sealed, err = base64.StdEncoding.AppendDecode(u.sealed[:0], encoded); err != nil || !starts || !ends {
		return nil, false, false
	}
	// The decoder skips carriage returns, which could make up for the bytes of lines that were removed.
	if len(encoded) != base64.StdEncoding.EncodedLen(len(u.sealed)) {
		return nil, false, false
	}
	if u.plain, err = aead.Open(u.plain[:0], nil, u.sealed, position(n)); err != nil || len(u.plain) == 0 {
		return nil, false, false
	}
	last := len(u.plain) - 1
	return u.plain[:last], u.plain[last] == 1, true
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
