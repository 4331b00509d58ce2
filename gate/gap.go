package gate

import (
	"cmp"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// Gap says what a session has missed. Each kind includes those before it.
type Gap byte

// The gaps. They are stored, and last as long as the session.
const (
	// GapText is text that the agent read. It may have dictated any value, so the gate
	// asks about one that nobody vouches for wherever it would refuse one from outside text.
	GapText Gap = iota + 1
	// GapCalls is also calls that went ahead. What they spent is not known, so a call
	// that a budget counts is blocked.
	GapCalls
	// GapAnything is an event of any kind, such as one that marked a value as secret. The
	// gate asks about every effect but commands and edits in a workspace.
	GapAnything
)

// unknownSource is where a value may have come from, if it is in no text that the gate has.
const unknownSource = "unknown text"

// NoteGap notes that the session has missed something, and why. The cause is shown
// to the model and the user.
func (s *Session) NoteGap(gap Gap, cause string) {
	s.lockedStep(func(err error) {
		s.widenGap(gap, cause)
		s.require(err)
	})
}

func (s *Session) widenGap(gap Gap, cause string) {
	gap = min(gap, GapAnything)
	if gap > s.gap {
		s.gap = gap
		s.readUnknown(cmp.Or(s.display(cause), "an event was lost"))
	}
}

// AssumeRead makes this process decide as after [GapText], if the call's result could
// hold outside text. It is for a result that has not come and still may: a shared
// session stores nothing, so a process that joins later is not affected.
func (s *Session) AssumeRead(call Call) {
	s.lockedStep(func(error) {
		if policy, _ := s.policyFor(call); s.gapCause == "" && policy.Result.mayHoldOutsideText() {
			s.readUnknown("the result of an earlier call has not reached the gate")
		}
	})
}

func (p *ResultPolicy) mayHoldOutsideText() bool {
	return len(p.Fields) > 0 || p.Label != LabelMeta && p.Label != LabelRecord
}

// readUnknown makes every value suspect that is in no known text.
func (s *Session) readUnknown(cause string) {
	s.gapCause = cause
	s.index.AddUnknownText(unknownSource)
}

// checkGap refuses what a gap puts in doubt besides the call's values.
func (r *review) checkGap(ruled operator.Ruling) {
	switch budgeted := len(ruled.Charges) > 0; {
	case budgeted && r.lostRule == rule.SessionUnusable && r.policy.Effect == EffectRead:
		r.refuse(decision.Block, rule.SessionUnusable, "a budget counts this call, and it cannot be stored: "+r.lost, "")
	case r.lost != "":
	case budgeted && r.gap >= GapCalls:
		r.operator.Remember(r.keys, true)
		r.refuse(decision.Block, rule.SessionIncomplete, "a budget counts this call, and the gate cannot tell how much of it is spent: "+r.gapCause,
			"Start a new session. No approval lifts a budget.")
	case r.gap == GapAnything && r.mayCarryAnything() && !r.approved:
		asked := r.refusals
		r.refusals = nil // the cause comes before its consequences
		r.refuse(decision.Ask, rule.SessionIncomplete, "the gate has missed an event, and cannot tell what this call may give away: "+r.gapCause,
			"A new session has no such gap.")
		r.refusals = append(r.refusals, asked...)
	}
}

// mayCarryAnything is false for a call that only reads, that stays in a workspace, or
// whose commands are decided by what they do.
func (r *review) mayCarryAnything() bool {
	return r.policy.Effect != EffectRead && !r.policy.analysed() && !r.insideWorkspace()
}

// unknownProblems rewords the rules that blame untrusted text, for a value that only may be from it.
var unknownProblems = map[rule.ID]struct {
	id      rule.ID
	problem string
}{
	rule.DestinationProse: {rule.DestinationUnseen, "is a destination that nobody vouches for"},
	rule.ContentProse:     {rule.ContentUnseen, "carries a link, address or number that nobody vouches for"},
	rule.AmountProse:      {rule.AmountUnseen, "is an amount that nobody vouches for"},
	rule.SettingProse:     {rule.SettingProse, "is a setting that the user did not give"},
	rule.ContentTitle:     {rule.ContentTitle, "is a title that the user did not give"},
	rule.CommandPackage:   {rule.CommandPackage, "installs or runs a little-known package that the user did not name"},
	rule.CommandSend:      {rule.CommandSend, "reaches a host or place that the user did not name"},
}

// askAboutUnknown takes the place of any refusal of a value that is [index.Source.Unknown].
// Nothing shows that an outsider chose it, so a person may approve it.
func (r *review) askAboutUnknown(id rule.ID, v *value, problem string) {
	if len(r.refusals) >= maxDetections || id == rule.DestinationProse && r.readsNamedSite(*v) {
		return
	}
	if reworded, ok := unknownProblems[id]; ok {
		id, problem = reworded.id, reworded.problem
	}
	reason := r.argumentForModel(v.argument) + " " + problem + ", and the agent may have read text that the gate did not see: " + r.gapCause
	r.refuse(decision.Ask, id, reason, "")
	r.quote(v, decision.Evidence{Source: unknownSource, Excerpt: r.display(v.Text)})
}

// readsNamedSite spares a coding agent's ordinary link below a site that the user named.
func (r *review) readsNamedSite(link value) bool {
	link.from = r.originOfLink(link.Value)
	return link.from.ChosenByOwner() && r.readsOrdinaryLink(&link)
}

// isUnknownTrifle spares a coding agent's setting that is only doubted because some text was missed, such as a key to press.
func (r *review) isUnknownTrifle(v *value) bool {
	return v.from.Unknown() && r.isCoding(r.call) && r.policy.Stakes != StakesHigh && !roles.Widens(v.Exact)
}
