package ledger

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

const (
	originPrefix = "vouchgate/"
	// stateLine starts the checkpoint's extension line, and carries the format's version.
	stateLine = "vouchgate-ledger/1"
)

// head is all that is needed to go on appending. A checkpoint holds it whole, so
// a writer reads only the records after that.
type head struct {
	tree
	origin string
	// last is the leaf hash of the latest record.
	last tlog.Hash
	// That record ends at offset in the file whose first record is segment.
	segment, offset int64
	// prunedBefore is the latest declaration of a segment record.
	prunedBefore int64
	// restart is zero for a ledger that replaced none.
	restart Restart
}

// add takes in the next line, without its line feed.
func (h *head) add(text []byte) { h.addHashed(Line{Text: text}, tlog.RecordHash(text)) }

func (h *head) addHashed(line Line, leaf tlog.Hash) {
	if h.offset == 0 && h.size > 0 {
		var record segmentRecord
		if json.Unmarshal(line.Text, &record) == nil {
			h.prunedBefore = max(h.prunedBefore, record.PrunedBefore)
		}
	}
	h.restart.takeIn(line.Text, h.origin)
	h.last = leaf
	h.addLeaf(leaf)
	h.offset += line.length() + 1
}

func (h *head) text() string {
	state := append([]string{fmt.Sprintf("%s %d %d %d %x", stateLine, h.prunedBefore, h.segment, h.offset, h.last[:])}, h.encodeFrontier()...)
	return fmt.Sprintf("%s\n%d\n%s\n%s\n%s", h.origin, h.size, h.root(), strings.Join(state, " "), h.restart.checkpointLine())
}

func (h *head) sign(key *Key) ([]byte, error) {
	signer, err := key.signer()
	if err != nil {
		return nil, err
	}
	return note.Sign(&note.Note{Text: h.text()}, signer)
}

var errOtherKey = errors.New("the checkpoint is signed by another key")

// errOtherFormat is no tampering, since the signature holds.
var errOtherFormat = errors.New("the checkpoint is not in the format " + stateLine + ": a later release of Vouchgate may read it")

// openCheckpoint checks a checkpoint's signature and reads it.
func openCheckpoint(signed []byte, verifier note.Verifier) (head, error) {
	if len(signed) > maxSmallFile {
		return head{}, fmt.Errorf("the checkpoint is damaged: it is larger than %d KiB", maxSmallFile>>10)
	}
	n, err := note.Open(signed, note.VerifierList(verifier))
	if _, otherKey := errors.AsType[*note.UnverifiedNoteError](err); otherKey {
		return head{}, errOtherKey
	} else if err != nil {
		return head{}, fmt.Errorf("the checkpoint is damaged or forged: %w", err)
	}
	// Base64 has spare bits, which would let a byte change unnoticed.
	if _, err := base64.StdEncoding.Strict().DecodeString(n.Sigs[0].Base64); err != nil {
		return head{}, errors.New("the checkpoint is damaged: its signature is not in canonical base64")
	}
	h, ok := parseHead(n.Text)
	if !ok {
		return head{}, errOtherFormat
	}
	return h, nil
}

func parseHead(text string) (h head, ok bool) {
	lines := strings.Split(text, "\n")
	if len(lines) < 5 {
		return h, false
	}
	state := strings.Split(lines[3], " ")
	if len(state) < 5 {
		return h, false
	}
	// Whatever does not parse here fails the comparison below.
	size, _ := parseCount(lines[1])
	h.origin = lines[0]
	h.prunedBefore, _ = parseCount(state[1])
	h.segment, _ = parseCount(state[2])
	h.offset, _ = parseCount(state[3])
	h.last, _ = parseHash(state[4])
	h.restart, ok = parseRestartLine(lines[4])
	ok = ok && size >= 0 && h.restore(size, state[5:]) == nil && strings.HasPrefix(text, h.text())
	return h, ok
}

// tidyCheckpoint undoes what keeping a checkpoint in a mail or a text file does to it.
func tidyCheckpoint(signed []byte) []byte {
	signed = bytes.ReplaceAll(textfile.UTF8(signed), []byte("\r\n"), []byte("\n"))
	return append(bytes.Clone(bytes.TrimSpace(signed)), '\n')
}
