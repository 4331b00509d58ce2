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

// A sealed line ends in a byte of these flags.
const (
	outlastsResetFlag = 1 << iota
	compressedFlag    // the entry is one Zstandard frame
)

// sealLine compresses a long entry of a session that stays on the disk.
func sealLine(c Cipher, n uint64, entry []byte, outlastsReset bool, lifetime Lifetime) []byte {
	var flags byte
	if outlastsReset {
		flags |= outlastsResetFlag
	}
	if len(entry) >= minCompressed && lifetime == UntilExpiry {
		entry, flags = compress(entry), flags|compressedFlag
	}
	plain := append(append(make([]byte, 0, len(entry)+1+c.aead.Overhead()), entry...), flags)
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
	entry, flags := plain[:len(plain)-1], plain[len(plain)-1]
	if flags&compressedFlag != 0 {
		entry, err = expand(entry)
	}
	return entry, flags&outlastsResetFlag != 0, err == nil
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
