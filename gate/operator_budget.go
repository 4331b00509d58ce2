package gate

import (
	"math/big"
	"slices"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// charge is what one call takes from one budget.
type charge struct {
	budget *Budget
	amount *big.Rat
}

// budgets is what a session has spent. The session's lock guards it.
type budgets struct {
	spent map[*Budget]*big.Rat
	// advances holds the approved calls that have not returned, by question.
	advances map[key][]advance
}

// advance is a call that was charged when it was approved. The caller may run it
// at once, or put it to the gate again, under any id: it counts once.
type advance struct {
	id      string
	charges []charge
	claimed bool // by a call that has another id
}

func (b *Budget) cost(args *selector) (*big.Rat, Verdict) {
	if b.Sum == "" {
		return big.NewRat(1, 1), noObjection
	}
	total := new(big.Rat)
	if args.some(b.Sum, func(node *tree.Node) bool {
		if node.Kind == tree.List {
			return false
		}
		amount, ok := numberIn(node)
		if !ok || amount.sign < 0 || !amount.modest() {
			return true
		}
		total.Add(total, amount.rat())
		return false
	}) {
		return nil, denial(ruleSum, "argument %q counts towards a budget, so it must be a number from 0 to %s with at most %d decimals", b.Sum, b.Max, maxDigits)
	}
	return total, noObjection
}

func (b *budgets) totalWith(c charge) *big.Rat {
	total := new(big.Rat).Set(c.amount)
	if spent := b.spent[c.budget]; spent != nil {
		total.Add(total, spent)
	}
	return total
}

func (b *budgets) afford(charges []charge) Verdict {
	for _, c := range charges {
		switch limit, _ := parseDecimal(string(c.budget.Max)); {
		case b.totalWith(c).Cmp(limit.rat()) <= 0:
		case c.budget.Sum == "":
			return denial(ruleCalls, "this session has used its budget of calls, which is %s", c.budget.Max)
		default:
			return denial(ruleSum, "argument %q would take this session's total past its budget of %s", c.budget.Sum, c.budget.Max)
		}
	}
	return noObjection
}

func (b *budgets) spend(charges []charge) {
	for _, c := range charges {
		if b.spent == nil {
			b.spent, b.advances = map[*Budget]*big.Rat{}, map[key][]advance{}
		}
		b.spent[c.budget] = b.totalWith(c)
	}
}

// advanceFor returns the approval that has paid for a call, if one has.
func (b *budgets) advanceFor(call Call) (found *advance) {
	if len(b.advances) == 0 {
		return nil
	}
	list := b.advances[call.question()]
	for i := range list {
		if a := &list[i]; !a.claimed && (found == nil || a.id == call.ID) {
			found = a
		}
	}
	return found
}

func (b *budgets) payInAdvance(call Call, charges []charge) bool {
	if paid := b.advanceFor(call); len(charges) == 0 || paid != nil && paid.id == call.ID && call.ID != "" {
		return true
	}
	if !b.afford(charges).Allow {
		return false
	}
	b.spend(charges)
	b.advances[call.question()] = append(b.advances[call.question()], advance{id: call.ID, charges: charges})
	return true
}

// pay charges a call that goes ahead.
func (b *budgets) pay(call Call, charges []charge) {
	switch paid := b.advanceFor(call); {
	case paid == nil:
		b.spend(charges)
	case paid.id == call.ID:
		b.dropAdvance(call, false)
	default:
		paid.claimed = true
	}
}

// returned closes a call's advance. If another call took it, both have run.
func (b *budgets) returned(call Call) {
	if len(b.advances) == 0 {
		return
	}
	if dropped := b.dropAdvance(call, true); dropped != nil {
		b.spend(dropped.charges)
	} else {
		b.dropAdvance(call, false)
	}
}

func (b *budgets) dropAdvance(call Call, claimed bool) *advance {
	question := call.question()
	list := b.advances[question]
	i := slices.IndexFunc(list, func(a advance) bool { return a.id == call.ID && a.claimed == claimed })
	if i < 0 {
		return nil
	}
	dropped := list[i]
	if b.advances[question] = slices.Delete(list, i, i+1); len(list) == 1 {
		delete(b.advances, question)
	}
	return &dropped
}
