package operator

import (
	"slices"

	"github.com/vouchgate/vouchgate/internal/gate/toolschema"
)

// decideDefaults rules again on a call that has passed, with the values that the tool will use for
// the arguments that it leaves out. Only the rules on values apply: a default is not a key that was sent.
func (r *Rules) decideDefaults(call Call, schema *toolschema.Schema, passed Ruling) Ruling {
	if schema == nil || len(r.DenyValues)+len(r.Bounds) == 0 && !SumsArguments(r.Budgets) {
		return passed
	}
	if call.Args = schema.WithDefaults(call.Args); call.Args == nil {
		return passed
	}
	root, err := Arguments(call)
	if err != nil {
		return Ruling{Err: err}
	}
	onValues := Rules{DenyValues: r.DenyValues, Bounds: r.Bounds, Budgets: r.Budgets}
	ruled := onValues.decideArguments(call, newSelector(&root, schema))
	if !ruled.Allow {
		ruled.Reason += ", and the tool's default was judged, since the call leaves it out"
	}
	return ruled
}

// SumsArguments reports whether a budget adds up an argument.
func SumsArguments(budgets []Budget) bool {
	return slices.ContainsFunc(budgets, func(b Budget) bool { return b.Sum != "" })
}
