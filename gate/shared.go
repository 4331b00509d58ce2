package gate

import (
	"crypto/sha256"
	"errors"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/entry"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// sharing ties a session to the store that it shares with other processes, if it has one.
type sharing struct {
	store Store
	// replayed is the policy of the call that is being replayed, if one is.
	replayed *policyInForce
	// foreign is true while that call is another server's, and has this in its name.
	foreign bool
	// What this process declared, to be declared again after a reset.
	workspaces []string
	lasting    []entry.Entry
	declared   map[string]bool
}

// replica is what one process knows of the store's entries.
type replica struct {
	storeID string
	configs
	// lastingRead holds the digests of the lasting entries that have been taken in.
	lastingRead map[string]bool
	// published is how many of this process's lasting events the store has.
	published int
	// heeded is how many of them it has taken in while the store failed.
	heeded int
	// lossKnown is true once the store says that the session is lost.
	lossKnown bool
	// gapKnown is the widest gap that the store tells of.
	gapKnown Gap
	// joined is true once the session may hold more than a replay gives.
	joined bool
	// tallies holds what has been spent under each list of budgets in the settings.
	tallies map[string]*operator.State
	// checkpoint holds the pieces of one that is being read.
	checkpoint []byte
}

func newReplica(storeID string) replica {
	return replica{
		storeID: storeID, lastingRead: map[string]bool{}, tallies: map[string]*operator.State{},
		configs: configs{numbers: map[string]uint64{}, budgets: map[string][]Budget{}},
	}
}

// serverOf names a call's server alike in every process, so that one can take over another's memory.
func (s *Session) serverOf(call Call) string {
	if s.foreign || s.setting.Server == "" {
		return call.Server
	}
	return s.setting.Server + "\x00" + call.Server
}

// JoinSession joins the session that several processes keep in store. Before each
// step it takes in what the others have noted, under the tool policy that they had.
// Its mode, rules, allow list, drafts and workspaces remain its own. While the store
// fails, it refuses effects. With a nil store, it is [NewSession].
//
// server names whose tools this process decides: processes that give the same name
// can finish each other's calls, and the calls of any others are kept apart,
// whatever their ids and tools.
func JoinSession(config Config, store Store, server string) *Session {
	s := NewSession(config)
	s.sharing = sharing{store: store, declared: map[string]bool{}}
	s.setting.Server = server
	return s
}

func digestOf(encoded []byte) string {
	sum := sha256.Sum256(encoded)
	return string(sum[:])
}

// step runs work on a session that is up to date, under the store's lock. If that
// cannot be had, work is told why.
func (s *Session) step(work func(unusable error)) {
	if s.store == nil {
		work(nil)
		s.forgetIfDue(nil)
		return
	}
	id, err := s.store.Lock()
	if err == nil {
		defer s.store.Unlock()
		if id != s.storeID {
			s.memory = s.newMemory(id)
		}
		err = s.catchUp()
		if err != nil && s.mend() {
			err = nil
		}
		if err == nil {
			err = s.publishLasting()
		}
		if err == nil && len(s.setting.Budgets) > 0 { // the others are to count for them from now on
			err = s.publishSetting()
		}
	}
	s.joined = true
	if err != nil && s.storeIsOptional() {
		s.goOnAlone()
	}
	work(err)
	if err == nil {
		err = s.publishLosses()
		s.require(err)
	}
	s.forgetIfDue(err)
}

func (s *Session) lockedStep(work func(unusable error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.step(work)
}

// publishLosses tells the other processes what this one has missed.
func (s *Session) publishLosses() error {
	if s.gap > s.gapKnown {
		if err := s.append(*entry.OfGap(byte(s.gap), s.gapCause)); err != nil {
			return err
		}
		s.gapKnown = s.gap
	}
	if s.lost != "" && !s.lossKnown {
		if err := s.append(entry.Entry{Kind: entry.Lost, Source: string(s.lostRule), Text: s.lost, Flag: true}); err != nil {
			return err
		}
		s.lossKnown = true
	}
	return nil
}

// require stops the effects of every process if an entry was not stored, until the store
// is mended or reset.
func (s *Session) require(err error) {
	if err != nil {
		s.widenGap(GapText, entry.Unstored)
		_ = s.store.Abandon() // if this fails too, the next step that can write publishes the gap
	}
}

// mend goes on after a passing fault of the store, with a gap in place of what was not stored.
func (s *Session) mend() (mended bool) {
	store, can := s.store.(interface{ Mend(encoded []byte) bool })
	gap := entry.OfGap(byte(GapText), entry.Unstored)
	return can && store.Mend(gap.Encode()) && s.replay(gap)
}

func (s *Session) publishLasting() error {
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

// tell stores an event, and takes it in as every other process will.
func (s *Session) tell(e entry.Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.store != nil && e.Kind.Lasting() {
		s.keepLasting(e)
		return
	}
	s.step(func(err error) {
		s.keep(e, err)
		s.replay(&e)
	})
}

// keepLasting stores what holds for as long as this process runs, once however often it is said.
func (s *Session) keepLasting(e entry.Entry) {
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

// keep stores an event within a step, unless the session is full.
func (s *Session) keep(e entry.Entry, unusable error) {
	hasRoom := s.store != nil && !s.full() && s.lostRule != rule.SessionFull
	if unusable == nil && hasRoom {
		unusable = s.append(e)
	}
	s.require(unusable)
}

var errDamagedSnapshot = errors.New("the snapshot of the session was damaged, and is being made anew: try again")

// decideAndStore decides a call within a step, and stores what the other processes must know of it.
func (s *Session) decideAndStore(c *pending) (d decision.Decision, err error) {
	call := c.call
	asker := s.keysOf(call).AskedBy
	wasDenied := s.operator.Denied[asker]
	d = s.decide(c)
	if s.index.Damaged() {
		return d, errDamagedSnapshot
	}
	if denied := s.operator.Denied[asker]; denied != wasDenied {
		err = s.append(entry.Entry{Kind: entry.Ruled, Call: call, Flag: denied})
	}
	if err == nil && (d.Action == decision.Allow || d.Action == decision.Flag) {
		err = s.append(entry.Entry{Kind: entry.Allowed, Call: call})
	}
	s.require(err)
	return d, err
}

// decideWithoutStore refuses an effect. Nothing is lost by that, so the session
// goes on if the store recovers.
func (s *Session) decideWithoutStore(c *pending, cause error) decision.Decision {
	if s.lost == "" {
		s.lose(rule.SessionUnusable, s.displaySentence(cause.Error()))
		defer func() { s.lost, s.lostRule = "", "" }()
	}
	return s.decide(c)
}

func (s *Session) adviseReset(detections []decision.Detection) {
	how := `start a new conversation and run "vouchgate session reset"`
	if own, ok := s.store.(interface{ HowToReset() string }); ok {
		how = own.HowToReset()
	}
	for i := range detections {
		switch f := &detections[i]; {
		case f.Score < blockScore: // a question is answered, and needs no reset
		case rule.Of(*f) == rule.SessionUnusable || rule.Of(*f) == rule.SessionIncomplete:
			f.Reason, f.Advice = f.Reason+"; the user can "+how, "If this goes on, "+how+"."
		case rule.Of(*f) == rule.SessionFull:
			f.Reason, f.Advice = f.Reason+"; the user can "+how, "To go on, "+how+", or raise max_session_bytes."
		}
	}
}
