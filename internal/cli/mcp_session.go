package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/state/session"
)

// sessionFlags say which session a gateway is in, and what it trusts from the start.
type sessionFlags struct {
	sessionFile string
	trusted     []string
}

func (f *sessionFlags) registerSession(cmd *cobra.Command) {
	cmd.Flags().Func("session", "share one session with every gateway that names this `FILE`", func(path string) error {
		switch {
		case strings.TrimSpace(path) == "": // an unset shell variable must not mean a session of its own
			return errors.New("name a file, or leave the flag out")
		case f.sessionFile != "":
			return errors.New("a gateway is in one session: name one file")
		}
		f.sessionFile = path
		return nil
	})
	cmd.Flags().StringArrayVar(&f.trusted, "trust", nil, "allow the destinations that this `TEXT` names (repeatable)")
}

// enterSession keeps the shared session, if there is one, from ending until leave is called.
func (f *sessionFlags) enterSession(std streams) (options []vouchgate.SessionOption, leave func(), err error) {
	if f.sessionFile == "" {
		return nil, func() {}, nil
	}
	log, err := session.Open(f.sessionFile, session.WhileOpen)
	if err != nil {
		return nil, nil, fmt.Errorf("--session: %w", err)
	}
	leave = func() {
		if err := log.Close(); err != nil {
			std.warn("--session: %v", err)
		}
	}
	// No gateway finishes another's calls, so each has a name of its own.
	return []vouchgate.SessionOption{vouchgate.WithSessionStore(log, rand.Text())}, leave, nil
}

// openSession returns the session of one client.
func (f *mcpFlags) openSession(std streams, guard *vouchgate.Guard) (session *vouchgate.Session, leave func(), err error) {
	options, leave, err := f.enterSession(std)
	if err != nil {
		return nil, nil, err
	}
	if session, err = f.newSession(guard, options...); err != nil {
		leave()
		return nil, nil, err
	}
	for _, text := range f.trusted {
		session.Trust(text)
	}
	return session, leave, nil
}
