// Package ledger keeps decisions in a JSON Lines file that shows tampering.
//
// Each line carries its number and the hash of the line before, the lines are the
// leaves of an RFC 6962 Merkle tree, and the tree's head is signed as a C2SP
// checkpoint in a file beside the log. [Open] appends, [Verify] checks a whole
// ledger, a [Pager] its latest records, and [Prove] and [Proof.Check] one record.
// docs/ledger.md specifies the format and says what it cannot prove. [OpenShared]
// appends to a database instead.
//
// # Restarts
//
// A writer that finds its ledger gone or damaged sets aside what is left, goes on in a
// new one, and has a [Ledger.Notice] for the user. The new ledger fails verification
// until [RecordRestart] is called.
//
// # Durability
//
// When [Ledger.Record] returns nil, the record is with the operating system and
// survives the death of the process. It survives a power cut once it is synced:
// within about a second, at [Ledger.Close], or with [Config.Sync] before Record
// returns. A checkpoint covers only records that are synced.
package ledger

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/filelock"
)

const (
	checkpointDelay = time.Second
	lockPatience    = 10 * time.Second
	// shortPatience is the wait for a lock that could not be had the last time.
	shortPatience = 50 * time.Millisecond

	defaultMaxBytes = 1 << 30
	leastMaxBytes   = 64 << 10
	// segments is how many files share MaxBytes.
	segments = 16
)

// Config tunes a ledger. The zero value gives the defaults.
type Config struct {
	// Sync makes each record durable before Record returns. Records that arrive
	// together share one sync.
	Sync bool `json:"sync,omitzero"`
	// DigestsOnly leaves argument values, excerpts and the wording of a call's
	// refusal out of the records. Rule ids and origins stay.
	DigestsOnly bool `json:"digests_only,omitzero"`
	// FullContent keeps long arguments, such as file bodies and messages, with their secrets
	// masked. By default a record has only an excerpt, the size and a digest of each.
	FullContent bool `json:"full_content,omitzero"`
	// MaxBytes bounds the log's files together; the default is 1 GiB. The log
	// rotates at a sixteenth of it, and the oldest files are deleted.
	MaxBytes int64 `json:"max_bytes,omitzero"`
	// LockPatience is how long a record waits for another writer of a file; the default
	// is 10 seconds. After one has waited in vain, the next ones hardly wait.
	LockPatience time.Duration `json:"-"`
}

// Validate reports what in c cannot be used.
func (c Config) Validate() error {
	if c.MaxBytes != 0 && c.MaxBytes < leastMaxBytes {
		return fmt.Errorf("max_bytes is %d, and must be at least %d", c.MaxBytes, leastMaxBytes)
	}
	return nil
}

// Ledger appends records. It is safe for concurrent use, and many processes may
// have the same ledger open.
type Ledger struct {
	recorder
	notifier
	path string

	// syncing is held for a sync, and taken before mu.
	syncing sync.Mutex
	synced  int64 // how many of added are durable

	mu   sync.Mutex
	lock *filelock.Frequent
	file *os.File // nil until resumed
	info os.FileInfo
	head head
	// covered is the size of the latest checkpoint that this Ledger has seen.
	covered int64
	memory  *memory
	// signingKey follows the key's file, so that a key which was lost and made anew is
	// the same for running writers and new ones.
	signingKey        *Key
	displacedOtherKey bool
	// lockedOut is set while the lock could not be had.
	lockedOut bool
	added     int64 // records that this Ledger has written
	// timer is set while records wait for a checkpoint.
	timer  *time.Timer
	closed bool
	// deferred is the failure of a checkpoint or rotation, until it is reported.
	deferred error
	line     []byte
}

// Open opens the ledger at path for appending, and starts it if there is none.
// Its files are readable by their owner alone. The cost does not depend on the
// number of records. A nil key means [DefaultKey].
func Open(path string, key *Key, config Config) (*Ledger, error) {
	r, err := newRecorder(key, config)
	if err != nil {
		return nil, err
	}
	target, err := realPath(path)
	if err != nil {
		return nil, err
	}
	r.key.file().beginNotes()
	l := &Ledger{recorder: r, path: target, signingKey: r.key, memory: r.key.file().memoryOf(File(path))}
	l.write = l.add
	if err := l.checkBeforeLocking(); err != nil {
		return nil, err
	}
	if l.lock, err = filelock.OpenFrequent(l.path + lockSuffix); err != nil {
		return nil, fmt.Errorf("cannot open the ledger: %w", err)
	}
	if err := l.locked(func() error { return nil }); err != nil {
		return nil, errors.Join(err, l.closeFile(), l.lock.Close())
	}
	return l, nil
}

func (l *Ledger) add(record []byte, further ...byte) error {
	record, err := fit(record)
	if err != nil {
		return err
	}
	var added int64
	err = l.locked(func() error {
		if l.head.offset+int64(len(record)+len(further)) > l.config.MaxBytes/segments && l.head.size > l.head.segment+1 {
			if err := l.rotate(); err != nil {
				// The record matters more than the size of its file.
				l.deferred = fmt.Errorf("rotating the ledger: %w", err)
				if err := l.resume(); err != nil {
					return err
				}
			}
		}
		if err := l.append(record, further...); err != nil {
			return err
		}
		l.added++
		if added = l.added; l.timer == nil {
			l.timer = time.AfterFunc(checkpointDelay, l.checkpointInBackground)
		}
		return nil
	})
	if err == nil && l.config.Sync {
		err = l.syncTo(added)
	}
	return err
}

// Close writes a last checkpoint, as [Ledger.Checkpoint] does, and closes the files.
func (l *Ledger) Close() error {
	err := l.orDeferred(l.checkpoint(true))
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	return errors.Join(err, l.closeFile(), l.lock.Close())
}
