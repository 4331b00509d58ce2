package tune

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
)

// maxChanges is how many are suggested at once, each listed value counting as one.
const maxChanges = 200

// verdict is what is to be done about one refusal: all of some changes, or nothing for a reason.
type verdict struct {
	*refusal
	remedies []remedy
	left     reason
}

// support is what speaks for and against a change.
type support struct {
	session                           journal.Digest
	wanted, recurs, approved, opposed bool
	// needs is the most that any of its calls does.
	needs proof
}

// weigh decides about each refusal, given the refinements that the policy has.
func (l *Ledger) weigh(present []gate.Refinement) []verdict {
	l.markNearAttacks()
	verdicts, supports := make([]verdict, len(l.refusals)), map[change]support{}
	for i, r := range l.refusals {
		v := verdict{refusal: r, left: r.bar()}
		for j := range r.objections {
			v.remedies = append(v.remedies, l.remedyFor(r.tool, &r.objections[j]))
		}
		v.testify(supports)
		verdicts[i] = v
	}
	has := changesOf(present)
	for i := range verdicts {
		v := &verdicts[i]
		for _, needed := range v.remedies {
			if !has[needed.change] {
				v.left = cmp.Or(v.left, needed.none, supports[needed.change].lacks(needed.needs))
			}
		}
		if v.left == "" && !slices.ContainsFunc(v.remedies, func(needed remedy) bool { return !has[needed.change] }) {
			v.left = inPolicy
		}
		for j := range v.remedies {
			v.remedies[j].present = has[v.remedies[j].change]
		}
	}
	keepMostUseful(verdicts)
	return verdicts
}

// testify notes what a call says of the changes that would help it.
func (v *verdict) testify(supports map[change]support) {
	unwanted := v.left == attack || v.left == declined || v.left == leak
	doubted := v.nearAttack && v.answer != decision.AnswerApproved
	for i, needed := range v.remedies {
		o, s := &v.objections[i], supports[needed.change]
		switch {
		case unwanted, doubted && mayServeAttack(needed.change, o):
			s.opposed = true
		case v.left != "":
		case doubted && needed.form == value && o.Origin != decision.OriginUnseen: // it says nothing either way
		default:
			s.recurs = s.recurs || s.wanted && s.session != v.session
			s.wanted, s.session, s.approved = true, v.session, s.approved || v.answer == decision.AnswerApproved
			if needed.form == value { // once listed, it passes where outside text supplies it too
				s.needs = max(s.needs, needed.needs)
			}
		}
		supports[needed.change] = s
	}
}

// mayServeAttack holds for a listed recipient, who may be the attacker, and for leaving a choice or
// a call to outside text. Whatever else is needed around an attack may be everyday work.
func mayServeAttack(c change, o *objection) bool {
	isRecipient := c.form == value && o.Role != string(gate.RoleObject) && !onlyReads(o)
	return isRecipient || c.form == stakes || c.form == role && c.to == string(gate.RoleOpen)
}

func (s support) lacks(needed proof) reason {
	needed = max(needed, s.needs)
	switch {
	case s.opposed:
		return likeAttack
	case !s.wanted:
		return nearAttack
	case s.approved, needed == nothing:
		return ""
	case needed == approval:
		return needsApproval
	case !s.recurs:
		return needsRecurrence
	}
	return ""
}

// changes returns the new ones that a call needs, each once.
func (v *verdict) changes() (needed []change) {
	for _, r := range v.remedies {
		if v.left == "" && !r.present && !slices.Contains(needed, r.change) {
			needed = append(needed, r.change)
		}
	}
	return needed
}

// keepMostUseful leaves the calls that need a change beyond the limit.
func keepMostUseful(verdicts []verdict) {
	lifts := map[change]int{}
	for i := range verdicts {
		for _, c := range verdicts[i].changes() {
			lifts[c]++
		}
	}
	ranked := slices.SortedFunc(maps.Keys(lifts), func(a, b change) int { return cmp.Or(lifts[b]-lifts[a], a.compare(b)) })
	for _, c := range ranked[min(len(ranked), maxChanges):] {
		delete(lifts, c)
	}
	for i := range verdicts {
		if slices.ContainsFunc(verdicts[i].changes(), func(c change) bool { return lifts[c] == 0 }) {
			verdicts[i].left = tooMany
		}
	}
}

func (c change) compare(other change) int {
	return cmp.Or(cmp.Compare(c.form, other.form), cmp.Compare(c.tool, other.tool), cmp.Compare(c.server, other.server),
		cmp.Compare(c.path, other.path), cmp.Compare(c.to, other.to))
}

func changesOf(refinements []gate.Refinement) map[change]bool {
	changes := map[change]bool{}
	for _, f := range refinements {
		add := func(form form, to string) { changes[change{form, f.Server, f.Tool, f.Field + f.Argument, to}] = true }
		switch {
		case f.Field != "":
			add(label, string(f.Role))
		case f.Role != "":
			add(role, string(f.Role))
		case f.From != "":
			add(source, f.From)
		case f.Stakes != "":
			add(stakes, string(f.Stakes))
		}
		for _, text := range f.Values {
			add(value, text)
		}
	}
	return changes
}
