package histories

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"sync"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/session"
)

// The index is a set of pages for each week. An id's name picks the page, and an entry is a line
// for each id: its name, then its log's. Starting a session for each id would cost far more than
// adding to a page, and the pages of a past week expire as any session does.
const week = 7 * 24 * time.Hour

func (a Account) page(name string, at time.Time) session.ID {
	const pagesAWeek = 64
	number := crc32.ChecksumIEEE([]byte(name)) % pagesAWeek
	return session.ID{Caller: a.caller + "-index", Name: a.name("page", fmt.Sprint(at.Unix()/int64(week.Seconds()), number))}
}

// index notes that ids lead to a log.
func (a Account) index(ctx context.Context, ids []string, log string) error {
	lines, now := map[session.ID][]byte{}, time.Now()
	for _, id := range ids {
		name := a.name("id", id)
		page := a.page(name, now)
		lines[page] = fmt.Appendf(lines[page], "%s %s\n", name, log)
	}
	var writers sync.WaitGroup
	failures := make(chan error, len(lines))
	for page, entry := range lines {
		writers.Go(func() { failures <- a.addToPage(ctx, page, entry) })
	}
	writers.Wait()
	for range lines {
		if err := <-failures; err != nil {
			return err
		}
	}
	return nil
}

// pageEnd is how far this process has read in one life of a page.
type pageEnd struct {
	life string
	at   session.Position
}

func (a Account) addToPage(ctx context.Context, page session.ID, entry []byte) error {
	if _, err := a.sessions.Create(ctx, page); err != nil {
		return err
	}
	return a.sessions.Update(ctx, page, func(stored session.Locked) error {
		end, _ := a.pageEnds.Get(page)
		if end.life != stored.Life() {
			end = pageEnd{life: stored.Life()}
		}
		if err := stored.Read(&end.at, func([]byte) {}); err != nil {
			return err
		}
		a.pageEnds.Put(page, end, 1) // before the new entry, which may yet fail to be stored
		return stored.Append(&end.at, entry)
	})
}

// logOf returns the name of the log that an id leads to.
func (a Account) logOf(ctx context.Context, id string) (log string, err error) {
	name := a.name("id", id)
	if place, cached := a.places.Get(name); cached {
		return place.log, nil
	}
	take := func(entry []byte) {
		for line := range strings.Lines(string(entry)) {
			if rest, found := strings.CutPrefix(line, name); found {
				log = strings.TrimSpace(rest)
			}
		}
	}
	for age := time.Duration(0); a.sessions != nil && age < LongestKept+week; age += week {
		err := a.sessions.Update(ctx, a.page(name, time.Now().Add(-age)), func(stored session.Locked) error {
			return stored.Read(new(session.Position), take)
		})
		if err != nil && !errors.Is(err, session.ErrUnknown) {
			return "", err
		} else if log != "" {
			return log, nil
		}
	}
	return "", ErrUnknown
}
