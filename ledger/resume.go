package ledger

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// The methods in this file run under the lock.

// lossError says that a ledger is gone or damaged. Any other error may pass, and leaves
// the ledger where it is.
type lossError struct{ loss }

func (e *lossError) Error() string { return cmp.Or(e.Problem, "the ledger's records are gone") }

func damaged(format string, args ...any) error {
	return &lossError{loss{Cause: RestartDamaged, Problem: fmt.Sprintf(format, args...)}}
}

// resume opens the log at its end, in a new ledger if the old one cannot go on.
func (l *Ledger) resume() error {
	err := l.reopen()
	if lost, ok := errors.AsType[*lossError](err); ok {
		return l.restart(lost.loss)
	}
	return err
}

// reopen opens the log where its checkpoint ends, reads on to its end, and
// finishes whatever a writer that died left half done.
func (l *Ledger) reopen() (err error) {
	_ = l.closeFile()
	defer func() {
		if err != nil {
			_ = l.closeFile()
		}
	}()
	plan, err := l.followPlan()
	if err != nil {
		return err
	}
	if err := l.loadHead(plan); err != nil {
		return err
	}
	if err := l.openLog(); err != nil {
		return err
	}
	if plan != nil {
		return l.finishRestart(plan)
	}
	if lost := l.memory.swapped(&l.head); lost != nil {
		return l.declare(*lost)
	}
	return nil
}

// loadHead takes the head from the checkpoint, or starts a ledger.
func (l *Ledger) loadHead(plan *restartPlan) error {
	signed, err := readCheckpointFile(l.path)
	if err != nil {
		return err
	}
	log, err := l.statLog()
	if err != nil {
		return err
	}
	var covered head
	if signed != nil {
		if covered, err = l.openOwnCheckpoint(signed); err != nil {
			return err
		}
	}
	// The log is made before its checkpoint, so it is never missing beside one.
	hadRecords := covered.size > 0 || covered.restart.happened() || l.memory.knowsALedger() || signed != nil && log.missing
	switch {
	case log.bare && plan == nil && hadRecords:
		return &lossError{*l.memory.removed(covered, signed)}
	case log.bare && (plan != nil || signed == nil):
		return l.start(plan)
	case signed == nil:
		return damaged("it had no checkpoint")
	}
	l.head, l.covered = covered, covered.size
	// A rotation that was cut short has moved the checkpoint's file aside.
	if info, err := os.Stat(rotatedName(l.path, l.head.segment)); err == nil && info.Size() == l.head.offset {
		l.head.segment, l.head.offset = l.head.size, 0
	}
	if log.missing && l.head.offset > 0 {
		return damaged("its latest file was missing")
	}
	return nil
}

type logState struct {
	missing bool // the current file is not there
	bare    bool // no file has a record
}

func (l *Ledger) statLog() (logState, error) {
	info, err := os.Stat(l.path)
	if err == nil && info.Size() > 0 {
		return logState{}, nil
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return logState{}, fmt.Errorf("cannot open the ledger: %w", err)
	}
	rotated, listErr := rotatedFiles(l.path)
	return logState{missing: err != nil, bare: len(rotated) == 0}, listErr
}

func (l *Ledger) openOwnCheckpoint(signed []byte) (head, error) {
	covered, err := openCheckpoint(signed, l.signingKey.verifier)
	// Two running writers with different keys would set each other's ledger aside at
	// every record.
	takingTurns := errors.Is(err, errOtherKey) && l.displacedOtherKey
	switch {
	case err == nil:
		return covered, nil
	case takingTurns:
		return head{}, fmt.Errorf("cannot append to %s: %w again: give its writers the same key, or each a file of its own", l.path, err)
	case errors.Is(err, errOtherFormat):
		return head{}, fmt.Errorf("cannot append to %s: %w", l.path, err)
	}
	return head{}, damaged("%v", err)
}

// start begins a ledger. If it replaces another, its very first checkpoint says so.
func (l *Ledger) start(plan *restartPlan) error {
	l.head = head{origin: originPrefix + rand.Text()}
	if plan != nil {
		l.head.restart = restartRecord{newOwnRecord(typeRestart), plan.loss}.restart()
		_ = os.Remove(l.path) // it is empty, and running writers know a new log by its inode
	}
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("cannot open the ledger: %w", err)
	}
	// The file may have been there, empty and readable by all.
	if err := errors.Join(file.Chmod(0o600), file.Close()); err != nil {
		return err
	}
	return l.writeCheckpoint()
}

func (l *Ledger) openLog() (err error) {
	if l.file, err = os.OpenFile(l.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
		return fmt.Errorf("cannot open the ledger: %w", err)
	}
	if l.info, err = l.file.Stat(); err != nil {
		return err
	}
	if err := l.catchUp(l.info.Size()); err != nil {
		return err
	}
	if err := l.memory.checkNothingLost(&l.head); err != nil {
		return err
	}
	if l.head.offset == 0 && l.head.size > 0 {
		return l.startSegment()
	}
	return nil
}

// catchUp takes in the lines that other writers have added, up to size. Only
// lines that were written with the key are taken in, or the next checkpoint would
// sign whatever someone had slipped in.
func (l *Ledger) catchUp(size int64) error {
	if size == l.head.offset {
		return nil
	}
	if size < l.head.offset {
		return damaged("it was shorter than before")
	}
	for lines := newLineReader(l.file, l.head.offset, size); ; {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		facts, readErr := line.examine(l.signingKey)
		if err := cmp.Or(err, readErr); err != nil {
			return fmt.Errorf("reading the ledger: %w", err)
		}
		if line.Torn || facts.hasZero {
			return l.removeTorn(size)
		}
		if seq, prev, ok := parseLink(line.Text); !ok || seq != l.head.size || prev != l.head.last || facts.foreign {
			return damaged("record %d was not written by Vouchgate with this key", l.head.size)
		}
		l.head.addHashed(line, facts.leaf)
	}
}

// removeTorn cuts off what a crash left unfinished, and says so in a record.
func (l *Ledger) removeTorn(size int64) error {
	if err := l.memory.checkNothingLost(&l.head); err != nil {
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
	return l.append(jsonx.Encode(recoveryRecord{newOwnRecord(typeRecovery), discarded, hex.EncodeToString(hash.Sum(nil))}))
}

// settle makes sure that the loss of a ledger's records would show, however few they are:
// a checkpoint covers one of them, and the key's folder knows of the ledger.
func (l *Ledger) settle() {
	if l.file == nil || l.head.size == 0 {
		return
	}
	if l.covered == 0 {
		if err := l.sign(); err != nil {
			l.deferred = err
			return
		}
	}
	l.memory.note(&l.head)
}
