package ledger

import (
	"bytes"
	"fmt"
	"os"

	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
)

// The methods in this file run under the lock.

// append writes a record as the next line. If that fails, the log is as it was.
func (l *Ledger) append(record []byte, further ...byte) error {
	line := l.signingKey.appendLine(l.line[:0], l.head.size, l.head.last, record, further...)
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

// sign syncs the log and replaces the checkpoint, unless that would change nothing.
func (l *Ledger) sign() error {
	if signed, err := readSmallFile(l.path + checkpointSuffix); err == nil && bytes.HasPrefix(signed, []byte(l.head.text()+"\n")) {
		l.covered = l.head.size
		return nil
	}
	if err := l.file.Sync(); err != nil {
		return fmt.Errorf("syncing the ledger: %w", err)
	}
	return l.writeCheckpoint()
}

func (l *Ledger) writeCheckpoint() error {
	signed, err := l.head.sign(l.signingKey)
	if err == nil {
		err = atomicfile.Replace(l.path+checkpointSuffix, signed)
	}
	if err != nil {
		return fmt.Errorf("writing the ledger's checkpoint: %w", err)
	}
	l.covered = l.head.size
	return nil
}
