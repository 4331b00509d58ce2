package vouchgate

import (
	"fmt"
	"io"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/session"
)

// OpenSession takes up the conversation of this id where any process left it, or starts it: what was
// read, declared, asked and approved is all there. Close the session when the request is over.
//
// It lies in an encrypted file under VOUCHGATE_HOME until it has been unused for seven days, or else
// in the store of [WithSessionStore]. Whoever knows the id joins the conversation, so never let
// one user choose another's.
func (g *Guard) OpenSession(id string, options ...SessionOption) (s *Session, err error) {
	s = g.configureSession(id, options)
	if s.engine, err = g.engine.OpenSession(s.config); err != nil {
		return nil, fmt.Errorf("vouchgate: %w", err)
	}
	return s, nil
}

// Close leaves a session from [Guard.OpenSession], which stays stored. Others need no
// closing, unless they have [WithSharedQuestions].
func (s *Session) Close() error { return s.engine.Close() }

// Reset makes a session from [Guard.OpenSession] forget all but its tools, in every process.
func (s *Session) Reset() error { return s.engine.Reset() }

// Together keeps other processes out of a session from [Guard.OpenSession] while work uses it. It
// returns the first fault of the store, which the session otherwise shows by refusing effects.
func (s *Session) Together(work func()) error { return s.engine.Together(work) }

// WithSessionGroup keeps the ids of one program apart from another's, in [Guard.OpenSession]. The
// session's file is named group and then a digest, under VOUCHGATE_HOME, as in "billing/".
func WithSessionGroup(group string) SessionOption { return func(s *Session) { s.config.Group = group } }

// MostlyAdding makes [Guard.OpenSession] quick for a process that only adds to a long session.
// The index is loaded once a call is decided or approved.
func MostlyAdding() SessionOption { return func(s *Session) { s.config.MostlyAdds = true } }

// ForgettingOldText keeps a session from [Guard.NewSession] from filling up, if it has no end and
// sees no request. [gate.Session.ForgetOldText] says what is kept.
func ForgettingOldText() SessionOption { return func(s *Session) { s.config.Forgets = true } }

// SessionStore keeps a session that several processes share. [OpenSessionFile]
// returns one. One that is also a [gate.SnapshotStore] is quicker to join.
type SessionStore = gate.Store

// WithSessionStore joins the session in store, which must serve no other [Session]. With a nil
// store, it only names the server.
// server names whose tools this process decides: processes that give the same name
// can finish each other's calls. While the store fails, effects are refused.
func WithSessionStore(store SessionStore, server string) SessionOption {
	return func(s *Session) { s.config.Store, s.config.Server = store, server }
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
