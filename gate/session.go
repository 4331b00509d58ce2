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

// Estimates of what one entry costs, for the session's size limit.
const (
	mapEntryBytes = 24
	sourceBytes   = 96
	// The index may be indexRatio times the limit on text, plus indexSlack.
	indexRatio, indexSlack = 3, 64 << 10
)

// maxSources keeps the list of sources, which is copied as it grows, to about a gigabyte.
const maxSources = 1 << 22

// localSession is a [Session] in this process alone.
type localSession struct {
	mu       sync.Mutex
	config   Config
	invalid  error
	drafts   map[toolName]ToolPolicy
	schemas  schemas
	parsed   lastParsed
	clean    cleanTexts
	operator operator.State[key]
	memory
}

// memory is what a session has made of its events. It is plain data, which a
// snapshot holds whole.
type memory struct {
	sources  []index.Source // the first stands for "unseen"
	suspects suspects
	trust    trust
	places   places
	sent     recentlySent
	project  coding.Project
	objects  objects
	secrets  guarded
	private  guarded
	// requested is true once the user's words have been seen.
	requested bool
	intent    grants.Requests
	// firstOutside is where outside text was first read, if it has been.
	firstOutside index.SourceID

	running         map[key]int // calls that were allowed and have not returned
	approvedCalls   map[key]bool
	approvedContent map[key]bool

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
		memory: memory{
			sources: []index.Source{{Origin: decision.OriginUnseen}},
			trust:   newTrust(config.Allow),
			objects: newObjects(),
			places:  newPlaces(config.Workspaces),
			running: map[key]int{}, approvedCalls: map[key]bool{}, approvedContent: map[key]bool{},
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
		id := s.addSource(index.Source{Origin: decision.OriginUser, Name: "request"})
		s.project.NoteRequest(text)
		nameWords(text, func(word key) { s.objects.requested[word] = true })
		namedIn(text, func(v ident.Value) {
			s.trust.named[exactKey(v)] = id
			if v.Form != ident.Path {
				return
			}
			// The user's "notes.txt" may be /work/notes.txt. That is too loose to
			// trust, but text that repeats the user's spelling adds nothing.
			if p := valueSteps(v.Text); p.anchor != ident.Root {
				s.suspects.insert(p.whole().then(keyNamed))
			}
		})
	})
}

func (s *localSession) Trust(text string) {
	s.update(len(text), func() {
		id := s.addSource(index.Source{Origin: decision.OriginAllowed, Name: "trust"})
		namedIn(text, func(v ident.Value) { s.trust.named[exactKey(v)] = id })
	})
}

func (s *localSession) Answer(text string) { s.update(len(text), func() {}) }

func (s *localSession) AddContext(text, source string, trusted bool) {
	s.update(len(text), func() {
		r := s.newReader(index.Source{Name: cmp.Or(source, "context"), Pointed: s.userNamed(source)}, new(echo))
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
		r := s.newReader(index.Source{Name: cmp.Or(remark.Source, "remark")}, s.sent.echo())
		seen, references := len(s.sources), s.references()
		if remark.IdentifiersOnly {
			s.suspects.add(remark.Text, r.sourceOf(decision.OriginProse, nil), identifiers, r.sent)
		} else {
			r.leaf(remark.Text, Field{Label: LabelProse}, nil)
		}
		if s.references() == references {
			s.sources = s.sources[:seen]
		}
	})
}

func (s *localSession) Record(call Call, result Result) (untrusted bool) {
	untrusted = true // if it cannot be taken in
	s.update(len(result.Text)+len(result.Data), func() {
		allowed := s.finish(call)
		policy, declared := s.policyFor(call)
		args, _ := parseArguments(call) // arguments that do not parse echo nothing
		paths := pathsIn(&args)

		sent := s.echoOf(&args, paths, policy.Effect)
		sent.resolving = result.Error || policy.Effect == EffectWrite
		sent.pathFailed = result.Error && len(paths) > 0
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
		seen, references := len(s.sources), s.references()
		if r.read(result); s.references() == references {
			s.sources = s.sources[:seen] // a result with nothing new costs no memory
		}
		s.noteCommands(call, &args, policy, result)
		untrusted = r.outside
	})
	return untrusted
}

// references grows whenever reading a result makes something refer to a source.
func (s *localSession) references() int {
	s.trust.records.flush()
	return int(s.firstOutside) + s.suspects.noted + s.trust.records.len() + len(s.objects.cited) + len(s.secrets.pieces) + len(s.private.pieces)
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
	if len(s.sources) > maxSources {
		s.lose(rule.SessionFull, fmt.Sprintf("the session has passed its limit of %d sources", maxSources))
	} else if s.full() {
		s.lose(rule.SessionFull, fmt.Sprintf("the session has passed its limit of %d bytes", s.config.MaxSessionBytes))
	}
}

func (s *localSession) full() bool {
	limit := s.config.MaxSessionBytes
	return s.textBytes > limit || (s.indexBytes()-indexSlack)/indexRatio > limit || len(s.sources) > maxSources
}

func (s *localSession) indexBytes() int {
	entries := s.trust.entries() + s.objects.entries() + len(s.running) + len(s.drafts) +
		len(s.places.existing) + len(s.places.own) +
		2*len(s.secrets.pieces) + 2*len(s.private.pieces) + len(s.approvedContent)
	return s.suspects.bytes() + entries*mapEntryBytes + len(s.sources)*sourceBytes + s.places.written.bytes()
}

func (s *localSession) addSource(at index.Source) index.SourceID {
	s.sources = append(s.sources, at)
	return index.SourceID(min(len(s.sources)-1, maxSourceID))
}

func (s *localSession) newReader(base index.Source, sent *echo) *reader {
	base.Name = s.display(base.Name)
	return &reader{session: s, base: base, sent: sent, ids: map[index.Source]index.SourceID{}}
}

// finish reports whether the call was allowed, and forgets that it was.
func (s *localSession) finish(call Call) bool {
	s.operator.Returned(keysOf(call))
	k := occurrence(call)
	count := s.running[k]
	if count > 1 {
		s.running[k]--
	} else {
		delete(s.running, k)
	}
	if count > 0 {
		delete(s.approvedCalls, question(call))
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
