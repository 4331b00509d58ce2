package journal

import (
	"cmp"
	"context"
	"errors"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/state/session"
)

// ErrFull says that nothing more is decided in a stored session.
var ErrFull = errors.New("the session has reached its limit")

// A page holds all that one request appended, and is one entry of a [session.Store], so that
// it is stored whole or not at all. Each of its parts is a kind and then that kind's fields.
const entryPart = 'g' // one field: an entry of the journal

// Replica is one process's hold on a session in a [session.Store]. During [Replica.Update]
// it is the store of a [Journal]. It is not safe for concurrent use.
type Replica struct {
	// Room is the size in bytes beyond which the session is full.
	Room int64

	// at is what the journal has taken in, and furthest the most that was seen to be stored.
	at, furthest progress
	stored       session.Locked // nil once it has been read
	page         []byte
}

type progress struct {
	session.Position
	life  string
	bytes int64
}

// Update runs work with other processes kept out, and stores what it has appended unless it
// fails. With rewind, which must follow a failure, or in a session's new life, work is told
// that it needs a new journal.
func (r *Replica) Update(ctx context.Context, store session.Store, id session.ID, rewind bool, work func(fromStart bool) error) error {
	defer func() { r.stored, r.page = nil, nil }()
	err := store.Update(ctx, id, func(stored session.Locked) error {
		if r.isFull(stored.Life()) {
			return ErrFull
		}
		fromStart := rewind || stored.Life() != r.at.life
		r.stored = stored
		if fromStart {
			r.at = progress{life: stored.Life()}
		}
		if err := work(fromStart); err != nil || r.page == nil {
			return err
		}
		r.at.bytes += int64(len(r.page))
		return stored.Append(&r.at.Position, r.page)
	})
	if err == nil {
		r.furthest = r.at
	}
	return err
}

func (r *Replica) isFull(life string) bool {
	return life == r.furthest.life && r.furthest.bytes > r.Room
}

// Size returns the bytes that have been taken in.
func (r *Replica) Size() int64 { return r.at.bytes }

// Read implements [gate.Store].
func (r *Replica) Read(take func(entry []byte)) error {
	stored := r.stored
	r.stored = nil
	if stored == nil {
		return nil
	}
	var unknown error
	err := stored.Read(&r.at.Position, func(page []byte) {
		r.at.bytes += int64(len(page))
		unknown = cmp.Or(unknown, readPage(page, take))
	})
	// Only an authentic entry shows that a new life has begun.
	sameLife := r.at.life == r.furthest.life || r.at.Entries == 0
	if err == nil && sameLife && r.at.Entries < r.furthest.Entries {
		err = session.ErrDamaged
	}
	if err = cmp.Or(err, unknown); err != nil {
		return err
	}
	r.furthest = r.at
	if r.isFull(r.at.life) {
		return ErrFull
	}
	return nil
}

func readPage(page []byte, take func(entry []byte)) error {
	understood := fields.Decode(page, func(c *fields.Codec) {
		for c.More() {
			var kind byte
			fields.Number(c, &kind)
			count, known := fieldsOfPart[kind]
			part := make([][]byte, count)
			for i := range part {
				fields.Bytes(c, &part[i])
			}
			switch {
			case !c.Require(known):
			case kind == entryPart:
				take(part[0])
			default:
				for _, note := range notesOfV1(kind, part) {
					take(note.encode())
				}
			}
		}
	})
	if !understood {
		return ErrUnknownNote
	}
	return nil
}

// Append implements [gate.Store].
func (r *Replica) Append(entry []byte, _ bool) error {
	r.page = fields.Encode(append(r.page, entryPart), func(c *fields.Codec) { fields.Bytes(c, &entry) })
	return nil
}

// Lock implements [gate.Store]. Update holds the lock.
func (*Replica) Lock() (id string, err error) { return "", nil }

// Unlock implements [gate.Store].
func (*Replica) Unlock() {}

// Abandon implements [gate.Store]. Append never fails.
func (*Replica) Abandon() error { return nil }
