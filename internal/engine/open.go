package engine

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/gate/entry"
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
	s := g.newSession(config)
	s.stored = true
	s.config.ID = printable.Shorten(config.ID, maxRecordedID)
	// Where earlier results bear on the trust in a new one, adding needs the index too.
	s.config.MostlyAdds = config.MostlyAdds && g.Policy.Gate.Propagation != gate.PropagationArguments
	if config.Store != nil {
		s.journal = journal.New(config.Store, s.config.MostlyAdds)
		return s, nil
	}
	state, err := home.Ensure()
	if err != nil {
		return nil, err
	}
	// The file lies in a folder of Vouchgate's own, where salvaging can cost nobody a file.
	path := filepath.Join(state, fmt.Sprintf("%s%x.jsonl", cmp.Or(config.Group, "conversations/"), journal.DigestOf(config.ID)))
	err = s.openFile(path)
	// Of a file that is damaged, keep what is authentic, and say that the rest is missing.
	damaged := entry.OfGap(byte(gate.GapCalls), "part of what was stored of this conversation is damaged or gone")
	if err != nil && session.Salvage(path, damaged.Encode()) == nil {
		err = s.openFile(path)
	}
	if err != nil {
		return nil, err
	}
	s.questions = questions.FolderOf(path)
	return s, nil
}

func (s *Session) openFile(path string) error {
	file, err := session.Open(path, session.UntilExpiry)
	if err != nil {
		return err
	}
	s.journal = journal.New(file, s.config.MostlyAdds)
	if err := s.Together(func() {}); err != nil {
		return errors.Join(err, file.Close())
	}
	s.file = file
	return nil
}

// Close leaves a session that was opened by its id, and ends the questions of any other.
func (s *Session) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if folder, shared := s.questions.(questions.Folder); shared && s.sharedQuestion && !s.stored && s.config.QuestionsName == "" {
		folder.Clear()
	}
	if s.file != nil {
		err, s.file = s.file.Close(), nil
	}
	return err
}

// Together keeps other processes out during work, and returns the store's first fault.
func (s *Session) Together(work func()) (err error) {
	s.locked(s.journal.Enter)
	defer s.locked(func() { err = s.journal.Leave() })
	work()
	return nil
}

// Reset forgets all but the tools of a session that was opened by its id.
func (s *Session) Reset() error {
	if !s.stored {
		return errors.New("only a session that was opened by its id can be reset: start a new one")
	}
	return s.Together(func() {
		s.lock()
		defer s.unlock()
		s.journal.Add(journal.Note{Kind: journal.Reset})
		questions.Clear(s.questions)
	})
}

// told is how much this process has passed on to its gate.
type told struct {
	life              journal.Life
	ownFiles          sync.Once
	tools, workspaces int
}

// tellWorkspaces comes first, since they bear on how the gate reads its entries. The caller holds the lock.
func (s *Session) tellWorkspaces() {
	if s.gate == nil || s.told.life != s.journal.Life() { // the gate would keep its workspaces through a reset
		s.gate = gate.JoinSession(s.guard.Policy.Gate, s.journal, s.config.Server)
		s.told = told{life: s.journal.Life()}
	}
	for ; s.told.workspaces < len(s.journal.Workspaces); s.told.workspaces++ {
		_ = s.gate.AddWorkspace(s.journal.Workspaces[s.told.workspaces]) // it was accepted before
	}
}

// tellGate passes on what any process has declared. The caller holds the lock.
func (s *Session) tellGate() {
	s.tellWorkspaces()
	s.told.ownFiles.Do(s.protectOwnFiles)
	for ; s.told.tools < len(s.journal.Tools); s.told.tools++ {
		stored := s.journal.Tools[s.told.tools]
		s.gate.Declare(stored.Tool, s.guard.draft(stored.Tool, digestOfDefinition(stored.Tool)))
		known := s.tool(stored.Tool)
		known.poisonedBy = stored.PoisonedBy
		s.poisoned.update(stored.Name, known)
	}
}
