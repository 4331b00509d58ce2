package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/vouchgate/vouchgate/decision"
)

// VerifyOptions are the optional inputs of [Verify].
type VerifyOptions struct {
	// Since is an earlier checkpoint that was kept elsewhere. Nothing else can show
	// a roll-back, or a history rewritten by someone who has the key.
	Since []byte
	// Key, the writers' private key, also checks the records that no checkpoint
	// covers yet, finds the first altered record of a chain that was rebuilt, and knows
	// which ledger was last written at this place.
	Key *Key
	// Visit receives every line that is read, those after a fault too. An error
	// from it ends Verify with that error.
	Visit func(Line) error
	// Progress receives the bytes read so far and in all.
	Progress func(read, total int64)
}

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

var errPruned = errors.New("the records that it needs have been pruned")

// Verify checks a ledger against its checkpoint and a public key, in
// constant memory. Tampering is reported in [Report.Fault]; an error means that
// the check could not be made. Writers may go on meanwhile.
func Verify(ctx context.Context, source Source, publicKey string, options VerifyOptions) (Report, error) {
	v, err := newVerification(ctx, source, publicKey, options)
	if errors.Is(err, ErrNoLedger) && options.Key != nil && options.Key.recall(source).knowsALedger() {
		return Report{Fault: replaced("the ledger that was written here is gone. Put it back, or run: " + restartCommand(source))}, nil
	} else if err != nil {
		return Report{}, err
	}
	defer v.snapshot.Close()
	return v.run()
}

// verification is one reading of a ledger.
type verification struct {
	VerifyOptions
	source   Source
	snapshot Snapshot
	verifier note.Verifier
	report   Report
	signed   head
	since    *head
	// restart is what the records tell, until finish sets it against the checkpoint.
	restart Restart
	// unsignedRestart is set if a restart record has no checkpoint over it.
	unsignedRestart bool
	remembered      *memory

	tree     tree
	last     tlog.Hash
	lastLine Line
	started  bool
	// brokenLink is set while it is open which of two neighbours was altered.
	brokenLink *TamperError
	// torn is set once the rest of the file is what a crash left.
	torn bool
	read int64
}

func newVerification(ctx context.Context, source Source, publicKey string, options VerifyOptions) (*verification, error) {
	v := &verification{VerifyOptions: options, source: source}
	var err error
	if v.verifier, err = parsePublicKey(publicKey); err != nil {
		return nil, err
	}
	if v.Key != nil && v.Key.verifier.KeyHash() != v.verifier.KeyHash() {
		return nil, errors.New("the private key does not belong to the public key")
	}
	if v.Since != nil {
		since, err := openCheckpoint(tidyCheckpoint(v.Since), v.verifier)
		if err != nil {
			return nil, fmt.Errorf("the earlier checkpoint cannot be used: %w", err)
		}
		v.since = &since
	}
	// Before the snapshot, so that this cannot know of a later ledger than that shows.
	if v.remembered = new(memory); v.Key != nil {
		v.remembered = v.Key.recall(source)
	}
	if v.snapshot, err = source.Snapshot(ctx); err != nil {
		return nil, err
	}
	if v.snapshot.Checkpoint() == nil {
		v.failWhole("the checkpoint is missing, so nothing vouches for these records (a copy of a ledger needs its .checkpoint file)")
	} else if v.signed, err = openCheckpoint(v.snapshot.Checkpoint(), v.verifier); errors.Is(err, errOtherFormat) {
		v.snapshot.Close()
		return nil, err
	} else if err != nil {
		v.fail(&TamperError{Seq: -1, Problem: err.Error(), OtherKey: errors.Is(err, errOtherKey)})
	}
	v.report.Checkpoint = string(v.snapshot.Checkpoint())
	return v, nil
}

func (v *verification) failWhole(format string, args ...any) {
	v.fail(&TamperError{Seq: -1, Problem: fmt.Sprintf(format, args...)})
}

func (v *verification) fail(fault *TamperError) {
	if v.report.Fault == nil {
		v.report.Fault = fault
	}
}

func faultAt(line Line, seq int64, format string, args ...any) *TamperError {
	return &TamperError{Seq: seq, File: line.File, Line: line.Number, Problem: fmt.Sprintf(format, args...)}
}

var errEnough = errors.New("no need to read on")

func (v *verification) run() (Report, error) {
	if err := v.checkRecords(); err != nil {
		return Report{}, err
	}
	if v.restart.happened() {
		v.report.Restart = &v.restart
	}
	v.checkReplacement()
	if v.report.Fault == nil && v.since != nil {
		if err := v.checkSince(); err != nil {
			return Report{}, err
		}
	}
	return v.report, nil
}

// checkReplacement fails a ledger that stands in another's place with no operator's word.
func (v *verification) checkReplacement() {
	if v.restart.happened() && !v.restart.Acknowledged {
		v.fail(replaced(unacknowledged(v.restart, v.source)))
	}
	emptied := v.tree.size == 0 && v.remembered.knowsALedger()
	if emptied || v.remembered.swapped(&v.signed) != nil {
		v.fail(replaced("this is not the ledger that was written here. Put that one back, or run: " + restartCommand(v.source)))
	}
}

func replaced(problem string) *TamperError {
	return &TamperError{Seq: -1, Problem: problem, Replaced: true}
}

func (v *verification) checkRecords() error {
	if v.since != nil && v.since.size > 0 && v.since.size <= v.signed.size {
		v.tree.want(func(r tlog.HashReader) { _, _ = tlog.ProveTree(v.signed.size, v.since.size, r) })
	}
	var total int64
	if v.Progress != nil {
		total, _ = v.snapshot.Size() // a failure shows again below
	}
	err := v.snapshot.Lines(0, shortening(func(line Line) error {
		if v.report.Fault == nil {
			if err := v.check(line); err != nil {
				return fmt.Errorf("reading %s: %w", line.File, err)
			}
		} else if v.Visit == nil {
			return errEnough
		}
		if v.read += line.length() + 1; v.Progress != nil && line.Number%4096 == 0 {
			v.Progress(v.read, max(v.read, total))
		}
		if v.Visit != nil {
			return v.Visit(line)
		}
		return nil
	}))
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	v.finish()
	return nil
}

// check fails only if the line cannot be read.
func (v *verification) check(line Line) error {
	seq, prev, linked := parseLink(line.Text)
	if !v.started {
		if v.started = true; linked && seq > 0 && !v.startAfterPruning(line, seq, prev) {
			return nil
		}
	}
	expected := v.tree.size
	if v.brokenLink != nil {
		v.blameForBrokenLink(linked && seq == expected && prev != v.last)
		return nil
	}
	covered, key := expected < v.signed.size, v.Key
	if covered {
		key = nil // the checkpoint vouches for it
	}
	facts, err := line.examine(key)
	if err != nil {
		return err
	}
	if v.torn = v.torn || !covered && (line.Torn || facts.hasZero); v.torn {
		v.report.TornBytes += line.length()
		return nil
	}
	switch {
	case line.Torn:
		v.fail(faultAt(line, expected, "is cut short, although the checkpoint covers it"))
	case !linked:
		v.fail(faultAt(line, expected, "is not a ledger's line: it was altered or inserted"))
	case seq > expected:
		v.fail(faultAt(line, expected, "is missing or out of order: record %d stands in its place", seq))
	case seq < expected:
		v.fail(faultAt(line, expected, "is displaced by record %d, which is repeated or out of order", seq))
	case prev != v.last && v.report.Records == 0:
		v.fail(faultAt(line, seq, "was altered: it names a record before the first"))
	case prev != v.last:
		v.brokenLink = faultAt(v.lastLine, seq-1, "was altered: the next record holds another hash of it")
	default:
		v.checkContent(line, facts)
	}
	if v.report.Fault == nil {
		v.accept(line, facts.leaf)
	}
	return nil
}

// startAfterPruning takes the tree so far from the first line that is left.
func (v *verification) startAfterPruning(line Line, seq int64, prev tlog.Hash) bool {
	var record segmentRecord
	// A start beyond the checkpoint would never be compared with its root.
	if seq > v.signed.prunedBefore || seq >= v.signed.size || json.Unmarshal(line.Text, &record) != nil || record.Type != typeSegment {
		v.fail(faultAt(line, v.signed.prunedBefore, "is missing: the log starts at record %d, and no rotation declares that", seq))
	} else if err := v.tree.restore(seq, record.Frontier); err != nil {
		v.fail(faultAt(line, seq, "was altered: %v", err))
	}
	v.last, v.report.Pruned = prev, seq
	return v.report.Fault == nil
}

// blameForBrokenLink decides between two neighbours whose link does not hold. If
// the link after them is broken too, it is the second that was altered.
func (v *verification) blameForBrokenLink(nextBrokenToo bool) {
	if nextBrokenToo {
		v.brokenLink = faultAt(v.lastLine, v.tree.size-1, "was altered: its hash of the record before is wrong")
	}
	v.fail(v.brokenLink)
}

func (v *verification) checkContent(line Line, facts lineFacts) {
	seq := v.tree.size
	if facts.foreign {
		v.fail(faultAt(line, seq, "was altered or added by someone without the key"))
	} else if line.Long == nil { // of a long line, only the hashes are checked
		if err := checkRecord(line.Text); err != nil {
			v.fail(faultAt(line, seq, "is not sound: %v", err))
		}
	}
}

// checkRecord checks that a line is JSON and, if it is a decision, that it agrees
// with its id. One that has expired is still a true record.
func checkRecord(line []byte) error {
	if !hasType(line, "decision") {
		if !json.Valid(line) {
			return errors.New("it is not JSON")
		}
		return nil
	}
	var d decision.Decision
	if err := d.UnmarshalJSON(line); err != nil {
		return err
	}
	if err := d.Verify(time.Time{}); !errors.Is(err, decision.ErrExpired) {
		return err
	}
	return nil
}

func (v *verification) accept(line Line, leaf tlog.Hash) {
	v.restart.takeIn(line.Text, v.signed.origin)
	if v.tree.size >= v.signed.size && hasType(line.Text, typeRestart) {
		v.unsignedRestart = true
	}
	v.last, v.lastLine = leaf, line
	v.tree.addLeaf(v.last)
	v.report.Records++
	if v.tree.size != v.signed.size {
		return
	}
	switch {
	case v.brokenLink != nil:
		v.blameForBrokenLink(v.last != v.signed.last)
	case v.tree.root() != v.signed.root():
		v.fail(v.findRewritten(line))
	}
}

// findRewritten locates the change behind an unbroken chain with the wrong root.
func (v *verification) findRewritten(last Line) (fault *TamperError) {
	first := v.report.Pruned
	if v.Key != nil {
		seq := first
		_ = v.snapshot.Lines(0, func(line Line) error { // the same bytes were just read
			if facts, _ := line.examine(v.Key); facts.foreign {
				fault = faultAt(line, seq, "was altered by someone without the key")
				return errEnough
			}
			seq++
			return nil
		})
		if fault != nil {
			return fault
		}
	}
	// The checkpoint's frontier narrows it down to one subtree.
	start, end := v.tree.firstDifference(&v.signed.tree)
	if start = max(start, first); start >= end-1 && end == v.tree.size {
		return faultAt(last, start, "was altered: the checkpoint holds another hash of it")
	}
	return &TamperError{Seq: start, Problem: fmt.Sprintf("or another up to record %d was altered: the chain holds, but the checkpoint has another root", max(start, end-1))}
}

func (v *verification) finish() {
	if v.brokenLink != nil {
		v.fail(v.brokenLink)
	}
	if size := v.tree.size; size < v.signed.size {
		v.fail(&TamperError{Seq: size, Problem: fmt.Sprintf("is missing: the log ends there, and the checkpoint covers %d records", v.signed.size)})
	}
	v.report.Uncovered = max(0, v.tree.size-v.signed.size)
	// Only the checkpoint can say that a restart was acknowledged, since anyone can add a
	// line behind it. It also knows of one whose records were pruned or cut off.
	signed := v.signed.restart
	if v.restart.Acknowledged = false; signed.happened() && !v.unsignedRestart {
		v.restart.Time, v.restart.Cause, v.restart.Acknowledged = signed.Time, signed.Cause, signed.Acknowledged
	}
	if !v.restart.Acknowledged {
		v.restart.Reason = ""
	}
}

func (v *verification) checkSince() error {
	since := v.since
	switch {
	case since.origin != v.signed.origin:
		v.failWhole("the ledger was replaced: the earlier checkpoint is of %s, and this one is %s", since.origin, v.signed.origin)
	case since.size > v.signed.size:
		v.failWhole("the ledger was rolled back: the earlier checkpoint covers %d records, and its own only %d", since.size, v.signed.size)
	case since.size > 0:
		proof, err := tlog.ProveTree(v.signed.size, since.size, &v.tree)
		if err != nil {
			return fmt.Errorf("the earlier checkpoint cannot be compared: %w; keep checkpoints more often, or raise max_bytes", err)
		}
		if tlog.CheckTree(proof, v.signed.size, v.signed.root(), since.size, since.root()) != nil {
			v.failWhole("history was rewritten with the key: the first %d records are not those of the earlier checkpoint", since.size)
		}
	}
	return nil
}
