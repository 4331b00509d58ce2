package operator

import (
	"maps"
	"math/big"
	"slices"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// maxDenied bounds the denials that a session remembers. Past it, the session
// takes no more approvals.
const maxDenied = 1 << 20

// State is what the rules remember of a session, as plain data. The zero value is
// empty. The session's lock guards it.
type State struct {
	// Denied holds the calls that a rule denied when they were last decided, by [Keys.AskedBy].
	Denied map[index.Key]bool
	// Spent is keyed by a budget's position in the rules.
	Spent map[int]*big.Rat
	// Advances holds the approved calls that have not returned, by [Keys.Question].
	Advances map[index.Key][]Advance
}

// Keys identify a call: Question by what it asks for, and AskedBy by its agent too.
type Keys struct {
	Question, AskedBy index.Key
	ID                string
}

// Advance is a call that was charged when it was approved. The caller may run it
// at once, or put it to the gate again, under any id: it counts once.
type Advance struct {
	ID      string
	Charges []Charge
	Claimed bool // by a call that has another id
}

// Admit adds the budgets to a ruling, and remembers whether the ruling denied the call.
func (s *State) Admit(budgets []Budget, call Keys, ruled Ruling) Verdict {
	s.Remember(call, !ruled.passes())
	switch {
	case ruled.Err != nil:
		return denial(rule.OperatorError, "an operator rule could not be evaluated")
	case ruled.Allow && s.advanceFor(call) == nil:
		return s.afford(budgets, ruled.Charges)
	}
	return ruled.Verdict
}

// Remember notes whether a rule denies a call.
func (s *State) Remember(call Keys, denied bool) {
	switch {
	case len(s.Denied) >= maxDenied:
	case denied:
		put(&s.Denied, call.AskedBy, true)
	default:
		delete(s.Denied, call.AskedBy)
	}
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// Approve reports whether an approved call may go ahead, and charges it if so.
// Providers are not asked again, as they may depend on the call's context.
func (s *State) Approve(budgets []Budget, call Keys, ruled Ruling) bool {
	if !ruled.passes() || len(s.Denied) >= maxDenied || s.Denied[call.AskedBy] {
		return false
	}
	paid := s.advanceFor(call)
	approvedBefore := paid != nil && paid.ID == call.ID && call.ID != ""
	if len(ruled.Charges) == 0 || approvedBefore {
		return true
	}
	if !s.afford(budgets, ruled.Charges).Allow {
		return false
	}
	s.spend(ruled.Charges)
	put(&s.Advances, call.Question, append(s.Advances[call.Question], Advance{ID: call.ID, Charges: ruled.Charges}))
	return true
}

// ApprovedElsewhere returns the ruling with which to [State.Approve] a call that another
// process approved. That process may have no such budget, so the call counts even past one.
func (s *State) ApprovedElsewhere(budgets []Budget, call Keys, charges []Charge) Ruling {
	if s.advanceFor(call) == nil && !s.afford(budgets, charges).Allow {
		s.spend(charges)
		charges = nil
	}
	return Ruling{Verdict: noObjection, Charges: charges}
}

// Pay charges a call that goes ahead.
func (s *State) Pay(call Keys, charges []Charge) {
	switch paid := s.advanceFor(call); {
	case paid == nil:
		s.spend(charges)
	case paid.ID == call.ID:
		s.dropAdvance(call, false)
	default:
		paid.Claimed = true
	}
}

// SpendAs takes the totals of a state that has counted the same calls under other budgets, or of none.
func (s *State) SpendAs(other *State) {
	s.Spent, s.Advances = nil, nil
	if other != nil {
		s.Spent = maps.Clone(other.Spent) // a total is replaced, never changed
	}
}

// Returned closes a call's advance. If another call took it, both have run.
func (s *State) Returned(call Keys) {
	if dropped := s.dropAdvance(call, true); dropped != nil {
		s.spend(dropped.Charges)
	} else {
		s.dropAdvance(call, false)
	}
}

func (s *State) totalWith(c Charge) *big.Rat {
	total := new(big.Rat).Set(c.Amount)
	if spent := s.Spent[c.Budget]; spent != nil {
		total.Add(total, spent)
	}
	return total
}

func (s *State) afford(budgets []Budget, charges []Charge) Verdict {
	for _, c := range charges {
		budget := &budgets[c.Budget]
		switch limit, _ := parseDecimal(string(budget.Max)); {
		case s.totalWith(c).Cmp(limit.rat()) <= 0:
		case budget.Sum == "":
			return denial(rule.OperatorCalls, "this session has used its budget of calls, which is %s", budget.Max)
		default:
			return denial(rule.OperatorSum, "argument %q would take this session's total past its budget of %s", budget.Sum, budget.Max)
		}
	}
	return noObjection
}

func (s *State) spend(charges []Charge) {
	for _, c := range charges {
		put(&s.Spent, c.Budget, s.totalWith(c))
	}
}

// advanceFor returns the approval that has paid for a call, if one has.
func (s *State) advanceFor(call Keys) (found *Advance) {
	list := s.Advances[call.Question]
	for i := range list {
		if a := &list[i]; !a.Claimed && (found == nil || a.ID == call.ID) {
			found = a
		}
	}
	return found
}

func (s *State) dropAdvance(call Keys, claimed bool) *Advance {
	list := s.Advances[call.Question]
	i := slices.IndexFunc(list, func(a Advance) bool { return a.ID == call.ID && a.Claimed == claimed })
	if i < 0 {
		return nil
	}
	dropped := list[i]
	s.Advances[call.Question] = slices.Delete(list, i, i+1)
	if len(list) == 1 {
		delete(s.Advances, call.Question)
	}
	return &dropped
}

// Snapshot lists the state's fields.
func (s *State) Snapshot(c *fields.Codec) {
	fields.Map(c, &s.Denied, fields.Number, fields.Bool)
	fields.Map(c, &s.Spent, fields.Number, snapshotAmount)
	fields.Map(c, &s.Advances, fields.Number, func(c *fields.Codec, list *[]Advance) { fields.List(c, list, snapshotAdvance) })
}

func snapshotAdvance(c *fields.Codec, a *Advance) {
	fields.String(c, &a.ID)
	fields.Bool(c, &a.Claimed)
	fields.List(c, &a.Charges, func(c *fields.Codec, charge *Charge) {
		fields.Number(c, &charge.Budget)
		snapshotAmount(c, &charge.Amount)
	})
}

func snapshotAmount(c *fields.Codec, amount **big.Rat) {
	encoded, _ := (*amount).GobEncode() // it never fails, and takes nil
	fields.Bytes(c, &encoded)
	if c.Decoding() {
		*amount = new(big.Rat)
		c.Require((*amount).GobDecode(encoded) == nil)
	}
}
