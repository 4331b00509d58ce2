package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// storePatience bounds one update of a store.
const storePatience = 15 * time.Second

// Store keeps a ledger for writers on any number of machines. Package postgres has one.
//
// A store that has a method Address() string is remembered by that beside the key, so
// that a new writer notices if everything in it was erased.
type Store interface {
	Source
	// Update calls change with every other writer kept out, and then stores what it
	// returns: durably, and whole or not at all.
	Update(ctx context.Context, change func(State) (Change, error)) error
}

// State is what a [Store] keeps beside the lines. It is zero before the first update.
type State struct {
	Checkpoint []byte
	// Segments holds the first record of each stretch that is pruned as a whole.
	Segments []int64
	// Empty is set by a store that knows that it holds no line.
	Empty bool
}

// Change adds lines, numbered from First, replaces the state, and deletes the records
// below PruneBefore.
type Change struct {
	State
	First       int64
	Lines       [][]byte
	PruneBefore int64
	// SetAside, if it is set, names where to move the present lines and state first.
	SetAside string
}

// Shared appends to a ledger in a [Store]. When Record returns nil, the record is
// durable and a checkpoint covers it. Records that arrive together share one update.
// It is safe for concurrent use, and needs no closing.
type Shared struct {
	recorder
	notifier
	store Store

	mu       sync.Mutex
	waiting  []*batch
	flushing bool

	// The latest checkpoint that this writer stored. Only the flusher uses these.
	signed []byte
	head   head
	memory *memory
	// stored is signed, for other goroutines.
	stored atomic.Pointer[[]byte]
}

// batch is records that are stored together.
type batch struct {
	records []pendingRecord
	size    int64
	done    chan struct{}
	err     error
}

type pendingRecord struct{ record, further []byte }

// OpenShared joins the ledger in a store, and starts it if there is none. All its
// writers need the same key. A nil key means [DefaultKey].
func OpenShared(ctx context.Context, store Store, key *Key, config Config) (*Shared, error) {
	r, err := newRecorder(key, config)
	if err != nil {
		return nil, err
	}
	s := newShared(store, r)
	if err := s.flush(ctx, nil); err != nil {
		return nil, err
	}
	return s, nil
}

func newShared(store Store, r recorder) *Shared {
	r.key.file().beginNotes()
	s := &Shared{recorder: r, store: store, memory: r.key.file().recall(store)}
	s.write = s.add
	return s
}

func (s *Shared) add(record []byte, further ...byte) error {
	const mostBatchBytes = 4 << 20
	record, err := fit(record)
	if err != nil {
		return err
	}
	s.mu.Lock()
	if n := len(s.waiting); n == 0 || s.waiting[n-1].size >= min(mostBatchBytes, s.config.MaxBytes/segments) {
		s.waiting = append(s.waiting, &batch{done: make(chan struct{})})
	}
	b := s.waiting[len(s.waiting)-1]
	b.records, b.size = append(b.records, pendingRecord{record, further}), b.size+int64(len(record)+lineOverhead)
	if !s.flushing {
		s.flushing = true
		go s.drain()
	}
	s.mu.Unlock()
	<-b.done
	return b.err
}

func (s *Shared) drain() {
	for {
		s.mu.Lock()
		batches := s.waiting
		s.waiting, s.flushing = nil, len(batches) > 0
		s.mu.Unlock()
		if len(batches) == 0 {
			return
		}
		var err error
		for _, b := range batches {
			if err == nil { // a store that hangs is waited for once
				err = s.flush(context.Background(), b)
			}
			b.err = err
			close(b.done)
		}
	}
}

func (s *Shared) flush(ctx context.Context, b *batch) error {
	ctx, cancel := context.WithTimeout(ctx, storePatience)
	defer cancel()
	_ = s.key.current() // puts back a lost key; replicas share theirs, so no other is taken up
	s.memory.restore()
	err := s.commit(ctx, func(state State) (*update, error) {
		u, err := s.resume(state)
		if err != nil {
			return nil, fmt.Errorf(`%w; examine it with "vouchgate audit verify --database URL", or set it aside with %q`, err, restartCommand(s.store))
		}
		if b != nil {
			u.extend(b, s.config.MaxBytes/segments)
		}
		return u, nil
	})
	if err != nil {
		return fmt.Errorf("cannot append to the ledger: %w", err)
	}
	return nil
}

// update is a change to a store in the making, and the head that it leads to.
type update struct {
	Change
	key  *Key
	head head
	// declared is set if it records a restart.
	declared bool
}

// commit signs and stores the update that prepare makes.
func (s *Shared) commit(ctx context.Context, prepare func(State) (*update, error)) error {
	var u *update
	err := s.store.Update(ctx, func(state State) (_ Change, err error) {
		if u, err = prepare(state); err != nil {
			return Change{}, err
		}
		u.Checkpoint, err = u.head.sign(s.key)
		return u.Change, err
	})
	if err != nil {
		return err
	}
	s.stored.Store(&u.Checkpoint)
	if s.signed, s.head = u.Checkpoint, u.head; u.head.size > 0 {
		s.memory.note(&u.head)
	}
	if u.declared {
		s.notify(u.head.restart, s.store)
	}
	return nil
}

// resume goes on from a store's checkpoint, or begins a ledger if the records are gone.
// It refuses a ledger that lacks records which this writer has seen, since going on
// would sign the loss.
func (s *Shared) resume(state State) (*update, error) {
	h, err := s.headOf(state.Checkpoint)
	if err != nil {
		return nil, err
	}
	bare := state.Empty || h.size == 0
	switch {
	case bare && (h.size > 0 || s.memory.knowsALedger()):
		return s.startInStore(s.memory.removed(h, state.Checkpoint)), nil
	case state.Checkpoint == nil:
		return s.startInStore(nil), nil
	case h.fallsBehind(&s.head):
		return nil, fmt.Errorf(rolledBack, s.head.size, h.size)
	}
	u := &update{Change: Change{State: state, First: h.size}, key: s.key, head: h}
	if lost := s.memory.swapped(&h); lost != nil {
		u.declare(*lost)
	}
	return u, nil
}

func (s *Shared) headOf(signed []byte) (head, error) {
	if signed == nil {
		return head{}, nil
	}
	if bytes.Equal(signed, s.signed) {
		h := s.head
		h.frontier = slices.Clone(h.frontier)
		return h, nil
	}
	h, err := openCheckpoint(signed, s.key.verifier)
	if errors.Is(err, errOtherKey) {
		err = fmt.Errorf("%w: give every writer the same keys folder", err)
	}
	return h, err
}

func (u *update) add(record []byte, further ...byte) {
	line := u.key.appendLine(make([]byte, 0, len(record)+2*lineOverhead), u.head.size, u.head.last, record, further...)
	line = line[:len(line)-1]
	u.head.add(line)
	u.Lines = append(u.Lines, line)
}

func (u *update) extend(b *batch, segmentBytes int64) {
	if h := &u.head; h.offset+b.size > segmentBytes && h.size > h.segment+1 {
		// Unless this rotation prunes, the last declaration stands.
		record := segmentRecord{newOwnRecord(typeSegment), h.encodeFrontier(), h.prunedBefore}
		if u.Segments = append(u.Segments, h.size); len(u.Segments) >= segments {
			u.Segments = u.Segments[len(u.Segments)-segments:]
			record.PrunedBefore = u.Segments[0]
		}
		h.segment, h.offset, u.PruneBefore = h.size, 0, record.PrunedBefore
		u.add(jsonx.Encode(record))
	}
	for _, r := range b.records {
		u.add(r.record, r.further...)
	}
}
