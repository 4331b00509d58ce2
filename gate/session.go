package gate

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/coding"
	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// The index may be indexRatio times the limit on text, plus indexSlack.
const indexRatio, indexSlack = 3, 64 << 10

// maxSources keeps the list of sources, which is copied as it grows, to about a gigabyte.
const maxSources = 1 << 22

// localSession is a [Session] in this process alone.
type localSession struct {
	mu       sync.Mutex
	config   Config
	invalid  error
	allowed  ident.AllowList
	drafts   map[toolName]ToolPolicy
	schemas  schemas
	parsed   lastParsed
	clean    cleanTexts
	operator operator.State
	memory
}

// memory is what a session has made of its events. A snapshot holds it, all but the workspaces.
type memory struct {
	index   *index.Index
	places  coding.Places
	project coding.Project
	// requested is true once the user's words have been seen.
	requested bool
	intent    grants.Requests

	running       map[index.Key]int // calls that were allowed and have not returned
	approvedCalls map[index.Key]bool

	textBytes int
	// gap is the most that the session has missed. gapCause says why there is unknown text.
	gap      Gap
	gapCause string
	// lost says why the session can decide no effect.
	lost     string
	lostRule rule.ID
}

func newLocalSession(config Config) *localSession {
	config.Mode = cmp.Or(config.Mode, ModeAuto)
	config.MaxSessionBytes = cmp.Or(config.MaxSessionBytes, defaultMaxSessionBytes)
	return &localSession{
		config:  config,
		invalid: config.Validate(),
		drafts:  map[toolName]ToolPolicy{},
		schemas: schemas{},
		allowed: ident.NewAllowList(config.Allow),
		memory: memory{
			index: index.New(), places: coding.NewPlaces(config.Workspaces),
			running: map[index.Key]int{}, approvedCalls: map[index.Key]bool{},
		},
	}
}

// mode returns the mode that decides a call now.
func (s *localSession) mode() Mode {
	switch {
	case s.config.Mode != ModeAuto && s.config.Mode != ModeObserve:
		return s.config.Mode
	case s.requested:
		return ModeVouch
	}
	return ModeTaint
}

func (s *localSession) recordedMode() Mode {
	if s.config.Mode == ModeObserve {
		return ModeObserve
	}
	return s.mode()
}

func (s *localSession) Request(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	s.update(len(text), func() {
		s.requested = true
		s.intent.Add(text)
		id := s.index.AddSource(index.Source{Origin: decision.OriginUser, Name: "request"})
		s.project.NoteRequest(text)
		s.index.AddRequestWords(text)
		namedIn(text, func(v ident.Value) {
			s.index.Name(v, id)
			if v.Form == ident.Path {
				s.index.AddRequestedPath(v.Text)
			}
		})
	})
}

func (s *localSession) Trust(text string) {
	s.update(len(text), func() {
		id := s.index.AddSource(index.Source{Origin: decision.OriginAllowed, Name: "trust"})
		namedIn(text, func(v ident.Value) { s.index.Name(v, id) })
	})
}

func (s *localSession) Answer(text string) { s.update(len(text), func() {}) }

func (s *localSession) AddContext(text, source string, trusted bool) {
	s.update(len(text), func() {
		r := s.newReader(index.Source{Name: cmp.Or(source, "context"), Pointed: s.userNamed(source)}, s.index.NewEcho())
		field := Field{Label: LabelProse}
		if trusted {
			field = Field{Label: LabelRecord, Kind: KindText}
		}
		r.leaf(text, field, nil)
	})
}

func (s *localSession) AddRemark(remark Remark) {
	if strings.TrimSpace(remark.Text) == "" {
		return
	}
	s.update(len(remark.Text), func() {
		r := s.newReader(index.Source{Name: cmp.Or(remark.Source, "remark")}, s.index.RecentEcho())
		s.index.KeepIfNew(func() {
			if remark.IdentifiersOnly {
				s.index.AddIdentifiers(remark.Text, r.sourceOf(decision.OriginProse, nil), r.sent)
			} else {
				r.leaf(remark.Text, Field{Label: LabelProse}, nil)
			}
		})
	})
}

func (s *localSession) Record(call Call, result Result) (untrusted bool) {
	untrusted = true // if it cannot be taken in
	s.update(len(result.Text)+len(result.Data), func() {
		allowed := s.finish(s.keysOf(call))
		policy, declared := s.policyFor(call)
		args, _ := parseArguments(call) // arguments that do not parse echo nothing
		paths := pathsIn(&args)

		sent := s.echoOf(&args, paths, policy.Effect, result.Error)
		r := s.newReader(index.Source{Name: "tool:" + call.Tool, CallID: call.ID, Pointed: s.pointsAtSource(&args)}, sent)
		r.policy, r.distrusted = policy.Result, !allowed || result.Error
		r.changed = policy.Effect != EffectRead && policy.Effect != EffectFetch
		if declared && s.passesCleanly(&args, policy) {
			r.policy.Label = LabelMeta
		}
		if !r.distrusted {
			s.noteFiles(call, &args, policy, result)
			s.noteSuccess(&args, paths, policy.Effect)
		}
		s.index.KeepIfNew(func() { r.read(result) })
		s.noteCommands(call, &args, policy, result)
		untrusted = r.outside
	})
	return untrusted
}

func (s *localSession) lose(id rule.ID, cause string) {
	if s.lost == "" {
		s.lostRule, s.lost = id, cause
	}
}

// update takes in size bytes of text. If that cannot be done, the session refuses
// effects from then on.
func (s *localSession) update(size int, change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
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

func (s *localSession) full() bool {
	limit := s.config.MaxSessionBytes
	return s.textBytes > limit || (s.indexBytes()-indexSlack)/indexRatio > limit || s.index.Sources() > maxSources
}

func (s *localSession) indexBytes() int {
	return s.index.Bytes() + (len(s.running)+len(s.drafts))*index.EntryBytes
}

func (s *localSession) newReader(base index.Source, sent *index.Echo) *reader {
	base.Name = s.display(base.Name)
	return &reader{session: s, base: base, sent: sent, ids: map[index.Source]index.SourceID{}}
}

// finish reports whether the call was allowed, and forgets that it was.
func (s *localSession) finish(call callKeys) bool {
	s.operator.Returned(call)
	k := s.occurrence(call)
	count := s.running[k]
	if count > 1 {
		s.running[k]--
	} else {
		delete(s.running, k)
	}
	if count > 0 {
		delete(s.approvedCalls, call.Question)
	}
	return count > 0
}

// passesCleanly reports whether [PropagationArguments] spares a result.
func (s *localSession) passesCleanly(args *tree.Node, policy ToolPolicy) bool {
	if s.config.Propagation != PropagationArguments || policy.Result.Label != "" || policy.Effect == EffectFetch {
		return false
	}
	read := s.readArguments(args, ToolPolicy{})
	for _, v := range read.values {
		if v.from.Suspect() {
			return false
		}
	}
	return !read.cut()
}
