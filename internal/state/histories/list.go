package histories

import (
	"context"
	"crypto/rand"
)

// A list is a history that grows under one id, as an OpenAI conversation does. Another process may
// have added to it, so only the store can say what it holds.

// StartList begins a list.
func (a Account) StartList(ctx context.Context, id string, items []Item) error {
	ctx, cancel := detached(ctx)
	defer cancel()
	name := a.name("list", id)
	if err := a.create(ctx, name); err != nil {
		return err
	}
	return a.withLog(name, func(l *log) error { return a.addTo(ctx, l, Record{Name: rand.Text(), Items: items}) })
}

// AddToList adds a record, which must have a Name.
func (a Account) AddToList(ctx context.Context, id string, r Record) error {
	ctx, cancel := detached(ctx)
	defer cancel()
	name := a.name("list", id)
	err := a.withLog(name, func(l *log) error {
		if err := a.readList(ctx, l); err != nil {
			return err
		}
		return a.addTo(ctx, l, r)
	})
	if err != nil || a.sessions == nil {
		return err
	}
	return a.index(ctx, r.ids(), name)
}

func (a Account) addTo(ctx context.Context, l *log, r Record) error {
	entry, own := encode(r)
	if err := a.catchUp(ctx, l, entry); err != nil {
		l.forget() // it may or may not have been stored
		return err
	}
	a.take(l, own, len(entry))
	return nil
}

func (a Account) readList(ctx context.Context, l *log) error {
	if err := a.catchUp(ctx, l, nil); err != nil {
		return err
	} else if len(l.records) == 0 {
		return ErrUnknown
	} else if l.size >= maxLogBytes {
		return ErrTooLarge
	}
	return nil
}

// List returns what a list holds.
func (a Account) List(ctx context.Context, id string) (h History, err error) {
	err = a.withLog(a.name("list", id), func(l *log) error {
		if err := a.readList(ctx, l); err != nil {
			return err
		}
		h = listOf(l.records)
		return nil
	})
	return h, err
}

// isList goes by the first record, which in a chain is an answer.
func (l *log) isList() bool { return len(l.records) > 0 && l.records[0].AnswerID == "" }

func listOf(records []*Record) (h History) {
	replaced := map[string]bool{}
	for _, r := range records {
		replaced[r.Replaces] = true
	}
	for _, r := range records {
		if !replaced[r.Name] && len(r.Items) > 0 {
			h.Items, h.Owed = append(h.Items, r.Items...), r.Owed
		}
	}
	return h
}
