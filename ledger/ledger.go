// Package ledger keeps decisions in a JSON Lines file.
package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"sync"

	"github.com/vouchgate/vouchgate/decision"
)

// Ledger appends records to a file. It is safe for concurrent use.
type Ledger struct {
	mu   sync.Mutex
	file *os.File
}

// Open opens the file at path for appending. A new file is readable by its
// owner alone.
func Open(path string) (*Ledger, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("opening the audit file: %w", err)
	}
	return &Ledger{file: file}, nil
}

// Record appends a decision as one line, in one write.
func (l *Ledger) Record(_ context.Context, d decision.Decision) error {
	line, err := json.Marshal(d)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err = l.file.Write(append(line, '\n'))
	return err
}

// Close closes the file.
func (l *Ledger) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.file.Close()
}
