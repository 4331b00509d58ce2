package vouchgate

import (
	"fmt"
	"io"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/session"
)

// SessionStore keeps a session that several processes share. [OpenSessionFile]
// returns one. One that is also a [gate.SnapshotStore] is quicker to join.
type SessionStore = gate.Store

// WithSessionStore joins the session in store, which must serve no other [Session].
// server names whose tools this process decides: processes that give the same name
// can finish each other's calls. While the store fails, effects are refused.
func WithSessionStore(store SessionStore, server string) SessionOption {
	return func(s *Session) { s.gate = gate.JoinSession(s.guard.policy.Gate, store, server) }
}

// SessionFile is a [SessionStore] in an encrypted file. Close it after its
// [Session] was last used.
type SessionFile interface {
	SessionStore
	io.Closer
}

// OpenSessionFile joins the session in the file at path, or starts one that lasts
// until it has been closed and unused for seven days. Its key is kept under
// VOUCHGATE_HOME.
func OpenSessionFile(path string) (SessionFile, error) {
	log, err := session.Open(path, session.UntilExpiry)
	if err != nil {
		return nil, fmt.Errorf("vouchgate: %w", err)
	}
	return log, nil
}
