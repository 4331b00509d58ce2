package histories

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"slices"
)

// A chain is a history in which each answer names the one before it. Nothing in it ever changes,
// so a copy in memory is as good as the store's.

// find runs look on the log that an id leads to, until it reports true.
func (a Account) find(ctx context.Context, id string, look func(*log) bool) error {
	name, err := a.logOf(ctx, id)
	if err != nil {
		return err
	}
	return a.withLog(name, func(l *log) error {
		if look(l) {
			return nil
		} else if err := a.catchUp(ctx, l, nil); err != nil {
			return err
		} else if !look(l) {
			return ErrUnknown
		}
		return nil
	})
}

// Item returns an item of an answer, and the start of its log.
func (a Account) Item(ctx context.Context, id string) (item Item, start Place, err error) {
	err = a.find(ctx, id, func(l *log) bool {
		found := l.items[id]
		if found != nil {
			item, start = *found, Place{log: l.name}
		}
		return found != nil
	})
	return item, start, err
}

// Through returns the history that ends with an answer.
func (a Account) Through(ctx context.Context, answerID string) (h History, err error) {
	err = a.find(ctx, answerID, func(l *log) (whole bool) {
		h, whole = l.through(l.answers[answerID])
		return whole
	})
	return h, err
}

func (l *log) through(last *Record) (h History, whole bool) {
	if last == nil {
		return History{}, false
	} else if l.isList() {
		return listOf(l.records[:slices.Index(l.records, last)+1]), true
	}
	chain := []*Record{last}
	for r := last; r.Parent != ""; chain = append(chain, r) {
		if r = l.byName[r.Parent]; r == nil {
			return History{}, false
		}
	}
	h.Items = make([]Item, 0, last.Kept+len(last.Items))
	for _, r := range slices.Backward(chain) {
		if r.Kept > len(h.Items) {
			return History{}, false
		}
		h.Items = append(h.Items[:r.Kept], r.Items...)
		if r.Settings != nil {
			h.Settings = r.Settings
		}
	}
	h.End, h.Owed = Place{l.name, last.Name, len(h.Items)}, last.Owed
	return h, true
}

// Exchange is a request and its answer.
type Exchange struct {
	// After is the End of the history that the request named, or the start of a log that it referred to.
	After Place
	// Input has that history, and then the request's own items.
	Input, Output []Item
	AnswerID      string
	Owed          [][]byte
	Settings      []byte
}

// Add keeps an exchange, without the items that its log has already. After an error, only this
// process knows of it.
func (a Account) Add(ctx context.Context, e Exchange) error {
	ctx, cancel := detached(ctx)
	defer cancel()
	var whole string
	continues := e.After.record != ""
	if !continues {
		e.After, whole = a.longestSent(e.Input, e.After)
	}
	var failure error
	if !a.canGoOn(e.After) {
		e.After = Place{log: a.name("log", rand.Text())}
		failure = a.create(ctx, e.After.log)
	} else if continues {
		e.Settings = nil // its parent has them
	}
	entry, r := encode(Record{
		Name: rand.Text(), AnswerID: e.AnswerID, Parent: e.After.record, Kept: e.After.items,
		Items: slices.Concat(e.Input[e.After.items:], e.Output), Owed: e.Owed, Settings: e.Settings,
	})
	var unstored bool
	_ = a.withLog(e.After.log, func(l *log) error { // failure has the error
		if failure == nil && !l.unstored {
			failure = a.catchUp(ctx, l, entry)
		}
		l.unstored = l.unstored || failure != nil
		unstored = l.unstored
		a.take(l, r, len(entry))
		return nil
	})
	if whole != "" {
		a.places.Put(whole, Place{e.After.log, r.Name, len(e.Input)}, overhead)
	}
	if unstored || a.sessions == nil {
		return failure
	}
	return a.index(ctx, r.ids(), e.After.log)
}

// longestSent returns the place of the longest start of an input that was an earlier request's
// whole input, or else otherwise. So a client that sends all its history each time has it stored
// once. It also returns the key of this input.
func (a Account) longestSent(input []Item, otherwise Place) (_ Place, whole string) {
	key := sha256.Sum256([]byte(a.caller))
	for _, item := range input {
		key = sha256.Sum256(append(key[:], item.Digest[:]...))
		if place, found := a.places.Get(string(key[:])); found {
			otherwise = place
		}
	}
	return otherwise, string(key[:])
}

// canGoOn reports whether a record may be added after a place.
func (a Account) canGoOn(place Place) (can bool) {
	_ = a.withLog(place.log, func(l *log) error { // it does not fail
		hasParent := place.record == "" || l.byName[place.record] != nil
		mayBeStoredNow := l.unstored && !a.isFull()
		can = len(l.records) > 0 && !l.isList() && hasParent && l.size < maxLogBytes && !mayBeStoredNow
		return nil
	})
	return can
}
