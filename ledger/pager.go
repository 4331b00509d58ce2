package ledger

import (
	"context"
	"errors"
	"math"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/vouchgate/vouchgate/internal/state/lru"
)

// maxBookmarks is how many places a [Pager] can go on from without reading the newer records.
const maxBookmarks = 1024

// RecordState says what vouches for a line that a [Pager] has read.
type RecordState string

// The states.
const (
	RecordVerified RecordState = "verified" // the signed checkpoint leads to it, hash by hash
	RecordPending  RecordState = "pending"  // written with the key, and newer than the checkpoint
	RecordUnproven RecordState = "unproven" // written with the key, but a fault lies between it and the checkpoint
	RecordAltered  RecordState = "altered"  // not written with the key
)

// Integrity is what a [Pager] found in the lines that it read. It says nothing of the others.
type Integrity struct {
	// Fault is the newest one, or nil.
	Fault *TamperError `json:"fault"`
	// Restart is nil unless the ledger took the place of another.
	Restart *Restart `json:"restart,omitempty"`
	// Signed is how many records the checkpoint covers, apart from pruned ones.
	Signed int64 `json:"signed"`
}

// Pager reads a ledger from its newest record back, and checks the very bytes that it hands
// out, so no edit can come between the check and the use. The checkpoint holds the hash of the
// last record, and each record that of the one before. A reading therefore costs as much as
// its distance from the end, or from where an earlier one stopped. It is safe for concurrent use.
type Pager struct {
	source Source
	key    *Key
	// bookmarks holds the signed hash of the record at which a reading can go on.
	bookmarks *lru.Cache[bookmark, tlog.Hash]
}

type bookmark struct {
	origin string
	before int64
}

// NewPager returns a Pager for the ledger that is written with key.
func NewPager(source Source, key *Key) *Pager {
	return &Pager{source, key, lru.New[bookmark, tlog.Hash](maxBookmarks)}
}

// Read visits the records below a number, newest first, while visit wants more. It goes
// on past a fault. An error means that the ledger could not be read.
func (p *Pager) Read(ctx context.Context, before int64, visit func(Line, RecordState) (more bool)) (Integrity, error) {
	v, err := newVerification(ctx, p.source, p.key.Public(), VerifyOptions{Key: p.key})
	if fault := p.key.missing(p.source, err); fault != nil {
		return Integrity{Fault: fault}, nil
	} else if err != nil {
		return Integrity{}, err
	}
	defer v.snapshot.Close()
	v.restart = v.signed.restart
	w := &backwardWalk{verification: v, signedBelow: v.signed.size, signedLeaf: v.signed.last, hasCheckpoint: v.report.Fault == nil}
	start := int64(math.MaxInt64)
	if leaf, found := p.bookmarks.Get(bookmark{v.signed.origin, before}); found && before <= v.signed.size {
		start, w.signedBelow, w.signedLeaf = before, before, leaf
	}
	more := true
	err = v.snapshot.LinesBefore(start, shortening(func(line Line) error {
		state, err := w.check(line)
		if err != nil {
			return err
		}
		if seq, _, _ := parseLink(line.Text); more && seq < before {
			more = visit(line, state)
		}
		if more || state == RecordPending { // pending records are followed down to the checkpoint
			return nil
		}
		if state == RecordVerified {
			p.bookmarks.Put(bookmark{v.signed.origin, w.signedBelow}, w.signedLeaf, 1)
		}
		return errEnough
	}))
	if err == nil {
		w.reachStart()
	} else if !errors.Is(err, errEnough) {
		return Integrity{}, err
	}
	v.checkReplacement(v.signed.size == 0 && !w.hasPending)
	return Integrity{Fault: v.report.Fault, Restart: v.report.Restart, Signed: v.signed.size - v.signed.prunedBefore}, nil
}

// backwardWalk follows the chain of hashes from the checkpoint to older records.
type backwardWalk struct {
	*verification
	hasCheckpoint bool
	// signedLeaf is the hash of the record before number signedBelow.
	signedBelow int64
	signedLeaf  tlog.Hash
	// The oldest pending record so far has the number pendingFrom, and names pendingPrev.
	hasPending  bool
	pendingFrom int64
	pendingPrev tlog.Hash
}

// check fails only if the line cannot be read.
func (w *backwardWalk) check(line Line) (RecordState, error) {
	seq, prev, linked := parseLink(line.Text)
	facts, err := line.examine(nil)
	if err != nil {
		return "", err
	}
	if seq == w.signedBelow-1 && facts.leaf == w.signedLeaf {
		w.checkPendingFollows(seq, facts.leaf)
		w.signedBelow, w.signedLeaf, w.hasPending = seq, prev, false
		return RecordVerified, nil
	}
	if facts, err = line.examine(w.Key); err != nil {
		return "", err
	}
	aboveCheckpoint := w.hasCheckpoint && seq >= w.signed.size && w.signedBelow == w.signed.size
	switch {
	case !linked:
		w.fail(faultAt(line, w.signedBelow-1, "is not a ledger's line: it was altered or inserted"))
		return RecordAltered, nil
	case facts.foreign:
		w.fail(faultAt(line, seq, "was altered or added by someone without the key"))
		return RecordAltered, nil
	case aboveCheckpoint:
		w.checkPendingFollows(seq, facts.leaf)
		w.hasPending, w.pendingFrom, w.pendingPrev = true, seq, prev
		if hasType(line.Text, typeRestart) {
			w.restart.takeIn(line.Text, w.signed.origin)
		}
		return RecordPending, nil
	case seq < w.signedBelow-1:
		w.fail(faultAt(line, w.signedBelow-1, "is missing or out of order: record %d stands in its place", seq))
	default:
		w.fail(faultAt(line, seq, "is repeated, out of order or of another ledger"))
	}
	return RecordUnproven, nil
}

// checkPendingFollows checks that the pending record read last comes right after this one.
func (w *backwardWalk) checkPendingFollows(seq int64, leaf tlog.Hash) {
	if w.hasPending && (w.pendingFrom != seq+1 || w.pendingPrev != leaf) {
		w.fail(&TamperError{Seq: w.pendingFrom, Problem: "does not follow the record before it: one is missing, or it is of another ledger"})
	}
}

// reachStart checks that no record is missing before the oldest line.
func (w *backwardWalk) reachStart() {
	if w.signedBelow > w.signed.prunedBefore {
		w.fail(&TamperError{Seq: w.signedBelow - 1, Problem: "is missing, and no rotation declares that"})
	}
	w.checkPendingFollows(-1, tlog.Hash{})
}
