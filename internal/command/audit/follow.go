package audit

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/ledger"
)

const followInterval = 200 * time.Millisecond

// Follow visits each record after the one numbered last as it is written, across
// rotations and restarts, until ctx ends. It verifies nothing.
func Follow(ctx context.Context, source ledger.Source, last int64, visit func(*Entry) error) error {
	f := follower{last: last, visit: visit}
	for {
		if err := f.poll(ctx, source); err != nil && ctx.Err() == nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(followInterval):
		}
	}
}

type follower struct {
	// name is the first line of the ledger's checkpoints.
	name  string
	last  int64
	visit func(*Entry) error
}

func (f *follower) poll(ctx context.Context, source ledger.Source) error {
	snapshot, err := source.Snapshot(ctx)
	if errors.Is(err, ledger.ErrNoLedger) {
		return nil // a writer will begin one
	} else if err != nil {
		return err
	}
	defer snapshot.Close()
	name, _, _ := strings.Cut(string(snapshot.Checkpoint()), "\n")
	if name == "" {
		return nil // a restart is under way
	}
	if f.name != "" && name != f.name {
		f.last = -1 // the ledger was started anew
	}
	f.name = name
	return snapshot.Lines(f.last+1, func(line ledger.Line) error {
		e, err := Parse(line)
		if err != nil || line.Torn || e.Seq <= f.last {
			return nil //nolint:nilerr // an unfinished line is read again, and verification reports any other
		}
		f.last = e.Seq
		return f.visit(e)
	})
}
