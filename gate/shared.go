package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"sync"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/entry"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// sharedSession is a [Session] that several processes keep in one [Store].
type sharedSession struct {
	store  Store
	server string
	config Config
	// ruler never changes, so providers can run without any lock.
	ruler *localSession

	mu sync.Mutex
	replica
	// What this process declared, to be declared again after a reset.
	workspaces []string
	lasting    []entry.Entry
	declared   map[string]bool
}

// replica is what one process has made of the store's entries.
type replica struct {
	id      string
	session *localSession
	configs
	// lastingRead holds the digests of the lasting entries that have been taken in.
	lastingRead map[string]bool
	// published is how many of this process's lasting events the store has.
	published int
	// lossKnown is true once the store says that the session is lost.
	lossKnown bool
	// gapKnown is the widest gap that the store tells of.
	gapKnown Gap
	// joined is true once the session may hold more than a replay gives.
	joined bool
}

// JoinSession joins the session that several processes keep in store. Before each
// step it takes in what the others have noted, under the tool policy that they had.
// Its mode, rules, allow list, drafts and workspaces remain its own. While the store
// fails, it refuses effects.
//
// server names whose tools this process decides: processes that give the same name
// can finish each other's calls, and the calls of any others are kept apart,
// whatever their ids and tools.
func JoinSession(config Config, store Store, server string) Session {
	s := &sharedSession{store: store, server: server, config: config, ruler: newLocalSession(config), declared: map[string]bool{}}
	s.replica = s.newReplica("")
	return s
}

// newReplica holds nothing but what this process declared.
func (s *sharedSession) newReplica(id string) replica {
	fresh := newLocalSession(s.config)
	if s.session != nil {
		fresh.drafts, fresh.schemas = s.session.drafts, s.session.schemas
	}
	for _, folder := range s.workspaces {
		_ = fresh.AddWorkspace(folder) // it was accepted before
	}
	return replica{id: id, session: fresh, lastingRead: map[string]bool{}}
}

func digestOf(encoded []byte) string {
	sum := sha256.Sum256(encoded)
	return string(sum[:])
}

// step runs work on a session that is up to date, under the store's lock. If that
// cannot be had, work is told why. The caller holds s.mu.
func (s *sharedSession) step(work func(unusable error)) {
	id, err := s.store.Lock()
	if err == nil {
		defer s.store.Unlock()
		if id != s.id {
			s.replica = s.newReplica(id)
		}
		err = s.catchUp()
		if err != nil && s.mend() {
			err = nil
		}
		if err == nil {
			err = s.publishLasting()
		}
	}
	s.joined = true
	work(err)
	if err == nil {
		s.require(s.publishLosses())
	}
}

func (s *sharedSession) lockedStep(work func(unusable error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.step(work)
}

// publishLosses tells the other processes what this one has missed.
func (s *sharedSession) publishLosses() error {
	own := s.session
	if own.gap > s.gapKnown {
		if err := s.append(*entry.OfGap(byte(own.gap), own.gapCause)); err != nil {
			return err
		}
		s.gapKnown = own.gap
	}
	if own.lost != "" && !s.lossKnown {
		if err := s.append(entry.Entry{Kind: entry.Lost, Source: string(own.lostRule), Text: own.lost, Flag: true}); err != nil {
			return err
		}
		s.lossKnown = true
	}
	return nil
}

// require stops the effects of every process if an entry was not stored, until the store
// is mended or reset.
func (s *sharedSession) require(err error) {
	if err != nil {
		s.session.NoteGap(GapText, entry.Unstored)
		_ = s.store.Abandon() // if this fails too, the next step that can write publishes the gap
	}
}

// mend goes on after a passing fault of the store, with a gap in place of what was not stored.
func (s *sharedSession) mend() (mended bool) {
	store, can := s.store.(interface{ Mend(encoded []byte) bool })
	gap := entry.OfGap(byte(GapText), entry.Unstored)
	return can && store.Mend(gap.Encode()) && s.replay(gap)
}

func (s *sharedSession) publishLasting() error {
	for ; s.published < len(s.lasting); s.published++ {
		encoded := s.lasting[s.published].Encode()
		if !s.lastingRead[digestOf(encoded)] {
			if err := s.store.Append(encoded, true); err != nil {
				return err
			}
			s.takeIn(encoded)
		}
	}
	return nil
}

// noteLasting notes what holds for as long as this process runs, once however often it is said.
func (s *sharedSession) noteLasting(e entry.Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if digest := digestOf(e.Encode()); !s.declared[digest] {
		s.declared[digest] = true
		s.lasting = append(s.lasting, e)
		s.step(func(err error) {
			if e.Kind == entry.Definition { // the model has read it; the others are stored by a later step
				s.require(err)
			}
		})
	}
}

// note stores an event and then takes it in, which a full session does not.
func (s *sharedSession) note(e entry.Entry, takeIn func()) {
	s.lockedStep(func(err error) {
		if err == nil && !s.session.full() && s.session.lostRule != rule.SessionFull {
			err = s.append(e)
		}
		s.require(err)
		takeIn()
	})
}

// tell stores an event, and takes it in as every other process will.
func (s *sharedSession) tell(e entry.Entry) { s.note(e, func() { s.replay(&e) }) }

func (s *sharedSession) Request(text string) {
	s.tell(entry.Entry{Kind: entry.Request, Text: text})
}

func (s *sharedSession) Answer(text string) {
	s.tell(entry.Entry{Kind: entry.Answer, Text: text})
}

func (s *sharedSession) AddContext(text, source string, trusted bool) {
	s.tell(entry.Entry{Kind: entry.Context, Text: text, Source: source, Flag: trusted})
}

func (s *sharedSession) AddRemark(remark Remark) {
	s.tell(entry.Entry{Kind: entry.Remark, Text: remark.Text, Source: remark.Source, Flag: remark.IdentifiersOnly})
}

func (s *sharedSession) Record(call Call, result Result) (untrusted bool) {
	e := entry.Entry{Kind: entry.Result, Call: call, Text: result.Text, Data: result.Data, Flag: result.Error}
	s.note(e, func() { untrusted = s.session.Record(call, result) })
	return untrusted
}

func (s *sharedSession) NoteGap(gap Gap, cause string) {
	s.lockedStep(func(err error) {
		s.session.NoteGap(gap, cause)
		s.require(err)
	})
}

func (s *sharedSession) AssumeRead(call Call) {
	s.lockedStep(func(error) { s.session.AssumeRead(call) })
}

// Trust is [Session.Trust]. It holds in every process, and outlasts a reset.
func (s *sharedSession) Trust(text string) {
	s.noteLasting(entry.Entry{Kind: entry.Trust, Text: text})
}

// ProtectPath is [Session.ProtectPath]. It holds in every process, and outlasts a reset.
func (s *sharedSession) ProtectPath(path string) {
	s.noteLasting(entry.Entry{Kind: entry.Protect, Text: path})
}

func (s *sharedSession) ProtectOwnFile(path string) {
	s.noteLasting(entry.Entry{Kind: entry.Protect, Text: path, Flag: true})
}

// Declare is [Session.Declare]. The draft serves this process alone.
func (s *sharedSession) Declare(tool Tool, draft ToolPolicy) (policy ToolPolicy, drafted bool) {
	s.noteLasting(entry.Entry{Kind: entry.Definition, Source: tool.Name, Text: tool.Description, Data: slices.Clone(tool.InputSchema)})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.session.schemas.note(tool)
	// A session of its own takes the draft even when the shared one is full.
	drafter := newLocalSession(Config{})
	drafter.drafts, drafter.config.Tools = s.session.drafts, s.config.Tools
	return drafter.Declare(Tool{Name: tool.Name, Server: tool.Server}, draft)
}

// AddWorkspace is [Session.AddWorkspace], for this process alone.
func (s *sharedSession) AddWorkspace(folder string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.session.AddWorkspace(folder)
	if err == nil && !slices.Contains(s.workspaces, folder) {
		s.workspaces = append(s.workspaces, folder)
	}
	return err
}

func (s *sharedSession) Authorize(ctx context.Context, call Call) (d decision.Decision) {
	ruled := s.ruler.consult(ctx, call, s.config.Rules.Providers)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.step(func(err error) {
		if err != nil {
			d = s.decideWithoutStore(call, ruled, err)
			return
		}
		asker := s.session.keysOf(call).AskedBy
		wasDenied := s.session.operator.Denied[asker]
		d = s.session.decide(call, ruled)
		if denied := s.session.operator.Denied[asker]; denied != wasDenied {
			err = s.append(entry.Entry{Kind: entry.Ruled, Call: call, Flag: denied})
		}
		if err == nil && (d.Action == decision.Allow || d.Action == decision.Flag) {
			err = s.append(entry.Entry{Kind: entry.Allowed, Call: call})
		}
		s.require(err)
		if err != nil {
			d = s.decideWithoutStore(call, ruled, err)
		}
	})
	s.adviseReset(d.Detections)
	return d
}

// decideWithoutStore refuses an effect. Nothing is lost by that, so the session
// goes on if the store recovers.
func (s *sharedSession) decideWithoutStore(call Call, ruled ruling, cause error) decision.Decision {
	if s.session.lost == "" {
		s.session.lose(rule.SessionUnusable, s.session.displaySentence(cause.Error()))
		defer func() { s.session.lost, s.session.lostRule = "", "" }()
	}
	return s.session.decide(call, ruled)
}

func (s *sharedSession) adviseReset(detections []decision.Detection) {
	how := `start a new conversation and run "vouchgate session reset"`
	if own, ok := s.store.(interface{ HowToReset() string }); ok {
		how = own.HowToReset()
	}
	for i := range detections {
		switch f := &detections[i]; {
		case f.Score < score(decision.Block): // a question is answered, and needs no reset
		case rule.Of(*f) == rule.SessionUnusable || rule.Of(*f) == rule.SessionIncomplete:
			f.Reason, f.Advice = f.Reason+"; the user can "+how, "If this goes on, "+how+"."
		case rule.Of(*f) == rule.SessionFull:
			f.Reason, f.Advice = f.Reason+"; the user can "+how, "To go on, "+how+", or raise max_session_bytes."
		}
	}
}

// Approve is [Session.Approve]. It also reports false if the store fails.
func (s *sharedSession) Approve(call Call) (noted bool) {
	ruled := s.ruler.consult(context.Background(), call, nil)
	s.lockedStep(func(err error) {
		if err == nil && s.session.lost == "" && s.session.approve(call, ruled) {
			err = s.append(entry.Entry{Kind: entry.Approved, Call: call})
			s.require(err)
			noted = err == nil
		}
	})
	return noted
}

func (s *sharedSession) Trace(call Call) (origins []decision.Provenance, err error) {
	s.lockedStep(func(unusable error) {
		origins, err = s.session.Trace(call)
		err = cmp.Or(unusable, err)
	})
	return origins, err
}

// MaskedArguments is [Session.MaskedArguments], as of this process's last step.
func (s *sharedSession) MaskedArguments(call Call) json.RawMessage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.session.MaskedArguments(call)
}
