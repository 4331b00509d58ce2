package ledger

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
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

var errPruned = errors.New("the records that it needs have been pruned")

// Verify checks a ledger against its checkpoint and a public key, in
// constant memory. Tampering is reported in [Report.Fault]; an error means that
// the check could not be made. Writers may go on meanwhile.
func Verify(ctx context.Context, source Source, publicKey string, options VerifyOptions) (Report, error) {
	v, err := newVerification(ctx, source, publicKey, options)
	if fault := options.Key.missing(source, err); fault != nil {
		return Report{Fault: fault}, nil
	} else if err != nil {
		return Report{}, err
	}
	defer v.snapshot.Close()
	return v.run()
}

// Missing returns the fault of a source that gave [ErrNoLedger], or nil if no ledger is known to
// have been there. It reads the notes beside the writers' key, which may itself be lost.
func Missing(source Source, keyPath string) *TamperError {
	if !keyFile(inRealFolder(keyPath)).recall(source).knowsALedger() {
		return nil
	}
	return replaced("the ledger that was written here is gone. Put it back, or run: " + restartCommand(source))
}

// missing is [Missing] for the error of a snapshot, which may be nil, as may the key.
func (k *Key) missing(source Source, err error) *TamperError {
	if k == nil || !errors.Is(err, ErrNoLedger) {
		return nil
	}
	return Missing(source, k.path)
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
	// endsInAcknowledgement is set if nothing was recorded since the last one.
	endsInAcknowledgement bool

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
		v.remembered = v.Key.file().recall(source)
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

var errEnough = errors.New("no need to read on")

func (v *verification) run() (Report, error) {
	if err := v.checkRecords(); err != nil {
		return Report{}, err
	}
	v.checkReplacement(v.tree.size == 0)
	if v.report.Fault == nil && v.since != nil {
		if err := v.checkSince(); err != nil {
			return Report{}, err
		}
	}
	return v.report, nil
}

// checkReplacement fails a ledger that stands in another's place with no operator's word.
func (v *verification) checkReplacement(empty bool) {
	if v.restart.happened() {
		v.report.Restart = &v.restart
	}
	if v.restart.happened() && !v.restart.Acknowledged {
		v.fail(replaced(unacknowledged(v.restart, v.source)))
	}
	emptied := empty && v.remembered.knowsALedger()
	if emptied || v.remembered.swapped(&v.signed) != nil {
		v.fail(replaced("this is not the ledger that was written here. Put that one back, or run: " + restartCommand(v.source)))
	}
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
