package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/state/histories"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/state/session"
	sessiondb "github.com/vouchgate/vouchgate/internal/state/session/postgres"
)

// historyFlags say where the proxy keeps its copy of the conversations that a provider stores.
type historyFlags struct {
	keep     time.Duration
	database string
}

func (h *historyFlags) register(cmd *cobra.Command) {
	f := cmd.Flags()
	f.DurationVar(&h.keep, "keep-history", histories.LongestKept, "keep what the provider stores until it is unused for `DURATION`; 0 keeps it only in memory")
	f.Func("history-database", "keep that in the PostgreSQL database at `URL`, for replicas to share", nonEmpty(&h.database, "history-database"))
}

func (h *historyFlags) check() error {
	if h.keep < 0 {
		return errors.New("--keep-history is negative: give a duration, such as 24h")
	} else if h.keep == 0 && h.database != "" {
		return errors.New("--keep-history 0 stores nothing: leave --history-database out")
	}
	return nil
}

// open returns a store from which what has expired is deleted, until closeStore.
func (h *historyFlags) open(ctx context.Context, std streams) (_ *histories.Store, closeStore func(), err error) {
	if h.keep == 0 {
		return histories.InMemory(), func() {}, nil
	}
	sessions, key, err := h.openSessions(ctx)
	if err != nil && h.database != "" {
		return nil, nil, fmt.Errorf("--history-database: %w", err)
	} else if err != nil { // a proxy with --audit needs no state folder
		std.warn("stored history is kept only in memory: %v", err)
		return histories.InMemory(), func() {}, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	swept := make(chan struct{})
	go func() {
		defer close(swept)
		sweepUntilDone(ctx, sessions, std)
	}()
	return histories.New(sessions, key, h.keep), func() {
		cancel()
		<-swept
		sessions.Close()
	}, nil
}

func (h *historyFlags) openSessions(ctx context.Context) (sessions session.Store, key *session.Key, err error) {
	state, err := home.Ensure()
	if err != nil {
		return nil, nil, err
	}
	if key, err = session.LoadKey(state); err != nil {
		return nil, nil, err
	}
	limits := session.Limits{PerCaller: histories.MaxLogs, Idle: h.keep}
	if h.database != "" {
		sessions, err = sessiondb.Open(ctx, h.database, state, sessiondb.OfProxy, limits)
	} else { // apart from a service's sessions, which expire at another age
		sessions, err = session.InFolder(filepath.Join(state, "proxy-history"), limits)
	}
	return sessions, key, err
}

func sweepUntilDone(ctx context.Context, sessions session.Store, std streams) {
	for next := time.Tick(time.Hour); ; {
		if err := sessions.Sweep(ctx); err != nil && ctx.Err() == nil {
			std.warn("expired history was not deleted: %v", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-next:
		}
	}
}
