package ledger

import (
	"context"
	"errors"
	"io"
)

// ErrNoLedger says that a [Source] holds nothing of a ledger.
var ErrNoLedger = errors.New("there is no ledger")

// Source is where a ledger is read from: a [File] or a [Store].
type Source interface {
	// Snapshot returns the ledger as it is at one moment. Writers may go on.
	Snapshot(ctx context.Context) (Snapshot, error)
}

// Snapshot is a ledger that holds still. Nothing in it has been checked. Reading
// ends with the context that it was taken under, or when visit fails.
type Snapshot interface {
	// Checkpoint is nil if there is none.
	Checkpoint() []byte
	// Size returns the length of the lines together.
	Size() (int64, error)
	// Lines visits the records from a number on, oldest first. From 0, it visits
	// every line, whatever that holds.
	Lines(from int64, visit func(Line) error) error
	// LinesBefore visits the whole records below a number, newest first.
	LinesBefore(seq int64, visit func(Line) error) error
	Close()
}

// Line is one line of a ledger.
type Line struct {
	// File is the name of its file, without the folder, or of its table. Number
	// counts from the first line that is read there, and is 0 when reading backwards.
	File   string
	Number int
	// Text is the record, without its line feed. It is valid only during the
	// call that receives it.
	Text []byte
	// Long is set for a line of over 1 MiB, which only release 0.1 wrote. It reads the
	// whole line, and Text has the record with each string cut after 2 KiB.
	Long *io.SectionReader
	// Torn is set if no line feed ends it.
	Torn bool
}

// Read calls visit with every line of a ledger, oldest first, until visit fails. It
// checks nothing: see [VerifyOptions.Visit].
func Read(ctx context.Context, source Source, visit func(Line) error) error {
	s, err := source.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	return s.Lines(0, shortening(visit))
}
