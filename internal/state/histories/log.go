package histories

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/session"
)

// log is this process's copy of a stored log.
type log struct {
	mu   sync.Mutex
	name string
	life string
	at   session.Position
	used time.Time
	size int64
	// unstored is set once it has a record that the store lacks.
	unstored bool

	records []*Record
	byName  map[string]*Record
	answers map[string]*Record
	items   map[string]*Item
}

func newLog(name string) *log {
	l := &log{name: name}
	l.forget()
	return l
}

func (l *log) forget() {
	l.at, l.size, l.records = session.Position{}, overhead, nil
	l.byName, l.answers, l.items = map[string]*Record{}, map[string]*Record{}, map[string]*Item{}
}

// withLog runs work on the copy of a log, which is empty if this process has none.
func (a Account) withLog(name string, work func(*log) error) error {
	l, cached := a.logs.Get(name)
	if !cached {
		l = newLog(name)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.used) > a.keep {
		l.forget()
	}
	err := work(l)
	if len(l.records) > 0 {
		l.used = time.Now()
		a.logs.Put(name, l, l.size)
	}
	return err
}

func (a Account) take(l *log, r *Record, size int) {
	l.records, l.byName[r.Name] = append(l.records, r), r
	l.size += int64(size + overhead*(1+len(r.Items)))
	if r.AnswerID != "" {
		l.answers[r.AnswerID] = r
	}
	for i, item := range r.Items {
		if item.ID != "" {
			l.items[item.ID] = &r.Items[i]
		}
	}
	for _, id := range r.ids() {
		a.places.Put(a.name("id", id), Place{log: l.name}, overhead)
	}
}

// catchUp reads what others have added to a log, and then stores an entry unless that is nil.
func (a Account) catchUp(ctx context.Context, l *log, entry []byte) error {
	if a.sessions == nil {
		return nil
	}
	err := a.sessions.Update(ctx, session.ID{Caller: a.caller, Name: l.name}, func(stored session.Locked) (damage error) {
		if l.life != "" && l.life != stored.Life() {
			l.forget()
		}
		l.life = stored.Life()
		err := stored.Read(&l.at, func(entry []byte) {
			if len(entry) == 0 { // a session's first
				return
			}
			r, err := decode(entry)
			damage = cmp.Or(damage, err)
			a.take(l, r, len(entry))
		})
		if damage != nil {
			l.forget()
		}
		if err = cmp.Or(err, damage); err != nil || entry == nil {
			return err
		}
		return stored.Append(&l.at, entry)
	})
	if errors.Is(err, session.ErrUnknown) {
		return ErrUnknown
	}
	return err
}

// create starts a log in the store.
func (a Account) create(ctx context.Context, name string) error {
	if a.sessions == nil {
		return nil
	} else if a.isFull() {
		return session.ErrTooMany
	}
	_, err := a.sessions.Create(ctx, session.ID{Caller: a.caller, Name: name})
	if errors.Is(err, session.ErrTooMany) {
		a.fullAt.Put(a.caller, time.Now(), 1)
	}
	return err
}

func (a Account) isFull() bool {
	at, _ := a.fullAt.Get(a.caller)
	return time.Since(at) < fullPause
}

// encode returns a record's entry, and the record as a reader of that entry has it.
func encode(r Record) ([]byte, *Record) {
	entry, _ := json.Marshal(r) // strings, numbers and bytes
	own, _ := decode(entry)
	return entry, own
}
