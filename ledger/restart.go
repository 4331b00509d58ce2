package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// RestartCause says why a ledger took the place of another.
type RestartCause string

// The causes.
const (
	RestartRemoved    RestartCause = "removed"    // the other's records were gone
	RestartDamaged    RestartCause = "damaged"    // a writer could not go on with it, and set it aside
	RestartSwapped    RestartCause = "swapped"    // this ledger was put where the other had been
	RestartDeliberate RestartCause = "deliberate" // an operator set it aside
)

// Restart is the latest time that a ledger took the place of another. Every checkpoint
// carries it, so it outlasts the records that tell of it.
type Restart struct {
	Time  time.Time    `json:"timestamp"`
	Cause RestartCause `json:"cause"`
	// Acknowledged is set by [RecordRestart]. Until then the ledger fails verification.
	Acknowledged bool `json:"acknowledged"`

	// These are known until their records are pruned. Problem is what was wrong with the
	// other ledger, SetAside the name of its file or schema, and Reason the operator's.
	Problem  string `json:"problem,omitempty"`
	SetAside string `json:"set_aside,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// String says what happened, as a clause.
func (r Restart) String() string {
	text := "this ledger replaced another on " + r.Time.Format("2 January 2006 at 15:04:05 MST")
	switch r.Cause {
	case RestartRemoved:
		text += ", whose records had been removed"
	case RestartDamaged:
		text += ", which was damaged"
	case RestartSwapped:
		text += ", in whose place it was found"
	case RestartDeliberate:
		text += ", on purpose"
	}
	if r.Problem != "" {
		text += " (" + r.Problem + ")"
	}
	if r.SetAside != "" {
		text += "; that one is kept as " + r.SetAside
	}
	return text
}

func (r Restart) happened() bool { return r.Cause != "" }

// takeIn follows the records that tell of restarts, and passes over any other line.
func (r *Restart) takeIn(line []byte, origin string) {
	switch {
	case hasType(line, typeRestart):
		var record restartRecord
		_ = json.Unmarshal(line, &record) // whatever else it holds, it is a restart
		*r = record.restart()
	case hasType(line, typeAcknowledgement):
		var record acknowledgementRecord
		if json.Unmarshal(line, &record) == nil && record.Ledger == origin {
			r.Time, r.Cause, r.Acknowledged, r.Reason = record.RestartedAt, record.Cause, true, record.Reason
		}
	}
}

func (r restartRecord) restart() Restart {
	// Release 0.1 wrote no cause, and knew only this one.
	return Restart{Time: r.Timestamp, Cause: cmp.Or(r.Cause, RestartRemoved), Problem: r.Problem, SetAside: r.SetAside}
}

const restartLine = "restart "

// checkpointLine is the fifth line of a checkpoint, or nothing.
func (r Restart) checkpointLine() string {
	if !r.happened() {
		return ""
	}
	state := "unacknowledged"
	if r.Acknowledged {
		state = "acknowledged"
	}
	return fmt.Sprintf("%s%s %s %s\n", restartLine, r.Time.UTC().Format(time.RFC3339Nano), r.Cause, state)
}

func parseRestartLine(line string) (r Restart, ok bool) {
	if !strings.HasPrefix(line, restartLine) {
		return r, true
	}
	words := strings.Split(line, " ")
	if len(words) != 4 {
		return r, false
	}
	at, err := time.Parse(time.RFC3339Nano, words[1])
	r = Restart{Time: at, Cause: RestartCause(words[2]), Acknowledged: words[3] == "acknowledged"}
	return r, err == nil && r.checkpointLine() == line+"\n"
}

func newAcknowledgement(origin string, r Restart, reason string) []byte {
	return jsonx.Encode(acknowledgementRecord{newOwnRecord(typeAcknowledgement), origin, r.Time, r.Cause, reason})
}

// restartCommand is what an operator types for a ledger. It always names the file,
// since without one it would act on another ledger.
func restartCommand(source Source) string {
	path, isFile := source.(File)
	if !isFile {
		return "vouchgate audit restart --database URL"
	}
	if plain, _ := regexp.MatchString(`^[\w./:\\~-]+$`, string(path)); plain {
		return "vouchgate audit restart " + string(path)
	}
	return "vouchgate audit restart '" + strings.ReplaceAll(string(path), "'", `'\''`) + "'"
}

func unacknowledged(r Restart, source Source) string {
	return fmt.Sprintf("%v. It fails verification until an operator who knows why runs: %s", r, restartCommand(source))
}

// notifier keeps what a writer has to tell the user.
type notifier struct{ pending atomic.Pointer[string] }

// Notice returns, once, what to tell the user if this writer found its ledger gone,
// damaged or swapped. Of the writers that share a ledger, only one gets it.
func (n *notifier) Notice() string {
	if n.pending.Load() == nil {
		return "" // the usual case, which need not write to shared memory
	}
	if notice := n.pending.Swap(nil); notice != nil {
		return *notice
	}
	return ""
}

func (n *notifier) notify(r Restart, source Source) {
	n.pending.Store(new("the audit ledger had to be restarted, and recording goes on: " + unacknowledged(r, source)))
}

// maxReason bounds an operator's reason, in bytes.
const maxReason = 1024

// RecordRestart records an operator's word that a restart was meant, after which the
// ledger verifies. If an unacknowledged restart is all that is wrong with the ledger, its
// records stay. Any other ledger, sound or not, is set aside, and a new one begun.
// One that has recorded nothing since its last acknowledged restart stays, and gives the zero Restart.
// The source is a [File] or a [Store], and its writers may go on meanwhile. A nil key
// means [DefaultKey].
func RecordRestart(ctx context.Context, source Source, key *Key, reason string) (Restart, error) {
	if len(reason) > maxReason {
		return Restart{}, fmt.Errorf("the reason has %d bytes: give at most %d", len(reason), maxReason)
	}
	// The writers' max_bytes is not known here, so nothing may be pruned.
	r, err := newRecorder(key, Config{MaxBytes: math.MaxInt64})
	if err != nil {
		return Restart{}, err
	}
	if snapshot, err := source.Snapshot(ctx); err == nil {
		snapshot.Close()
	} else if !errors.Is(err, ErrNoLedger) || !r.key.file().recall(source).knowsALedger() {
		return Restart{}, err
	}
	switch source := source.(type) {
	case File:
		return restartFile(ctx, source, r, reason)
	case Store:
		return restartStore(ctx, source, r, reason)
	}
	return Restart{}, fmt.Errorf("a ledger in a %T cannot be written", source)
}

// assessment is what [RecordRestart] found in a ledger.
type assessment struct {
	origin string
	// awaiting is the restart to acknowledge, if nothing else is wrong.
	awaiting Restart
	// loss describes the ledger, for when it is set aside.
	loss loss
	// nothingToDo is set if the latest record acknowledges a restart.
	nothingToDo bool
}

func assess(ctx context.Context, source Source, key *Key) (assessment, error) {
	v, err := newVerification(ctx, source, key.Public(), VerifyOptions{Key: key})
	if err != nil {
		return assessment{}, err
	}
	defer v.snapshot.Close()
	if err := v.checkRecords(); err != nil {
		return assessment{}, err
	}
	a := assessment{origin: v.signed.origin, loss: loss{Cause: RestartDeliberate, ReplacedLedger: v.signed.origin}}
	if a.origin != "" {
		a.loss.ReplacedRecords, a.loss.ReplacedCheckpoint = max(v.signed.size, v.tree.size), v.report.Checkpoint
	}
	switch {
	case v.report.Fault != nil:
		a.loss.Problem = v.report.Fault.Error()
	case !v.restart.Acknowledged:
		a.awaiting = v.restart
	default:
		a.nothingToDo = v.endsInAcknowledgement
	}
	return a, nil
}

var errChanged = errors.New("the ledger was replaced while it was being read: look at it again, then repeat this")

func restartFile(ctx context.Context, path File, r recorder, reason string) (done Restart, err error) {
	l, err := Open(string(path), r.key, r.config)
	if errors.Is(err, errNotALedger) {
		return done, fmt.Errorf("%s %w: name the file that --audit wrote", path, errNotALedger)
	} else if err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	found, err := assess(ctx, path, r.key)
	if err != nil || found.nothingToDo {
		return done, err
	}
	err = l.locked(func() error {
		if l.head.origin != found.origin {
			return errChanged
		}
		if done = found.awaiting; !done.happened() {
			if err := l.restart(found.loss); err != nil {
				return err
			}
			done = l.head.restart
		}
		if err := l.append(newAcknowledgement(l.head.origin, done, reason)); err != nil {
			return err
		}
		return l.sign()
	})
	done.Acknowledged, done.Reason = err == nil, reason
	return done, err
}
