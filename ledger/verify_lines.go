package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/vouchgate/vouchgate/decision"
)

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
	v.endsInAcknowledgement = hasType(line.Text, typeAcknowledgement)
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
