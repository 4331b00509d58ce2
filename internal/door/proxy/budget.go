package proxy

import (
	"errors"

	"github.com/vouchgate/vouchgate/decision"
)

// A record is far longer than the shortest text or call, so the ledger is rationed by the size of the input.
const (
	// ledgerRatio is how many bytes of findings, and of verdicts on calls, a byte of input may cause.
	ledgerRatio = 4
	// requestSlack and answerSlack come on top of that.
	requestSlack, answerSlack = 128 << 10, 512 << 10

	// fewestRoutineRecords and one more for each routineRecordEvery bytes of a request are written of
	// its allowed texts, and as many of its results.
	fewestRoutineRecords, routineRecordEvery = 64, 1 << 10
)

var errTooManyFindings = errors.New("it has more findings or calls than the ledger takes for its size")

func mostRoutineRecords(size int) int { return fewestRoutineRecords + size/routineRecordEvery }

// ledgerBudget is the bytes that may still be written of records that are never left out.
// Once it is spent, checking ends in a refusal.
type ledgerBudget int

func (b *ledgerBudget) earn(size int) { *b += ledgerBudget(ledgerRatio * size) }

// affords counts a decision that has been recorded, and reports whether another may follow.
func (b *ledgerBudget) affords(d *decision.Decision) bool {
	const chaining = 256 // what the ledger adds to a record
	record, err := d.MarshalJSON()
	*b -= ledgerBudget(len(record) + chaining)
	return err == nil && *b >= 0
}
