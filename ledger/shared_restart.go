package ledger

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// startInStore begins a ledger whose first record says what became of the one before.
func (s *Shared) startInStore(lost *loss) *update {
	u := &update{key: s.key, head: head{origin: originPrefix + rand.Text()}}
	if lost != nil {
		u.declare(*lost)
	}
	return u
}

func (u *update) declare(lost loss) {
	u.add(jsonx.Encode(restartRecord{newOwnRecord(typeRestart), lost}))
	u.declared = true
}

func restartStore(ctx context.Context, store Store, r recorder, reason string) (done Restart, err error) {
	s := newShared(store, r)
	// As any writer, this declares a ledger that is gone. If it refuses the ledger,
	// verification finds the same fault below.
	_ = s.flush(ctx, nil)
	found, err := assess(ctx, store, r.key)
	if err != nil || found.nothingToDo {
		return done, err
	}
	// Setting aside copies every record, so this has no time limit.
	err = s.commit(ctx, func(state State) (u *update, err error) {
		if done = found.awaiting; !done.happened() {
			found.loss.SetAside = "vouchgate_aside_" + time.Now().UTC().Format("20060102_150405_") + strings.ToLower(rand.Text()[:4])
			u = s.startInStore(&found.loss)
			u.SetAside, done = found.loss.SetAside, u.head.restart
		} else if u, err = s.resume(state); err != nil {
			return nil, err
		} else if u.head.origin != found.origin {
			return nil, errChanged
		}
		u.add(newAcknowledgement(u.head.origin, done, reason))
		return u, nil
	})
	if err != nil {
		return Restart{}, fmt.Errorf("cannot restart the ledger: %w", err)
	}
	done.Acknowledged, done.Reason = true, reason
	return done, nil
}
