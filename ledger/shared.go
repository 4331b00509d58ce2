package ledger

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// storePatience bounds one update of a store.
const storePatience = 15 * time.Second

// Store keeps a ledger for writers on any number of machines. Package postgres has one.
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
}

// Change adds lines, numbered from First, replaces the state, and deletes the records
// below PruneBefore.
type Change struct {
	State
	First       int64
	Lines       [][]byte
	PruneBefore int64
}

// Shared appends to a ledger in a [Store]. When Record returns nil, the record is
// durable and a checkpoint covers it. Records that arrive together share one update.
// It is safe for concurrent use, and needs no closing.
type Shared struct {
	recorder
	store Store

	mu       sync.Mutex
	waiting  []*batch
	flushing bool

	// The latest checkpoint that this writer stored. Only the flusher uses these.
	signed []byte
	head   head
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
	s := &Shared{recorder: r, store: store}
	s.write = s.add
	if err := s.flush(ctx, nil); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Shared) add(record []byte, further ...byte) error {
	const mostBatchBytes = 4 << 20
	if err := checkSize(record); err != nil {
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
	var h head
	var c Change
	err := s.store.Update(ctx, func(state State) (_ Change, err error) {
		if h, err = s.resume(state.Checkpoint); err != nil {
			return c, fmt.Errorf(`%w; examine it with "vouchgate audit verify --database"`, err)
		}
		if c = (Change{State: state, First: h.size}); b != nil {
			s.extend(&h, &c, b)
		}
		c.Checkpoint, err = h.sign(s.key.signer)
		return c, err
	})
	if err != nil {
		return fmt.Errorf("cannot append to the ledger: %w", err)
	}
	s.signed, s.head = c.Checkpoint, h
	return nil
}

// resume refuses a store that lacks records which this writer has seen, since going
// on would sign the loss.
func (s *Shared) resume(signed []byte) (h head, err error) {
	switch {
	case signed == nil && s.signed == nil:
		return head{origin: originPrefix + rand.Text()}, nil
	case signed == nil:
		return h, errors.New("its checkpoint is gone")
	case bytes.Equal(signed, s.signed):
		h = s.head
		h.frontier = slices.Clone(h.frontier)
		return h, nil
	}
	if h, err = openCheckpoint(signed, s.key.verifier); errors.Is(err, errOtherKey) {
		return h, fmt.Errorf("%w: give every writer the same keys folder", err)
	} else if err == nil && s.signed != nil && (h.origin != s.head.origin || h.size <= s.head.size) {
		err = fmt.Errorf("it had %d records and now has %d, so it was replaced or rolled back", s.head.size, h.size)
	}
	return h, err
}

func (s *Shared) extend(h *head, c *Change, b *batch) {
	add := func(record []byte, further ...byte) {
		line := s.key.appendLine(make([]byte, 0, len(record)+2*lineOverhead), h.size, h.last, record, further...)
		line = line[:len(line)-1]
		h.add(line)
		c.Lines = append(c.Lines, line)
	}
	if h.offset+b.size > s.config.MaxBytes/segments && h.size > h.segment+1 {
		// Unless this rotation prunes, the last declaration stands.
		record := segmentRecord{newOwnRecord(typeSegment), h.encodeFrontier(), h.prunedBefore}
		if c.Segments = append(c.Segments, h.size); len(c.Segments) >= segments {
			c.Segments = c.Segments[len(c.Segments)-segments:]
			record.PrunedBefore = c.Segments[0]
		}
		encoded, _ := json.Marshal(record) // its types always have a spelling
		h.segment, h.offset, c.PruneBefore = h.size, 0, record.PrunedBefore
		add(encoded)
	}
	for _, r := range b.records {
		add(r.record, r.further...)
	}
}
