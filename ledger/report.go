package ledger

import (
	"fmt"
)

// Report is the result of [Verify].
type Report struct {
	// Fault is nil if the ledger is as its writers left it.
	Fault *TamperError `json:"fault"`
	// Records is the number of sound records that are there, Pruned how many
	// before them were deleted by a declared rotation, and Uncovered how many of
	// them no checkpoint covers yet.
	Records   int64 `json:"records"`
	Pruned    int64 `json:"pruned"`
	Uncovered int64 `json:"uncovered"`
	// TornBytes is the length of what a crash left unfinished at the end. That is
	// no fault, and the next writer removes it.
	TornBytes int64 `json:"torn_bytes"`
	// Checkpoint is the signed checkpoint that the records were checked against.
	Checkpoint string `json:"checkpoint"`
	// Restart is nil unless the ledger took the place of another.
	Restart *Restart `json:"restart,omitempty"`
}

// TamperError is the first thing that is wrong with a ledger.
type TamperError struct {
	// Seq is the number of the first bad record, or -1 if no one record is to blame.
	Seq int64 `json:"seq"`
	// File and Line say where that record is, or should be.
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Problem string `json:"problem"`
	// Replaced is set if all that is wrong is that the ledger is gone, or stands in the
	// place of another. [RecordRestart] mends that.
	Replaced bool `json:"replaced,omitempty"`
	// OtherKey is set if the checkpoint was not signed with the key that was given.
	OtherKey bool `json:"-"`
}

func (f *TamperError) Error() string {
	switch {
	case f.Seq < 0:
		return f.Problem
	case f.File == "":
		return fmt.Sprintf("record %d %s", f.Seq, f.Problem)
	}
	return fmt.Sprintf("%s:%d: record %d %s", f.File, f.Line, f.Seq, f.Problem)
}

func faultAt(line Line, seq int64, format string, args ...any) *TamperError {
	return &TamperError{Seq: seq, File: line.File, Line: line.Number, Problem: fmt.Sprintf(format, args...)}
}

func replaced(problem string) *TamperError {
	return &TamperError{Seq: -1, Problem: problem, Replaced: true}
}
