package ledger

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/vouchgate/vouchgate/internal/atomicfile"
)

// The methods in this file run under the lock.

// append writes a record as the next line. If that fails, the log is as it was.
func (l *Ledger) append(record []byte, further ...byte) error {
	if err := checkSize(record); err != nil {
		return err
	}
	line := l.key.appendLine(l.line[:0], l.head.size, l.head.last, record, further...)
	if cap(line) <= readBuffer {
		l.line = line
	}
	if _, err := l.file.Write(line); err != nil {
		// If this fails too, the next writer finds a torn line and removes it.
		_ = os.Truncate(l.path, l.head.offset)
		return fmt.Errorf("writing the ledger: %w", err)
	}
	l.head.add(line[:len(line)-1])
	return nil
}

// resume opens the log where its checkpoint ends, reads on to its end, and
// finishes whatever a writer that died left half done.
func (l *Ledger) resume() (err error) {
	_ = l.closeFile()
	if l.head.origin != l.seen.origin || l.head.size > l.seen.size {
		l.seen.origin, l.seen.size = l.head.origin, l.head.size
	}
	if err := l.loadHead(); err != nil {
		return err
	}
	if l.file, err = os.OpenFile(l.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
		return fmt.Errorf("cannot open the ledger: %w", err)
	}
	if l.info, err = l.file.Stat(); err == nil {
		err = cmp.Or(l.catchUp(l.info.Size()), l.checkNothingLost())
	}
	if err == nil && l.head.offset == 0 && l.head.size > 0 {
		err = l.startSegment()
	}
	if err != nil {
		_ = l.closeFile()
	}
	return err
}

// checkNothingLost refuses a log that lacks records which this writer has seen.
// The files alone cannot show that, and going on would sign the loss.
func (l *Ledger) checkNothingLost() error {
	if l.head.origin == l.seen.origin && l.head.size < l.seen.size {
		return l.unusable(fmt.Errorf("it had %d records and now has %d, so it was cut or rolled back", l.seen.size, l.head.size))
	}
	return nil
}

// loadHead takes the head from the checkpoint, or starts a ledger.
func (l *Ledger) loadHead() error {
	info, err := os.Stat(l.path)
	empty := errors.Is(err, os.ErrNotExist) || err == nil && info.Size() == 0
	signed, err := readSmallFile(l.path + checkpointSuffix)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if empty {
		if old, err := rotatedFiles(l.path); err != nil {
			return err
		} else if len(old) == 0 {
			return l.start(signed)
		}
	}
	if err != nil {
		return l.unusable(errors.New("it has no checkpoint, so it is not a ledger or has been damaged"))
	}
	covered, err := openCheckpoint(signed, l.key.verifier)
	if err != nil {
		return l.unusable(err)
	}
	l.head = covered
	// A rotation that was cut short has moved the checkpoint's file aside.
	if info, err := os.Stat(rotatedName(l.path, l.head.segment)); err == nil && info.Size() == l.head.offset {
		l.head.segment, l.head.offset = l.head.size, 0
	}
	return nil
}

// start begins a ledger. The checkpoint comes first, so that no crash leaves a
// log without one. If it replaces the checkpoint of a log that is gone, the first
// record keeps that, or the writer would erase the only sign of the loss.
func (l *Ledger) start(signed []byte) error {
	old, err := openCheckpoint(signed, l.key.verifier)
	lost := old.size
	if err == nil && old.origin == l.seen.origin {
		lost = max(lost, l.seen.size)
	}
	if err == nil && lost == 0 {
		l.head = old
		return nil
	}
	l.head = head{origin: originPrefix + rand.Text()}
	if err := l.writeCheckpoint(); err != nil {
		return err
	}
	if l.file, err = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE, 0o600); err != nil {
		return fmt.Errorf("cannot open the ledger: %w", err)
	}
	// The file may have been there, empty and readable by all.
	if err = l.file.Chmod(0o600); err == nil && lost > 0 {
		err = l.appendOwn(restartRecord{newOwnRecord(typeRestart), lost, string(signed)})
		l.notice.Store(new(fmt.Sprintf("the log of the ledger %s was removed or emptied, and a new ledger was begun", l.path)))
	}
	return errors.Join(err, l.closeFile(), atomicfile.SyncFolder(l.path))
}

func (l *Ledger) unusable(cause error) error {
	return fmt.Errorf("cannot append to %s: %w; examine it with \"vouchgate audit verify\", or move it and its sibling files aside to start anew", l.path, cause)
}

// catchUp takes in the lines that other writers have added, up to size. Only
// lines that were written with the key are taken in, or the next checkpoint would
// sign whatever someone had slipped in.
func (l *Ledger) catchUp(size int64) error {
	if size == l.head.offset {
		return nil
	}
	if size < l.head.offset {
		return l.unusable(errors.New("it is shorter than it was"))
	}
	unread := size - l.head.offset
	lines := newLineReader(io.NewSectionReader(l.file, l.head.offset, unread), int(min(unread, readBuffer)))
	for {
		line, err := lines.next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errTorn), err == nil && bytes.IndexByte(line, 0) >= 0: // a power cut leaves zeros
			return l.removeTorn(size)
		case err != nil:
			return err
		}
		if seq, prev, ok := parseLink(line); !ok || seq != l.head.size || prev != l.head.last || !l.key.wrote(line) {
			return l.unusable(fmt.Errorf("record %d was not written by Vouchgate with this key", l.head.size))
		}
		l.head.add(line)
	}
}

// removeTorn cuts off what a crash left unfinished, and says so in a record.
func (l *Ledger) removeTorn(size int64) error {
	if err := l.checkNothingLost(); err != nil {
		return err
	}
	hash := sha256.New()
	discarded, err := io.Copy(hash, io.NewSectionReader(l.file, l.head.offset, size-l.head.offset))
	if err == nil {
		err = os.Truncate(l.path, l.head.offset)
	}
	if err == nil && l.head.offset == 0 && l.head.size > 0 {
		err = l.startSegment()
	}
	if err != nil {
		return fmt.Errorf("removing a torn line: %w", err)
	}
	return l.appendOwn(recoveryRecord{newOwnRecord(typeRecovery), discarded, hex.EncodeToString(hash.Sum(nil))})
}

// The types of the records that the ledger writes about itself.
const (
	typeRecovery = "recovery"
	typeRestart  = "restart"
	typeSegment  = "segment"
)

type ownRecord struct {
	Type          string    `json:"type"`
	SchemaVersion string    `json:"schema_version"`
	Timestamp     time.Time `json:"timestamp"`
}

func newOwnRecord(kind string) ownRecord { return ownRecord{kind, "1.0", time.Now().UTC()} }

type recoveryRecord struct {
	ownRecord
	DiscardedBytes  int64  `json:"discarded_bytes"`
	DiscardedSHA256 string `json:"discarded_sha256"`
}

type restartRecord struct {
	ownRecord
	ReplacedRecords    int64  `json:"replaced_records"`
	ReplacedCheckpoint string `json:"replaced_checkpoint"`
}

func (l *Ledger) appendOwn(record any) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return l.append(data)
}

// sign syncs the log and replaces the checkpoint, unless that would change nothing.
func (l *Ledger) sign() error {
	if signed, err := readSmallFile(l.path + checkpointSuffix); err == nil && bytes.HasPrefix(signed, []byte(l.head.text()+"\n")) {
		return nil
	}
	if err := l.file.Sync(); err != nil {
		return fmt.Errorf("syncing the ledger: %w", err)
	}
	return l.writeCheckpoint()
}

func (l *Ledger) writeCheckpoint() error {
	signed, err := l.head.sign(l.key.signer)
	if err == nil {
		err = atomicfile.Replace(l.path+checkpointSuffix, signed)
	}
	if err != nil {
		return fmt.Errorf("writing the ledger's checkpoint: %w", err)
	}
	return nil
}
