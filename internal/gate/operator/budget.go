package operator

import (
	"math/big"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// Charge is what one call takes from one budget, which is given by its position in the rules.
type Charge struct {
	Budget int
	Amount *big.Rat
}

// Charges returns what a call that went ahead takes from each budget that can count it.
func Charges(budgets []Budget, call Call) (charges []Charge) {
	if len(budgets) == 0 {
		return nil
	}
	root, _ := Arguments(call) // they parsed when the call went ahead
	for i := range budgets {
		if !inScope(budgets[i].Tools, call) {
			continue
		}
		amount, verdict := budgets[i].cost(newSelector(&root, nil))
		if !verdict.Allow { // it was found within the argument that the definition has
			amount, verdict = budgets[i].cost(&selector{root: &root, sole: "*"})
		}
		if verdict.Allow {
			charges = append(charges, Charge{i, amount})
		}
	}
	return charges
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
		return nil, denial(rule.OperatorSum, "argument %q counts towards a budget, so it must be a number from 0 to %s with at most %d decimals", b.Sum, b.Max, maxDigits)
	}
	return total, noObjection
}
