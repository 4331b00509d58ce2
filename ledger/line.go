package ledger

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strconv"

	"golang.org/x/mod/sumdb/tlog"
)

// A line is {"seq":N,"prev":"HASH", then a record's members, then "mac":"TAG"}.
const (
	seqKey  = `{"seq":`
	prevKey = `,"prev":"`
	typeKey = `","type":"`
	macKey  = `,"mac":"`

	macSize      = 16
	macLength    = len(macKey) + 2*macSize + len(`"}`)
	lineOverhead = 256

	// maxLine bounds what is written, and what is parsed. Release 0.1 wrote lines of up to
	// 1 GiB, which are read as a stream.
	maxLine = 1 << 20
)

// appendLine appends the line for a record, which is a JSON object, and its line
// feed. Further members, each after a comma, go behind the record's own.
func (k *Key) appendLine(b []byte, seq int64, prev tlog.Hash, record []byte, further ...byte) []byte {
	b = strconv.AppendInt(append(b, seqKey...), seq, 10)
	b = hex.AppendEncode(append(b, prevKey...), prev[:])
	b = append(append(b, `",`...), record[1:len(record)-1]...)
	b = append(b, further...)
	return append(k.appendMAC(b, sha256.Sum256(b)), '\n')
}

func (k *Key) appendMAC(b []byte, content [sha256.Size]byte) []byte {
	mac := k.authenticate(forLines, content)
	return append(hex.AppendEncode(append(b, macKey...), mac[:macSize]), `"}`...)
}

// Wrote reports whether a line was written with this key. It does not show that the line is in its place.
func (k *Key) Wrote(line Line) bool {
	_, _, linked := parseLink(line.Text)
	return linked && line.Long == nil && k.wrote(line.Text)
}

func (k *Key) wrote(line []byte) bool {
	at := len(line) - macLength
	return at > 0 && k.endsLine(line[at:], sha256.Sum256(line[:at]))
}

// endsLine reports whether this key gives that ending to a line with that content.
func (k *Key) endsLine(ending []byte, content [sha256.Size]byte) bool {
	return hmac.Equal(ending, k.appendMAC(make([]byte, 0, macLength), content))
}

// hasType reports the type of a line's record, which is the first member after the link.
func hasType(line []byte, kind string) bool {
	_, rest, _ := bytes.Cut(line[:min(len(line), lineOverhead)], []byte(typeKey))
	name, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(name) == kind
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
