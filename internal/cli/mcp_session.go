package cli

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/door/mcp"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/state/pins"
	"github.com/vouchgate/vouchgate/internal/state/session"
	"github.com/vouchgate/vouchgate/internal/state/starter"
)

// noSession is the value of --session that keeps a gateway to itself.
const noSession = "none"

// sessionFlags say which session a gateway is in, and what it trusts from the start.
type sessionFlags struct {
	sessionFile string
	trusted     []string
	// hostSession is the file that the gateways of one host share if none is named.
	hostSession string
	// apart is true if that file could not be joined.
	apart bool
}

func (f *sessionFlags) registerSession(cmd *cobra.Command) {
	const usage = "share one session with every gateway that names this `FILE`, or " + noSession + " (default: with those of the same host)"
	cmd.Flags().Func("session", usage, func(path string) error {
		switch {
		case strings.TrimSpace(path) == "": // an unset shell variable must not mean a session of its own
			return errors.New("name a file or " + noSession + ", or leave the flag out")
		case f.sessionFile != "":
			return errors.New("a gateway is in one session: name one file")
		}
		f.sessionFile = path
		return nil
	})
	cmd.Flags().StringArrayVar(&f.trusted, "trust", nil, "allow the destinations that this `TEXT` names (repeatable)")
}

func (f *sessionFlags) namedSession() string {
	if f.sessionFile == noSession {
		return ""
	}
	return f.sessionFile
}

func hostSessionFile(state, host string) string {
	return filepath.Join(state, "sessions", "host-"+host+".jsonl")
}

// chooseHostSession puts a gateway that names no session into that of the process which started it.
func (f *sessionFlags) chooseHostSession(std streams) {
	if f.sessionFile != "" {
		return
	}
	host, err := starter.Name()
	if errors.Is(err, starter.ErrNone) {
		return
	}
	state, noHome := home.Ensure()
	if err = cmp.Or(err, noHome); err != nil {
		f.stayApart(std, err)
		return
	}
	endDesertedSessions()
	f.hostSession = hostSessionFile(state, host)
}

// endDesertedSessions removes what killed gateways left. No later host has the same file, to start it anew.
func endDesertedSessions() {
	state, _ := home.Path() // without one, there are none
	folder, prefix := filepath.Split(strings.TrimSuffix(hostSessionFile(state, ""), ".jsonl"))
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), prefix) {
			session.EndIfDeserted(filepath.Join(folder, file.Name()))
		}
	}
}

func (f *sessionFlags) stayApart(std streams, cause error) {
	f.hostSession, f.apart = "", true
	std.warn("this gateway cannot join the host's others (%v), so it asks about every destination that nobody vouches for; "+
		"name a file with --session, or give --session %s if it stands alone", cause, noSession)
}

// optionalStore is a session that nobody asked for. While it fails, the gate asks and does not block.
type optionalStore struct{ *session.Log }

func (optionalStore) Optional() bool { return true }

// enterSession keeps the shared session, if there is one, from ending until leave is called.
func (f *sessionFlags) enterSession(std streams) (options []vouchgate.SessionOption, leave func(), err error) {
	file := cmp.Or(f.namedSession(), f.hostSession)
	if file == "" {
		return nil, func() {}, nil
	}
	log, err := session.Open(file, session.WhileOpen)
	if err != nil && f.hostSession != "" {
		f.stayApart(std, err)
		return nil, func() {}, nil
	} else if err != nil {
		return nil, nil, fmt.Errorf("--session: %w", err)
	}
	leave = func() {
		if err := log.Close(); err != nil {
			std.warn("--session: %v", err)
		}
	}
	var store vouchgate.SessionStore = log
	if f.hostSession != "" {
		store = optionalStore{log}
	}
	// No gateway finishes another's calls, so each has a name of its own.
	options = []vouchgate.SessionOption{vouchgate.WithSessionStore(store, rand.Text())}
	// Their records bear one id, since an origin in one may name a call of another.
	if id, err := log.Lock(); err == nil { // a session that is damaged refuses effects, under any id
		log.Unlock()
		options = append(options, vouchgate.WithSessionID(id))
	}
	return options, leave, nil
}

// newRelay returns the relay of one client, in a session of its own or the shared one.
func (f *mcpFlags) newRelay(std streams, guard *vouchgate.Guard, observer mcp.Observer, command []string) (_ *mcp.Relay, leave func(), err error) {
	serverPins, err := f.openPins(command)
	if err != nil {
		return nil, nil, err
	}
	options, leaveStore, err := f.enterSession(std)
	if err != nil {
		return nil, nil, err
	}
	session := guard.NewSession(append(options, vouchgate.WithSharedQuestions(""), vouchgate.WithHandovers(), vouchgate.ForgettingOldText())...)
	leave = func() {
		_ = session.Close() // it has no file of its own
		leaveStore()
	}
	if err := f.addWorkspaces(session); err != nil {
		leave()
		return nil, nil, err
	}
	if f.apart {
		session.NoteGap(gate.GapText, "this gateway could not join the session of the host's other gateways")
	}
	for _, text := range f.trusted {
		session.Trust(text)
	}
	relay := mcp.NewRelay(guard, session, observer)
	relay.ServerName, relay.AskTimeout, relay.Pins = f.name, f.askTimeout, serverPins
	return relay, leave, nil
}

func (f *mcpFlags) addWorkspaces(session *vouchgate.Session) error {
	for _, folder := range f.workspaces {
		if err := session.AddWorkspace(folder); err != nil {
			return fmt.Errorf("--workspace: %w", err)
		}
	}
	return nil
}

// openPins returns those of the server, which its address or else its command names, or nil if they are off.
func (f *mcpFlags) openPins(target []string) (*pins.Server, error) {
	if f.noPins {
		return nil, nil
	} else if f.http.url != "" {
		target = []string{f.http.url}
	}
	folder, err := pinsFolder()
	if err != nil {
		return nil, err
	}
	return pins.Open(folder, f.name, withFullPaths(target))
}

var scriptSuffix = regexp.MustCompile(`\.([cm]?[jt]s|py|rb|php|sh|jar|dll)$`)

// withFullPaths tells apart the servers of two projects that both start theirs
// with, say, "node build/index.js".
func withFullPaths(command []string) []string {
	command = slices.Clone(command)
	for i, word := range command {
		isProgram := i == 0 && filepath.Base(word) != word
		if filepath.IsAbs(word) || !isProgram && !scriptSuffix.MatchString(word) {
			continue
		}
		if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() {
			if full, err := filepath.Abs(word); err == nil {
				command[i] = full
			}
		}
	}
	return command
}
