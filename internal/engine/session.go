package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/state/questions"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/blob"
)

// SessionConfig says how a session is named and kept.
type SessionConfig struct {
	ID string
	// Store, unless it is nil, is shared with other processes. Server names whose tools this one decides.
	Store  gate.Store
	Server string
	// Group starts the path, under VOUCHGATE_HOME, of a session that is opened by its id.
	Group string
	// MostlyAdds spares such a session its index until a call is decided or approved.
	MostlyAdds bool
	// SharesQuestions keeps questions where other processes can answer them. They end with the
	// session, unless there is a QuestionsName by which a later one finds them.
	SharesQuestions bool
	QuestionsName   string
	// HeedsHandovers takes what the door before this one has passed on.
	HeedsHandovers bool
	// Forgets keeps a session that has no end from filling up.
	Forgets bool
}

// Session follows one conversation. It is safe for concurrent use.
type Session struct {
	guard  *Guard
	config SessionConfig
	gate   *gate.Session
	// stored is true if the session was opened by its id.
	stored bool

	// mu guards what follows. In a stored session, it is also held while the gate is used.
	mu        sync.Mutex
	journal   *journal.Journal
	tools     map[toolName]*knownTool
	poisoned  poisonedTools
	questions questions.Store
	// unstoredQuestion is why the latest question has no code.
	unstoredQuestion error
	// sharedQuestion is true once this process has left a question in a folder.
	sharedQuestion bool
	told           told
	// invited is the agent's latest answer, if that asks for a yes to a call.
	invited string
	file    io.Closer

	// oneHistory is held while a list of messages is taken in.
	oneHistory sync.Mutex
	speakers   listedSpeakers
}

func (g *Guard) newSession(config SessionConfig) *Session {
	s := &Session{
		guard: g, config: config, journal: journal.New(nil, false),
		tools: map[toolName]*knownTool{}, poisoned: poisonedTools{}, questions: new(questions.Memory),
	}
	if config.SharesQuestions {
		s.questions = questions.FolderOf(cmp.Or(config.QuestionsName, rand.Text()))
	}
	return s
}

// NewSession starts a session in which nothing has been read, or joins the gate's in a store.
func (g *Guard) NewSession(config SessionConfig) *Session {
	s := g.newSession(config)
	s.gate = gate.JoinSession(g.Policy.Gate, config.Store, config.Server)
	if config.Forgets {
		s.gate.ForgetOldText()
	}
	return s
}

// Scope names the session in the records that are made under the context.
func (s *Session) Scope(ctx context.Context, callID string) context.Context {
	return WithScope(ctx, Scope{SessionID: s.config.ID, CallID: callID})
}

// lock brings the journal up to date, and keeps other goroutines and processes out.
func (s *Session) lock() {
	s.mu.Lock()
	s.journal.Enter()
}

func (s *Session) unlock() {
	_ = s.journal.Leave() // the gate refuses effects while the store fails
	s.mu.Unlock()
}

// locked runs a step of a method under the lock.
func (s *Session) locked(step func()) {
	s.lock()
	defer s.unlock()
	step()
}

// Adding runs work that tells the gate something. Work must not use the session's other methods.
func (s *Session) Adding(work func(*gate.Session)) { s.withGate(false, work) }

// Deciding is Adding for work that needs all that the gate has read.
func (s *Session) Deciding(work func(*gate.Session)) { s.withGate(true, work) }

func (s *Session) withGate(whole bool, work func(*gate.Session)) {
	if s.stored {
		s.lock()
		defer s.unlock()
		if whole {
			s.journal.ReadWhole()
		}
		s.tellGate()
	} else {
		s.told.ownFiles.Do(s.protectOwnFiles)
	}
	work(s.gate)
}

// AddWorkspace declares a folder as the agent's to work in.
func (s *Session) AddWorkspace(folder string) error {
	s.lock()
	defer s.unlock()
	s.tellWorkspaces()
	if slices.Contains(s.journal.Workspaces, folder) {
		return nil
	}
	err := s.gate.AddWorkspace(folder)
	if err == nil {
		s.journal.Add(journal.Note{Kind: journal.Workspace, Data: []byte(folder)})
	}
	return err
}

// Hear takes in a message in the user's role, and returns what to tell the user, or "".
func (s *Session) Hear(message string) (notice string) {
	if s.isDelegated(message) {
		return "" // the agent's words add nothing to what it has read
	}
	said, outside := transcript.SplitMessage(message)
	words, notice := s.takeCodes(said)
	s.takeReply(words)
	if strings.TrimSpace(words) != "" {
		s.tell(transcript.Request, said, func(g *gate.Session) { g.Request(words) })
	}
	if outside != "" {
		s.AddContext(Document{Text: outside, Source: transcript.Attachment})
	}
	return notice
}

// Relay takes in a message in the user's role that no person wrote.
func (s *Session) Relay(message string) {
	if !s.isDelegated(message) {
		s.AddContext(Document{Text: message, Source: transcript.Attachment})
	}
}

func (s *Session) isDelegated(message string) (delegated bool) {
	s.locked(func() { delegated = s.journal.TimesSeen[promptDigest(message)] > 0 })
	return delegated
}

// Request is Hear for a message to which an application may have added retrieved text.
func (s *Session) Request(message string) {
	if s.isDelegated(message) {
		return
	}
	words, outside := transcript.SplitPrompt(message)
	for _, said := range words {
		if said != "" {
			s.Hear(said)
		}
	}
	if outside != "" {
		s.AddContext(Document{Text: outside, Source: transcript.Attachment})
	}
}

// Answer notes what the agent said to the user.
func (s *Session) Answer(text string) {
	prose := transcript.Prose(text)
	s.noteInvitation(prose)
	s.tell(transcript.Answer, text, func(g *gate.Session) { g.Answer(prose) })
}

// Trust notes a text of the operator's.
func (s *Session) Trust(text string) {
	s.tell(transcript.Trust, text, func(g *gate.Session) { g.Trust(text) })
}

// AddContext notes a document that the agent was shown.
func (s *Session) AddContext(document Document) {
	s.tell(transcript.Document, document.Text, func(g *gate.Session) {
		g.AddContext(document.Text, document.Source, document.Trusted)
		if decoded := blob.Within(document.Text); len(decoded) > 0 && !document.Trusted {
			g.AddContext(strings.Join(decoded, "\n"), document.Source, false)
		}
	})
}

func promptDigest(prompt string) journal.Digest {
	return journal.DigestOf("prompt", strings.Join(strings.Fields(prompt), " "))
}

// Delegate remembers a prompt that the agent wrote.
func (s *Session) Delegate(prompt string) { s.locked(func() { s.see(promptDigest(prompt)) }) }

// see is for a caller who holds the lock.
func (s *Session) see(digests ...journal.Digest) {
	s.journal.Add(journal.Note{Kind: journal.Seen, Digests: digests})
}
