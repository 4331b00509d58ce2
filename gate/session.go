package gate

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/vouchgate/vouchgate/internal/gate/coding"
	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
	"github.com/vouchgate/vouchgate/internal/gate/toolschema"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// The index may be indexRatio times the limit on text, plus indexSlack.
const indexRatio, indexSlack = 3, 64 << 10

// maxSources keeps the list of sources, which is copied as it grows, to about a gigabyte.
const maxSources = 1 << 22

// Session is the gate's memory of one conversation. It is safe for concurrent use: its
// exported methods take the lock, and the others expect it to be held.
type Session struct {
	config  Config
	invalid error

	mu      sync.Mutex
	setting *setting
	drafts  map[toolName]ToolPolicy
	schemas map[toolName]*toolschema.Schema // what each definition lists
	// patterns holds the keys of config.Tools that have a "*", the longest first.
	patterns []string
	// forgets is set by [Session.ForgetOldText].
	forgets bool
	inferred
	sharing
	*memory
}

// memory is what a session has made of its events. A reset of the store replaces it.
type memory struct {
	replica
	index    *index.Index
	places   coding.Places
	project  coding.Project
	operator operator.State
	// requested is true once the user's words have been seen.
	requested bool
	// latestRequest is the source of the values that the user named last.
	latestRequest index.SourceID
	// latestSender is the address of a record that the user named, until anyone else's has come up.
	latestSender index.Key
	intent       grants.Requests

	running       map[index.Key]int // calls that were allowed and have not returned
	approvedCalls map[index.Key]bool
	// doubts holds what speaks against the results of running calls.
	doubts map[index.Key]doubt
	// hostile holds the calls and documents that the scanner suspects.
	hostile map[index.Key]bool
	// codeDue holds the servers that may have sent a one-time code since the latest request.
	codeDue map[string]bool
	// inbound is where an outsider first wrote to the agent, if one has.
	inbound index.SourceID
	trail   trail

	// textBytes counts from the last turn of forgetting, if there was one.
	textBytes int
	sinceTurn
	// gap is the most that the session has missed. gapCause says why there is unknown text.
	gap      Gap
	gapCause string
	// lost says why the session can decide no effect.
	lost     string
	lostRule rule.ID

	parsed lastParsed
	clean  cleanTexts
}

// NewSession starts a session. Do not change config's maps and slices afterwards.
// Under a config that is not valid, every call is blocked.
func NewSession(config Config) *Session {
	config.Mode = cmp.Or(config.Mode, ModeAuto)
	config.MaxSessionBytes = cmp.Or(config.MaxSessionBytes, defaultMaxSessionBytes)
	s := &Session{
		config:   config,
		invalid:  config.Validate(),
		drafts:   map[toolName]ToolPolicy{},
		schemas:  map[toolName]*toolschema.Schema{},
		patterns: patternsOf(config.Tools),
		setting:  &setting{Propagation: config.Propagation, Allow: config.Allow, allowed: ident.NewAllowList(config.Allow)},
	}
	s.memory = s.newMemory("")
	return s
}

// newMemory holds nothing but the workspaces of this process.
func (s *Session) newMemory(storeID string) *memory {
	fresh := index.New()
	fresh.LetMarksLapse(s.forgets)
	if store, says := s.store.(interface{ Outlined() bool }); says && store.Outlined() {
		fresh.SkipSuspects() // every entry is read again before a call is decided
	}
	return &memory{
		replica: newReplica(storeID),
		index:   fresh, places: coding.NewPlaces(slices.Concat(s.config.Workspaces, s.workspaces)),
		running: map[index.Key]int{}, approvedCalls: map[index.Key]bool{},
		doubts: map[index.Key]doubt{}, hostile: map[index.Key]bool{}, codeDue: map[string]bool{},
	}
}

// mode returns the mode that decides a call now.
func (s *Session) mode() Mode {
	switch {
	case s.config.Mode != ModeAuto && s.config.Mode != ModeObserve:
		return s.config.Mode
	case s.requested:
		return ModeVouch
	}
	return ModeTaint
}

func (s *Session) recordedMode() Mode {
	if s.config.Mode == ModeObserve {
		return ModeObserve
	}
	return s.mode()
}

func (s *Session) lose(id rule.ID, cause string) {
	if s.lost == "" {
		s.lostRule, s.lost = id, cause
	}
}

// update takes in size bytes of text. If that cannot be done, the session refuses
// effects from then on.
func (s *Session) update(size int, change func()) {
	defer func() {
		if recover() != nil {
			s.lose(rule.SessionIncomplete, "the gate failed while indexing a text")
		}
	}()
	s.textBytes += size
	if !s.full() {
		change()
	}
	if s.index.Sources() > maxSources {
		s.lose(rule.SessionFull, fmt.Sprintf("the session has passed its limit of %d sources", maxSources))
	} else if s.full() {
		s.lose(rule.SessionFull, fmt.Sprintf("the session has passed its limit of %d bytes", s.config.MaxSessionBytes))
	}
}

func (s *Session) full() bool {
	limit := s.config.MaxSessionBytes
	if s.forgetting() {
		return (s.index.LastingBytes()-indexSlack)/indexRatio > limit || s.index.Sources() > maxSources
	}
	return s.textBytes > limit || (s.indexBytes()-indexSlack)/indexRatio > limit || s.index.Sources() > maxSources
}

func (s *Session) indexBytes() int {
	return s.index.Bytes() + (len(s.running)+len(s.doubts)+len(s.hostile)+len(s.drafts))*index.EntryBytes
}
