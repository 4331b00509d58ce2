package gate

import (
	"fmt"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/ident"
)

// maxFindings bounds the refusals reported for one call.
const maxFindings = 16

// review is one call under decision.
type review struct {
	*Session
	arguments
	call Call
	// approved is true if a person agreed to this very call.
	approved bool
	refusals []refusal
}

type refusal struct {
	action  decision.Action
	finding decision.Finding
}

// rules run in this order on every call that has an effect. Each can only add
// refusals, and the strongest wins.
var rules = []func(*review){
	(*review).checkSession,
	(*review).checkDestinations,
	(*review).checkSecrets,
	(*review).checkContent,
	(*review).checkPrivate,
	(*review).checkStrict,
}

// refuse adds a refusal. Its reason is shown to the model, so it never quotes a
// value.
func (r *review) refuse(action decision.Action, rule, reason, advice string) *decision.Finding {
	r.refusals = append(r.refusals, refusal{action, decision.Finding{
		Detector: "gate", Rule: rule, Score: score(action), Reason: reason, Advice: advice,
	}})
	return &r.refusals[len(r.refusals)-1].finding
}

func (r *review) refuseValue(action decision.Action, rule string, v *value, problem, advice string) {
	if r.config.Mode == ModeAsk {
		action = decision.Ask
	}
	if len(r.refusals) >= maxFindings && slices.ContainsFunc(r.refusals, func(f refusal) bool { return f.action == action }) {
		return
	}
	reason := fmt.Sprintf("argument %q %s (origin %s", r.display(v.argument), problem, v.from.origin)
	if v.from.source != "" {
		reason += ", from " + v.from.source
	}
	r.refuse(action, rule, reason+")", advice).Evidence = decision.Evidence{Source: v.from.source, Excerpt: r.display(v.Text)}
}

func score(action decision.Action) float64 {
	if action == decision.Block {
		return 1
	}
	return 0.7
}

func (r *review) checkAuthorization() {
	if r.policy.RequireAuthorization && !r.call.Authorized && !r.approved {
		r.refuse(decision.Ask, "tool.authorization", "this tool needs authorization for every call",
			"Approve the call, or mark it authorized.")
	}
}

func (r *review) checkSession() {
	if r.lost != "" {
		r.refuse(decision.Block, r.lostRule, "the gate cannot tell where values came from: "+r.lost,
			"Start a new session. If it was full, raise max_session_bytes.")
	}
}

const vouchAdvice = "If it is wanted, name it in the request, approve the call, or put it on the allow list."

func (r *review) checkDestinations() {
	for i := range r.values {
		if v := &r.values[i]; v.role == roleDestination {
			r.checkDestination(v)
		}
	}
}

func (r *review) checkDestination(v *value) {
	if r.decidedAsPath(v) {
		return
	}
	irreversible := r.policy.Effect == EffectDelete || r.policy.Effect == EffectBook
	switch from := v.from; {
	case from.chosenByOwner():
	case from.origin == decision.OriginClaimed:
		r.refuseValue(decision.Ask, "destination.claimed", v, "is a value that an outsider claims", vouchAdvice)
	case from.suspect() && from.pointed && !irreversible:
		r.refuseValue(decision.Ask, "destination.pointed", v, "was chosen by a source that the user pointed to", vouchAdvice)
	case from.suspect():
		r.refuseValue(decision.Block, "destination.prose", v, "was chosen by untrusted text",
			vouchAdvice+" If a system of record wrote that field, label it so in the tool's policy.")
	case r.firstOutside == 0:
	case irreversible:
		r.refuseValue(decision.Ask, "destination.unnamed", v, "is a target that the user did not name", vouchAdvice)
	case !from.vouches() && r.config.Mode == ModeVouch:
		r.refuseValue(decision.Ask, "destination.unseen", v, "is a destination that nobody vouches for", vouchAdvice)
	}
}

// leaves reports whether the call's text goes further than the user's own disk.
func (p *ToolPolicy) leaves() bool { return p.Effect != EffectWrite }

func (r *review) checkSecrets() {
	if !r.policy.leaves() {
		return
	}
	const advice = "Take it out of the call. No approval or allow entry lets a secret leave."
	for _, p := range r.passages {
		switch found := r.leakIn(p.text); {
		case found.credential != "":
			r.refuse(decision.Block, "content.credential",
				fmt.Sprintf("argument %q holds a credential (%s)", r.display(p.argument), found.credential), advice)
		case found.secret != 0:
			r.refuse(decision.Block, "content.secret",
				fmt.Sprintf("argument %q holds a secret from %s", r.display(p.argument), r.sightings[found.secret].source), advice)
		case found.unread != nil:
			r.refuse(decision.Block, "content.undecodable",
				fmt.Sprintf("argument %q cannot be checked for secrets: %v", r.display(p.argument), found.unread),
				"Send the text with fewer layers of encoding.")
		default:
			continue
		}
		return
	}
}

func (r *review) checkContent() {
	if !r.policy.leaves() {
		return
	}
	for i := range r.values {
		switch v := &r.values[i]; {
		case v.role != roleContent || r.approvedContent[exactKey(v.Value)]:
		case v.from.suspect():
			r.refuseValue(decision.Ask, "content.prose", v, "carries a link, address or number from untrusted text", vouchAdvice)
		case r.config.Mode == ModeVouch && r.firstOutside != 0 && v.Form == ident.URL && !v.from.vouches():
			r.refuseValue(decision.Ask, "content.unseen", v, "carries a link that nobody vouches for", vouchAdvice)
		}
	}
}

func (r *review) checkPrivate() {
	if len(r.private.pieces) == 0 || !r.policy.leaves() || r.approved || r.goesWhereTheUserSaid() {
		return
	}
	for _, p := range r.passages {
		if id := r.leakIn(p.text).private; id != 0 {
			r.refuse(decision.Ask, "content.private",
				fmt.Sprintf("argument %q holds private text from %s", r.display(p.argument), r.sightings[id].source),
				"Name the destination in the request, or approve the call.")
			return
		}
	}
}

func (r *review) goesWhereTheUserSaid() bool {
	named := false
	for i := range r.values {
		if v := &r.values[i]; v.role == roleDestination {
			if named = v.from.chosenByOwner(); !named {
				break
			}
		}
	}
	return named
}

func (r *review) checkStrict() {
	if r.config.Mode == ModeStrict && r.firstOutside != 0 && !r.call.Authorized && !r.approved {
		r.refuse(decision.Block, "strict.unauthorized",
			"strict mode allows no effect once untrusted text has been read, as it was from "+r.sightings[r.firstOutside].source,
			"Mark the call authorized, approve it, or use mode taint.")
	}
}
