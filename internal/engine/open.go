package engine

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/state/questions"
	"github.com/vouchgate/vouchgate/internal/state/session"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// maxSessionID is far above any id that a framework makes. A record gives the start of a long one.
const maxSessionID, maxRecordedID = 1024, 128

// OpenSession takes up the session of an id, or starts it.
func (g *Guard) OpenSession(config SessionConfig) (*Session, error) {
	if config.ID == "" || len(config.ID) > maxSessionID {
		return nil, fmt.Errorf("a session's id must have 1 to %d bytes: use the id of the conversation", maxSessionID)
	}
	s := &Session{guard: g, config: config, tools: map[toolName]*knownTool{}, questions: new(questions.Memory)}
	s.config.ID = printable.Shorten(config.ID, maxRecordedID)
	// Where earlier results bear on the trust in a new one, adding needs the index too.
	s.config.MostlyAdds = config.MostlyAdds && g.Policy.Gate.Propagation != gate.PropagationArguments
	if config.Store != nil {
		s.join(config.Store)
		return s, nil
	}
	path, err := pathOf(config)
	if err == nil {
		err = s.openFile(path)
	}
	// Of a file that is damaged, keep what is authentic, with a note that the rest is missing.
	if err != nil && path != "" && session.Salvage(path, damaged.Encode()) == nil {
		err = s.openFile(path)
	}
	if err != nil {
		return nil, err
	}
	s.questions = questions.FolderOf(path)
	return s, nil
}

var damaged = journal.Note{Kind: journal.Missed, State: journal.State(gate.GapCalls), Text: "part of what was stored of this conversation is damaged or gone"}

// pathOf puts a session in a folder of Vouchgate's own, where salvaging can cost nobody a file.
func pathOf(config SessionConfig) (string, error) {
	state, err := home.Ensure()
	if err != nil {
		return "", err
	}
	name := journal.DigestOf(config.ID)
	return filepath.Join(state, cmp.Or(config.Group, "conversations/")+hex.EncodeToString(name[:])+".jsonl"), nil
}

func (s *Session) openFile(path string) error {
	file, err := session.Open(path, session.UntilExpiry)
	if err != nil {
		return err
	}
	s.join(file)
	if err := s.Together(func() {}); err != nil {
		return errors.Join(err, file.Close())
	}
	s.file = file
	return nil
}

func (s *Session) join(store gate.Store) {
	s.journal = journal.New(store, s.config.MostlyAdds)
	s.memory = &s.journal.Memory
}

// Close leaves a session that was opened by its id.
func (s *Session) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		err, s.file = s.file.Close(), nil
	}
	return err
}

// Together keeps other processes out during work, and returns the store's first fault.
func (s *Session) Together(work func()) (err error) {
	if s.journal == nil {
		work()
		return nil
	}
	s.withMemory(s.journal.Enter)
	defer s.withMemory(func() { err = s.journal.Leave() })
	work()
	return nil
}

// Reset forgets all but the tools of a session that was opened by its id.
func (s *Session) Reset() error {
	if s.journal == nil {
		return errors.New("only a session that was opened by its id can be reset: start a new one")
	}
	return s.Together(func() {
		s.withMemory(func() {
			s.note(&journal.Note{Kind: journal.Reset})
			for _, e := range slices.Concat(s.questions.List(questions.Open), s.questions.List(questions.Approved)) {
				s.questions.Remove(e.Call, e.State)
			}
		})
	})
}

// told is how much of the memory this process has passed on to its gate.
type told struct {
	life              journal.Life
	started           bool
	tools, workspaces int
}

// tellWorkspaces comes first, since they bear on how the gate reads its entries. The caller is in withMemory.
func (s *Session) tellWorkspaces() {
	if s.gate == nil || s.told.life != s.journal.Life() { // the gate would keep its workspaces through a reset
		s.gate = gate.JoinSession(s.guard.Policy.Gate, s.journal, s.config.Server)
		s.told = told{life: s.journal.Life()}
	}
	for ; s.told.workspaces < len(s.memory.Workspaces); s.told.workspaces++ {
		_ = s.gate.AddWorkspace(s.memory.Workspaces[s.told.workspaces]) // it was accepted before
	}
}

// tellGate passes on what any process has declared. The caller is in withMemory.
func (s *Session) tellGate() {
	s.tellWorkspaces()
	if !s.told.started {
		s.told.started = true
		s.protectOwnFiles()
	}
	s.declareStoredTools()
	if s.memory.Gap > 0 {
		s.gate.NoteGap(s.memory.Gap, s.memory.GapCause)
	}
}
